// The pure rules for when a loop stops.
import { failed, failure, type Result } from '../model/failure.ts';
import type { TicketView } from '../model/views.ts';
import { oneLine } from '../support/text.ts';
import { localTime } from '../support/time.ts';
import type { LoopRecord, Stop } from './record.ts';

const maxSameCauseInARow = 3;

/** With the backoff of `retryDelayMs`, this many retries last about half a day. */
export const maxRetries = 150;
export const retryDelayMs = (retryCount: number) => Math.min(2000 * 2 ** retryCount, 5 * 60_000);

/** Returns the next moment at which the local clock shows `text`, such as `06:30`. */
export function nextTimeOfDay(text: string, now: Date): Result<Date> {
  const [, hours, minutes] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text.trim()) ?? [];
  if (hours === undefined)
    return failure(
      'usage',
      `--until cannot be "${oneLine(text, 40)}".`,
      'Give a time of day on the 24-hour clock, such as 06:30.',
    );
  const timeInDays = (days: number) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, Number(hours), Number(minutes));
  // The current minute means today, not tomorrow.
  return timeInDays(0).getTime() + 60_000 > now.getTime() ? timeInDays(0) : timeInDays(1);
}

/** Returns which of the loop's limits is reached: its count, its picked tickets or its time. */
export function findReachedLimit(record: LoopRecord, nowMs: number): Stop | undefined {
  const { count, picks, tickets, until } = record;
  const countText = count === 1 ? 'one ticket' : `${count} tickets`;
  if (tickets.filter(({ isExtra }) => !isExtra).length >= count)
    return { kind: 'done', message: `It has taken the ${countText} that it was asked to.` };
  if (picks?.every((pick) => tickets.some(({ id }) => id === pick)))
    return { kind: 'done', message: 'It has taken every picked ticket.' };
  if (until !== undefined && nowMs >= Date.parse(until))
    return { kind: 'until', message: `It claims nothing after ${localTime(until)}.` };
  return undefined;
}

/** Decides whether the loop stops after this ticket. With `keepGoing`, only a streak of one cause stops it. */
export function afterTicket(
  { keepGoing, streak }: LoopRecord,
  id: string,
  ticket: Result<TicketView>,
): Pick<LoopRecord, 'streak' | 'stop'> {
  if (!failed(ticket) && ticket.condition === 'ended')
    return { streak: ticket.outcome?.kind === 'given-back' ? streak : undefined };
  const { cause, ...stop } = describeStop(id, ticket);
  const count = streak?.cause === cause ? streak.count + 1 : 1;
  if (!keepGoing) return { streak, stop };
  // The user asked for these stops, so they are no sign that every ticket will fail.
  if (cause === 'approval' || cause === 'by-hand') return { streak };
  const message = `${maxSameCauseInARow} tickets in a row stopped for one cause. ${stop.message}`;
  const kind = stop.kind === 'escalation' ? 'streak' : stop.kind;
  return { streak: { cause, count }, stop: count < maxSameCauseInARow ? undefined : { kind, message } };
}

function describeStop(id: string, ticket: Result<TicketView>): Stop & { cause: string } {
  if (failed(ticket))
    return { cause: ticket.kind, kind: 'failure', message: `Ticket ${id}: ${ticket.cause} ${ticket.fix}` };
  const { escalation, problem, next } = ticket;
  if (escalation) {
    const message = `Ticket ${id} needs an answer: ${escalation.question}`;
    return { cause: escalation.reason, kind: 'escalation', message };
  }
  const message = problem
    ? `Ticket ${id}: ${problem.cause} ${problem.fix}`
    : `Ticket ${id} is ${ticket.condition}. ${next}`;
  return { cause: problem?.kind ?? ticket.condition, kind: 'paused', message };
}
