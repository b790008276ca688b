// Builds the chat replies of `@tflo` as data. Their lines are plain text until `markdownOf` escapes them.
import type { Failure } from '../../model/failure.ts';
import type { LoopView, RankingView, RunView, TicketView } from '../../model/views.ts';
import { plural } from '../../support/text.ts';
import { idAndTitle, formatId } from '../../support/ticket-wording.ts';
import { failureText, inEditorWords, suggestionsIn } from '../advice.ts';
import { sanitizeLine } from '../sanitize.ts';
import { appliesTo, isActive } from '../ticket-actions.ts';
import { adviceOf, stateText } from '../wording.ts';

export interface Reply {
  /** Each block is a paragraph or the lines of a list. */
  blocks: (string | string[])[];
  /** `command` is an editor command's id without `tflo.`. It runs on the ticket `id`. */
  buttons?: { title: string; command: string; id?: string; options?: object }[];
  /** `command` is one of the slash commands. */
  followups?: { label: string; command: string; prompt: string }[];
}

const maxListed = 5;
const whatNext = { label: 'What should I work on?', command: 'next', prompt: '' };
const showStatus = { label: 'Show the status', command: 'status', prompt: '' };
const followup = (verb: string, command: string, id: string) => ({
  label: `${verb} ${formatId(id)}`,
  command,
  prompt: id,
});

/** Escapes all punctuation, so that not even a bare URL becomes a link. */
export function asText(text: string): string {
  return sanitizeLine(text, 1000).replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

export function markdownOf({ blocks }: Reply): string {
  const listOf = (items: string[]) => items.map((item) => `- ${asText(item)}`).join('\n');
  return blocks.map((block) => (typeof block === 'string' ? asText(block) : listOf(block))).join('\n\n');
}

export function questionReply(question: string): Reply {
  return { blocks: [question.replace(/`tflo ([^`]*)`/g, '"$1"')], followups: [whatNext, showStatus] };
}

export function failureReply(problem: Failure): Reply {
  const text = failureText(problem);
  const openSettings = text.includes('tflo.json')
    ? [{ title: 'Open tflo.json', command: 'openSettings' }]
    : [];
  const suggested = suggestionsIn(problem.fix).map(({ wording, ...button }) => button);
  return { blocks: [text], buttons: suggested.length > 0 ? suggested : openSettings };
}

export function rankingReply({ ranked, skipped, hint }: RankingView): Reply {
  const [top] = ranked;
  const skipNote =
    skipped.length > 0 ? [`${plural(skipped.length, 'ticket is', 'tickets are')} skipped.`] : [];
  const buttons = [{ title: 'Show the Whole Ranking', command: 'dryRun' }];
  if (!top)
    return {
      blocks: ['No ticket is waiting.', ...(hint ? [inEditorWords(hint)] : []), ...skipNote],
      buttons,
    };
  const lines = ranked
    .slice(0, maxListed)
    .map((ticket) => `${idAndTitle(ticket)} (${ticket.type}, score ${ticket.score})`);
  return {
    blocks: [`${plural(ranked.length, 'ticket is', 'tickets are')} waiting. Best first:`, lines, ...skipNote],
    buttons,
    followups: [followup('Start', 'start', top.id)],
  };
}

const ticketButtons = [
  ['answer', 'Answer'],
  ['openPullRequest', 'Open Pull Request'],
  ['openWorktree', 'Open Worktree'],
] as const;

export function ticketReply(ticket: TicketView): Reply {
  const { id, escalation } = ticket;
  const lines = [
    `${idAndTitle(ticket)}: ${stateText(ticket)}`,
    escalation && inEditorWords(escalation.question),
    escalation && inEditorWords(escalation.why),
    adviceOf(ticket),
  ];
  const buttons = ticketButtons.filter(([command]) => appliesTo[command](ticket));
  return {
    blocks: lines.filter((line) => line !== undefined),
    buttons: [
      ...buttons.map(([command, title]) => ({ title, command, id })),
      { title: 'Details', command: 'status', id },
    ],
    followups: [
      ...(escalation?.reason === 'approval'
        ? [{ ...followup('Approve', 'answer', id), prompt: `#${id} approve` }]
        : []),
      ...(appliesTo.resume(ticket) ? [followup('Resume', 'resume', id)] : []),
      ...(appliesTo.pause(ticket) ? [followup('Pause', 'pause', id)] : []),
      isActive(ticket) ? followup('Abort', 'abort', id) : whatNext,
    ],
  };
}

export function statusReply(tickets: TicketView[]): Reply {
  const active = tickets.filter(isActive);
  const [first] = active;
  if (first && active.length === 1) return ticketReply(first);
  const shown = first ? active : tickets.slice(0, maxListed);
  const lines = shown.map((ticket) => `${idAndTitle(ticket)}: ${stateText(ticket)}`);
  const heading = first ? `${plural(active.length, 'ticket')} are active:` : 'No ticket is active.';
  return {
    blocks: lines.length > 0 ? [heading, lines] : [heading],
    followups: first
      ? active.slice(0, maxListed).map(({ id }) => followup('Show', 'status', id))
      : [whatNext],
  };
}

function loopReply({ stopped, tickets }: LoopView): Reply {
  const lines = tickets.map((ticket) => `${idAndTitle(ticket)}: ${stateText(ticket)}`);
  const heading = `The loop has stopped. ${inEditorWords(stopped?.message ?? '')}`;
  return { blocks: lines.length > 0 ? [heading, lines] : [heading], followups: [showStatus, whatNext] };
}

export function runReply(run: RunView): Reply {
  if (run.kind === 'ticket') return ticketReply(run.ticket);
  if (run.kind === 'loop') return loopReply(run.loop);
  if (run.kind === 'declined') return { blocks: ['Nothing was changed.'], followups: [showStatus] };
  return { blocks: [inEditorWords(run.message)], followups: [whatNext] };
}
