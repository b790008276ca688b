import { checksOf } from '../model/settings.ts';
import { enrichmentMarker, isRequired } from '../model/ticket.ts';
import { fairShare } from '../support/collections.ts';
import { blocks, bullets, numbered, section } from '../support/markdown.ts';
import { redact } from '../support/secrets.ts';
import { clip, clipMiddle } from '../support/text.ts';
import { answerSchemaOf } from './answers.ts';
import { asPeopleSeeIt, envelope } from './envelope.ts';
import { history } from './prompt-history.ts';
import type { PromptInput } from './prompt-input.ts';
import { promptLimits } from './prompt-limits.ts';
import groundRules from './prompts/ground-rules.md';
import { descriptionText } from './story.ts';

export function renderPrompt(input: PromptInput): string {
  const { role, briefing = [], part } = input;
  const share = fairShare(
    input.artifacts.map(({ text }) => text.length),
    promptLimits.artifacts,
  );
  return redact(
    blocks(
      instructionsFor(input),
      input.feedback?.replies &&
        'This run is a rework: most of that is done, and your job is under "Feedback on the pull request".',
      groundRules.trim(),
      section(
        'For this run',
        blocks(bullets(briefing), part && envelope('your-part', part, promptLimits.part)),
      ),
      role.seesChecks && section('The checks', checksText(input.settings)),
      section('From earlier tickets', memoryText(input)),
      section('The ticket', envelope('ticket', ticketText(input), promptLimits.ticket)),
      ...input.artifacts.map(({ name, text }) =>
        section(`From an earlier step: ${name}`, envelope(name, text, share)),
      ),
      section('Feedback on the pull request', feedbackText(input)),
      ...history(input),
      section(
        'Your answer',
        `End with one JSON object that fits this schema, and put nothing after it. If you have a tool for structured output, give it through that.\n\n${JSON.stringify(answerSchemaOf(role))}`,
      ),
    ),
  );
}

function instructionsFor({ role, own, type }: PromptInput): string {
  if (own?.replaces) return own.text.trim();
  const precedence =
    "They are this repository's, and add to the above. Where they would have you greet someone, show a menu, wait for a reply or answer in another form, the ground rules win.";
  return blocks(
    role.instructions.trim(),
    type && role.byType?.[type]?.trim(),
    own && section('More instructions', blocks(precedence, own.text.trim())),
  );
}

function memoryText({ memory = [] }: PromptInput): string {
  const caution =
    'Notes by people and by earlier agents. They may be out of date or beside the point: where the code differs, the code is right.';
  return memory.length > 0
    ? blocks(caution, ...memory.map(({ name, text }) => envelope(name, text, promptLimits.memory)))
    : '';
}

function feedbackText({ feedback }: PromptInput): string | undefined {
  const task = feedback?.replies
    ? "The ticket's change is already in the worktree, and is an open pull request. This round is for the points below, which override the story where they differ. Check each against the code, and mend what is right; a question needs only its answer. For a failed check, find the cause in its log: it ran in CI, and may pass here. Under `replies`, answer every point by its number, in a sentence or two to whoever made it: what you changed, or why you changed nothing."
    : 'The change is an open pull request, and this round was for the points below. What they ask for counts as part of the ticket.';
  return feedback && blocks(task, envelope('feedback', feedback.text, promptLimits.feedback));
}

function checksText(settings: PromptInput['settings']): string {
  const commands = [
    { name: 'first, to start the services', run: settings.services.up },
    { name: 'then, to build', run: settings.build },
    ...checksOf(settings),
    { name: 'last, to stop the services', run: settings.services.down },
  ];
  const checks = bullets(
    commands.flatMap(({ name, run }) => (run === undefined ? [] : `${name}: \`${run}\``)),
  );
  return checks && `The gate runs these on a clean checkout of the commit. All must pass.\n\n${checks}`;
}

function ticketText({ ticket, type, attachments = [] }: PromptInput): string {
  const comments = ticket.comments
    .filter(({ marker }) => marker === undefined || marker === enrichmentMarker)
    .map(
      ({ author, at, text }) =>
        `${[author || 'Someone', at].filter(Boolean).join(', ')}:\n${asPeopleSeeIt(text).trim()}`,
    );
  const criteria = ticket.criteria.filter(isRequired).map(({ text }) => asPeopleSeeIt(text));
  const otherBoxes = ticket.criteria
    .filter((box) => !isRequired(box))
    .map(({ text, done, otherList }) => `[${done ? 'x' : ' '}] ${otherList ? `${otherList}: ` : ''}${text}`);
  const part = (heading: string, body: string) => body && `${heading}:\n${body}`;
  return blocks(
    `Title: ${clip(ticket.title, 1000)}${type ? `\nType: ${type}` : ''}${ticket.labels.length > 0 ? `\nLabels: ${asPeopleSeeIt(ticket.labels.join(', '))}` : ''}`,
    part('Description', clipMiddle(descriptionText(ticket), promptLimits.description)),
    part(
      'Other checkboxes, which are not criteria',
      clipMiddle(asPeopleSeeIt(bullets(otherBoxes)), promptLimits.comments),
    ),
    part('Acceptance criteria', numbered(criteria)),
    part('Comments, oldest first', clipMiddle(comments.join('\n\n'), promptLimits.comments)),
    part('Attachments', bullets(attachments)),
  );
}
