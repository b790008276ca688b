// Builds a loop's view and its Markdown log from its record and its tickets' journals.
import path from 'node:path';
import { describeOutcome } from '../memory/retro.ts';
import { addSpending, costText, type Spending } from '../model/budget.ts';
import type { Project } from '../model/project.ts';
import { countAttempts } from '../model/run.ts';
import type { LoopView, TicketView } from '../model/views.ts';
import { entriesOfRun, viewOf } from '../runtime/journals.ts';
import { lastEntryOf } from '../store/journal-index.ts';
import { writeAtomically } from '../support/files.ts';
import { blocks, bullets, inline, section, table } from '../support/markdown.ts';
import { redact } from '../support/secrets.ts';
import { clip } from '../support/text.ts';
import { duration, localDay, localTime } from '../support/time.ts';
import type { LoopRecord } from './record.ts';

export function spentSince(now: Spending, before: Spending = { ms: 0 }): Spending {
  const difference = (key: 'tokens' | 'usd') =>
    now[key] === undefined ? {} : { [key]: now[key] - (before[key] ?? 0) };
  return { ...difference('tokens'), ...difference('usd'), ms: now.ms - before.ms };
}

/** What the loop spent on a ticket, and the ticket's whole cost if it was also worked on before. */
export function costInLoop({ spent, usage, unreported }: LoopView['tickets'][number]): string {
  const [inLoop, inAll] = [costText(spent, unreported), costText(usage, unreported)];
  return inLoop === inAll ? inLoop : `${inLoop} (with earlier work: ${inAll})`;
}

function resultOf({ outcome, escalation, condition, problem }: TicketView): string {
  if (outcome) return describeOutcome(outcome);
  if (escalation) return `escalated (${escalation.reason})`;
  return problem ? `${condition} (${problem.kind})` : condition;
}

export async function loopView(project: Project, record: LoopRecord): Promise<LoopView> {
  const tickets: LoopView['tickets'] = [];
  for (const { id, marker: claimId, before: spentBeforeLoop } of record.tickets) {
    const entries = await entriesOfRun(project, { id, marker: claimId });
    if (entries.length === 0) continue;
    const { state } = lastEntryOf(entries);
    const ticket = await viewOf(project, entries);
    tickets.push({
      ...ticket,
      result: resultOf(ticket),
      attempts: countAttempts(state),
      spent: spentSince({ ...ticket.usage, ms: ticket.spentMs }, spentBeforeLoop ?? state.earlierClaims),
    });
  }
  const total = tickets.reduce<Spending>((sum, { spent }) => addSpending(sum, spent), { ms: 0 });
  return {
    id: record.id,
    log: path.join(project.layout.runs, `${record.id}.md`),
    count: record.count,
    stopped: record.stop ?? null,
    tickets,
    spent: { ...total, ms: record.activeMs },
    unreported: [...new Set(tickets.flatMap(({ unreported }) => unreported))],
  };
}

export async function writeRunLog(project: Project, record: LoopRecord): Promise<LoopView> {
  const view = await loopView(project, record);
  const { startedAt, count, parallel, keepGoing, until } = record;
  const optionTexts = [
    `Up to ${count}`,
    `${parallel} at a time`,
    keepGoing && 'going on past a question',
    until && `claiming until ${localTime(until)}`,
  ];
  const rows = view.tickets.map((ticket) => {
    const { id, title, result, outcome, attempts, spent } = ticket;
    return [
      `[${id}](../tickets/${id}/)`,
      inline(title, 80),
      outcome?.kind === 'pull-request' && /^https?:[^\s()<>|]+$/.test(outcome.url)
        ? `[${result}](${outcome.url})`
        : result,
      String(attempts),
      duration(spent.ms),
      costInLoop(ticket),
    ];
  });
  const waiting = view.tickets.flatMap((ticket) => {
    const text = waitingFor(ticket);
    return text ? `${ticket.id}: ${inline(text, 2000)}` : [];
  });
  const text = blocks(
    `# Loop of ${localDay(startedAt)} ${localTime(startedAt)}`,
    `${optionTexts.filter(Boolean).join(', ')}.`,
    view.stopped
      ? `**Stopped.** ${inline(view.stopped.message, 2000)}`
      : 'It has not stopped. If it is not running, `tflo resume` takes it up again.',
    rows.length > 0 && table(['Ticket', 'Title', 'Outcome', 'Attempts', 'Time', 'Cost'], rows),
    `In all: ${duration(view.spent.ms)} at work. Cost: ${costText(view.spent, view.unreported)}.`,
    section('Waiting for you', bullets(waiting)),
  );
  await writeAtomically(view.log, redact(`${text}\n`), { durable: false });
  return view;
}

/** What a person must do about one of a loop's tickets, if anything. */
export function waitingFor(ticket: TicketView): string | undefined {
  const { outcome, escalation, problem, next, nextCommand } = ticket;
  if (outcome?.kind === 'given-back')
    return `Too vague, and skipped until someone edits it. ${outcome.reason}`;
  if (nextCommand === null) return undefined;
  const sentences = [escalation?.question, escalation && clip(escalation.why, 500), problem?.cause, next];
  return sentences.filter(Boolean).join(' ');
}
