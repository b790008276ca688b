// Formats a ticket for the terminal: its heading, open question, outcome, journal entries and `status` details.
import { fileURLToPath, pathToFileURL } from 'node:url';
import { costText } from '../../model/budget.ts';
import { describeExit } from '../../model/escalation.ts';
import type { TicketView, TransitionView } from '../../model/views.ts';
import { unescaped } from '../../support/markdown.ts';
import { indent, oneLine, plain } from '../../support/text.ts';
import { shownBranch, idAndTitle, shownType } from '../../support/ticket-wording.ts';
import { duration, localTime } from '../../support/time.ts';
import { bold, dim, green, lines, hyperlink, red, yellow } from '../style.ts';
import { columns, wrapped, type Cell } from '../table.ts';

/** Shows a `file:` URL as a path, which the user can paste into a shell. */
export function displayUrl(url: string): string {
  return oneLine(url.startsWith('file:') ? fileURLToPath(url) : url, 2000);
}

export function linkText(url: string): string {
  return hyperlink(displayUrl(url), url);
}

export function heading(ticket: { id: string; title: string; url?: string | null }): string {
  return hyperlink(bold(idAndTitle({ id: ticket.id, title: oneLine(ticket.title) })), ticket.url);
}

const folderCell = (folder: string | null): Cell =>
  folder === null ? '' : { text: folder, url: pathToFileURL(folder).href };

/** Shows the Markdown document that the user should read, with bold headings and without escapes. */
export function documentText({ document }: TicketView): string | undefined {
  if (!document) return undefined;
  const shown = unescaped(plain(document.text))
    .trim()
    .replace(/^#{1,3} (.*)$/gm, (_line, title: string) => bold(title));
  return `\n${indent(shown)}\n\n${dim(`From ${document.file}`)}\n`;
}

export function escalationText({ escalation, folder }: TicketView): string | undefined {
  if (!escalation) return undefined;
  const { question, why, confidence, options, ran: failedCommand, artifacts = [], toRead } = escalation;
  const rows = options.map(({ id, label, recommended }) => [
    { text: id, style: recommended ? bold : undefined },
    recommended ? `${label} (recommended; confidence: ${confidence})` : label,
  ]);
  return lines(
    yellow(question),
    plain(why),
    failedCommand &&
      `\n\`${oneLine(failedCommand.command, 500)}\` ${describeExit(failedCommand)}.\n${indent(plain(failedCommand.output).trim(), 4)}`.trimEnd(),
    artifacts.length > 0 && toRead === undefined && `\nSo far, in ${folder}: ${artifacts.join(', ')}.`,
    '',
    indent(columns(rows)),
  );
}

/** How the ticket ended, if it has. */
export function outcomeText(ticket: TicketView): string | undefined {
  const { kind, outcome, branch, base, branchKept, nextCommand, rework, fate: mergedOrClosed } = ticket;
  const isOnTracker = kind === 'ticket';
  const branchNote = branchKept
    ? `The work so far is on ${branch}: branch KEPT.`
    : 'It had no commits, so no branch is left.';
  switch (outcome?.kind) {
    case undefined:
      return undefined;
    case 'pull-request':
      return `${green(outcome.draft && !mergedOrClosed ? 'Draft pull request:' : 'Pull request:')} ${linkText(outcome.url)}${mergedOrClosed ? ` (${mergedOrClosed})` : ''}`;
    case 'branch':
      return `${green('Proven, on the branch')} ${branch}. Nothing was pushed. To see it: git diff ${plain(base)}...${branch}`;
    case 'comment':
      return green('Its answer is posted.');
    case 'aborted':
      return lines(
        !isOnTracker || rework || outcome.leavesCard
          ? 'Given up.'
          : nextCommand
            ? 'Aborted, but the ticket is not back on the board yet.'
            : 'Aborted, and given back.',
        branchKept !== undefined && branchNote,
        outcome.openPullRequest &&
          yellow(`Its pull request had already opened, and is still open: ${outcome.openPullRequest}`),
      );
    case 'given-back':
      return lines(
        yellow(`${isOnTracker ? 'Given back' : 'Ended'}, as too vague to act on.`),
        plain(outcome.reason),
        branchKept && branchNote,
        isOnTracker
          ? 'tflo skips it until someone edits it.'
          : `Run \`tflo ${kind}\` again, with what is missing.`,
      );
    case 'not-claimed':
      return `Not claimed. ${plain(outcome.failure.cause)}`;
  }
}

export function ticketDetails(ticket: TicketView): string {
  const { phase, condition, step, problem } = ticket;
  const facts: Cell[][] = [
    ['Ticket', ticket.url === null ? '' : { text: displayUrl(ticket.url), url: ticket.url }],
    [
      'Phase',
      `${phase}${step === null ? '' : `, at the ${step} step`}${condition === phase ? '' : ` (${condition})`}`,
    ],
    ['Attempt', `${ticket.attempt} of ${ticket.maxAttempts}`],
    ['Type', shownType(ticket)],
    ['Branch', ticket.branch && `${shownBranch(ticket)}, from ${ticket.base}`],
    ['Worktree', folderCell(ticket.worktree)],
    ['Time', `${duration(ticket.spentMs)} at work`],
    ['Cost', costText(ticket.usage, ticket.unreported)],
    ['Files', folderCell(ticket.folder)],
    ['Problem', problem?.cause ?? ''],
  ];
  const [outcome, escalation] = [outcomeText(ticket), escalationText(ticket)];
  return lines(
    heading(ticket),
    indent(columns(facts.filter(([, value]) => value !== ''))),
    '',
    indent(lines(...ticket.recent.map((each) => transitionLine(each)))),
    documentText(ticket),
    escalation && `\n${indent(escalation)}`,
    outcome && `\n${indent(outcome)}`,
    `\n  ${bold('Next:')} ${plain(ticket.next)}`,
  );
}

const eventColours: Record<string, (text: string) => string> = {
  'gate-passed': green,
  opened: green,
  concluded: green,
  posted: green,
  overtaken: yellow,
  'step-objected': yellow,
  'parts-clashed': yellow,
  'gate-failed': red,
  'step-failed': red,
  'step-malformed': yellow,
  'effect-failed': yellow,
  'proof-voided': yellow,
  commented: yellow,
  'base-changed': yellow,
  'base-conflicted': yellow,
  blocked: yellow,
};

const phaseWidth = 13;
const minMessageWidth = 40;

/** `maxWidth` is the terminal's width. With it, a long message wraps within its own column. */
export function transitionLine(
  { at, to: phase, event, message }: TransitionView,
  { tag: idColumn = '', maxWidth = Infinity } = {},
): string {
  const timeAndPhase = `${localTime(at)} ${phase.padEnd(phaseWidth)}`;
  const prefixWidth = idColumn.length + timeAndPhase.length + 1;
  const rows = wrapped(
    oneLine(message, 2000),
    maxWidth - prefixWidth >= minMessageWidth ? maxWidth - prefixWidth : Infinity,
  );
  return `${idColumn}${dim(timeAndPhase)} ${rows.map((row) => eventColours[event]?.(row) ?? row).join(`\n${' '.repeat(prefixWidth)}`)}`;
}
