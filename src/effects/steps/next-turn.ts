// Shortens a prompt for a conversation that goes on, by leaving out whatever the agent has been told or has written
// itself. tflo remembers those texts by their digests, so one that a person has since edited is sent again.
import type { AgentTask } from '../../model/ports/agent.ts';
import type { Comment } from '../../model/ticket.ts';
import { blocks, bullets, section } from '../../support/markdown.ts';
import { redact } from '../../support/secrets.ts';
import { digest } from '../../support/text.ts';
import { commentKey, unreadComments } from '../../triage/comments.ts';
import type { PromptInput } from '../../playbooks/prompt-input.ts';
import { promptSections } from '../../playbooks/prompt.ts';

export const knowledgeKey = (text: string) => digest(redact(text).trim()).slice(0, 12);

/** The keys of everything that an agent knows once it has read the prompt for `input`. */
export function toldBy(input: PromptInput): string[] {
  return [
    ...promptSections(input).flatMap(({ content }) => (content ? knowledgeKey(content) : [])),
    ...input.ticket.comments.map(commentKey),
  ];
}

/** `wholePromptFile` holds the unshortened prompt, for an agent whose program has summarised its earlier turns. */
export function renderNextTurn(
  input: PromptInput,
  known: readonly string[],
  wholePromptFile: string,
): string {
  const isKnown = (content: string | undefined) =>
    content !== undefined && known.includes(knowledgeKey(content));
  const newComments = { ...input.newComments, comments: commentsToSend(input, known) };
  const sections = promptSections({ ...input, newComments }).map(({ text, content, reminder }) =>
    isKnown(content) ? reminder : text,
  );
  const knownFiles = input.artifacts.filter(({ text }) => isKnown(text)).map(({ name }) => name);
  const lines = [
    knownFiles.length > 0 &&
      `This step works from ${knownFiles.join(', ')}. Those files hold only what you answered or were given in earlier turns, with the criteria numbered from 1 in their order, and nobody has changed them.`,
    `If you no longer have the earlier turns word for word, read \`${wholePromptFile}\` first. It has all that this step needs.`,
  ];
  const earlierTurns = section('From earlier turns', bullets(lines.filter((line) => line !== false)));
  return redact(blocks(...sections.slice(0, -1), earlierTurns, sections.at(-1)));
}

/** The earlier turns are full of paths into the old worktree. */
export function withMoveNotice({ prompt, cwd, conversation }: AgentTask): string {
  const from = conversation?.movedFrom;
  const notice = from && `Your working folder is now \`${cwd}\`. Use no path in \`${from}\` again.`;
  return blocks(prompt, section('The worktree has moved', notice));
}

/** The step that must act on a comment gets it even if an earlier turn has seen it. */
function commentsToSend({ ticket, newComments }: PromptInput, known: readonly string[]): Comment[] {
  const toActOn = newComments?.isMending ? newComments.comments.map(commentKey) : [];
  return unreadComments(
    ticket,
    known.filter((key) => !toActOn.includes(key)),
  );
}
