// Runs a loop: keeps its places filled until it must stop, and then lets the running tickets come to rest.
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, isTransient, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { RunView } from '../model/views.ts';
import { localTime } from '../support/time.ts';
import { jobsFor, type Job } from './jobs.ts';
import { saveRecord, type LoopRecord, type Stop } from './record.ts';
import { writeRunLog } from './report.ts';
import { afterTicket, maxWaits, waitMs, whyFull } from './rules.ts';

const tickMs = 1000;
const saveEveryMs = 10_000;
const cardPollMs = 30_000;

const paused: Stop = { kind: 'paused', message: 'It was paused. `tflo resume` continues it.' };

/** `unfinished` are its tickets that it goes on with first. Gives why it stopped, or why it could claim nothing. */
export async function runLoop(
  project: Project,
  services: Services,
  record: LoopRecord,
  unfinished: string[],
): Promise<Stop | Failure> {
  const { host, layout } = project;
  const jobs = jobsFor(project, services, record);
  const running = new Map<string, Promise<void>>();
  const earlierMs = record.activeMs - services.meter.spent().ms;
  const due = { cards: 0, board: 0, save: 0, waits: 0 };
  let trouble: Stop | Failure | undefined;
  let empty: Stop | undefined;

  /** After these nothing more is begun, and the running tickets stop by themselves. */
  function halt(): Stop | undefined {
    const overrun = services.meter.runOverrun();
    return host.signal.aborted
      ? paused
      : overrun && { kind: 'budget', message: `${overrun.cause} ${overrun.fix}` };
  }

  function settle(id: string, result: Result<RunView>): void {
    // Another process has it, or has dealt with it, and is the one to say how it fares.
    const isOthers = failed(result)
      ? result.kind === 'busy' || result.kind === 'usage'
      : result.kind !== 'ticket';
    if (isOthers && failed(result)) notify(host, result.cause);
    const ticket = failed(result) ? result : result.kind === 'ticket' ? result.ticket : undefined;
    const after = isOthers || !ticket || halt() ? undefined : afterTicket(record, id, ticket);
    if (after) record.streak = after.streak;
    trouble ??= after?.stop;
    empty = undefined;
    Object.assign(due, { cards: 0, save: 0 });
  }

  async function claim(): Promise<Job | undefined> {
    const [open] = record.keepGoing ? [] : await jobs.escalated();
    if (open)
      trouble = {
        kind: 'escalation',
        message: `Ticket ${open.work.id} needs an answer, and nothing new is claimed meanwhile. \`tflo loop COUNT --keep-going\` would go on.`,
      };
    const found = open ? undefined : await jobs.claimed();
    if (failed(found) && isTransient(found) && due.waits < maxWaits) {
      due.board = Math.max(Date.now() + waitMs(due.waits++), Date.parse(found.retryAt ?? '') || 0);
      notify(
        host,
        `Waiting until ${localTime(new Date(due.board).toISOString())} to claim the next ticket: ${found.cause}`,
      );
      return undefined;
    }
    due.waits = 0;
    if (failed(found) && found.kind === 'busy') {
      notify(host, found.cause);
      record.picks = record.picks?.filter(
        (pick, _index, all) => pick !== all.find((each) => !record.tickets.some(({ id }) => id === each)),
      );
    } else if (failed(found)) trouble = found;
    else if (found && 'done' in found) return found;
    else if (found) empty = { kind: 'empty', message: 'No more tickets are waiting.' };
    return undefined;
  }

  const isRunning = (id: string) => running.has(id);
  const whyNoClaim = () => trouble ?? whyFull(record, Date.now()) ?? empty;

  async function next(): Promise<Job | undefined> {
    if (halt()) return undefined;
    const id = trouble ? undefined : unfinished.shift();
    if (id !== undefined) return jobs.resume(id);
    if (Date.now() >= due.cards) {
      await jobs.updateCards(isRunning);
      const answered = await jobs.answered(isRunning);
      if (answered) return answered;
      due.cards = Date.now() + cardPollMs;
      if (trouble?.kind === 'escalation' && (await jobs.escalated()).length === 0) trouble = undefined;
    }
    return whyNoClaim() || Date.now() < due.board ? undefined : claim();
  }

  async function save(): Promise<void> {
    due.save = Date.now() + saveEveryMs;
    record.activeMs = Math.round(earlierMs + services.meter.spent().ms);
    await saveRecord(layout, record);
    await writeRunLog(project, record);
  }

  try {
    for (;;) {
      const job = running.size < record.parallel ? await next() : undefined;
      if (job)
        running.set(
          job.id,
          job.done.then((result) => settle(job.id, result)).finally(() => running.delete(job.id)),
        );
      if (Date.now() >= due.save) await save();
      if (job) continue;
      const stop = running.size === 0 ? (halt() ?? (due.cards > 0 ? whyNoClaim() : undefined)) : undefined;
      if (stop && !host.signal.aborted) await jobs.updateCards(isRunning, { isLastTry: true });
      if (stop) return stop;
      const tick = new AbortController();
      await Promise.race([
        ...running.values(),
        sleep(tickMs, undefined, { signal: tick.signal }).catch(() => undefined),
      ]);
      tick.abort();
    }
  } finally {
    await Promise.allSettled(running.values());
    await save();
  }
}
