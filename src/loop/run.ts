// The loop's schedule for the job runner: which ticket to work on next, and when to stop.
import { failed, isTransient, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { RunView } from '../model/views.ts';
import { runJobs, type Running } from '../runtime/job-runner.ts';
import { localTime } from '../support/time.ts';
import { jobsFor, type Job } from './jobs.ts';
import { saveRecord, type LoopRecord, type Stop } from './record.ts';
import { writeRunLog } from './report.ts';
import { afterTicket, maxRetries, retryDelayMs, findReachedLimit } from './rules.ts';

const tickMs = 1000;
const saveEveryMs = 10_000;
const trackerPollMs = 30_000;

const pausedStop: Stop = { kind: 'paused', message: 'It was paused. `tflo resume` continues it.' };

/** Resumes the unfinished tickets, then claims new ones. Returns why it stopped, or why a claim failed. */
export async function runLoop(
  project: Project,
  services: Services,
  record: LoopRecord,
  unfinishedIds: string[],
): Promise<Stop | Failure> {
  const { host, layout } = project;
  const jobs = jobsFor(project, services, record);
  const earlierActiveMs = record.activeMs - services.meter.spent().ms;
  // These say when each periodic task is next due. Zero means at once.
  const dueAtMs = { poll: 0, claim: 0, save: 0 };
  let claimRetries = 0;
  // Either of these ends the claiming of new tickets. The running ones still finish.
  let problem: Stop | Failure | undefined;
  let emptyBoard: Stop | undefined;
  const whyNoClaim = () => problem ?? findReachedLimit(record, Date.now()) ?? emptyBoard;

  /** A pause or a spent budget starts nothing more, and also stops the running tickets. */
  function whyHalted(): Stop | undefined {
    if (host.signal.aborted) return pausedStop;
    const overrun = services.meter.commandOverrun();
    return overrun && { kind: 'budget', message: `${overrun.cause} ${overrun.fix}` };
  }

  function onEnd(id: string, result: Result<RunView>): void {
    const ticket = failed(result) ? result : result.kind === 'ticket' ? result.ticket : undefined;
    // Another process has the ticket, or has finished it, so it does not count for or against this loop.
    if (failed(ticket) && (ticket.kind === 'busy' || ticket.kind === 'usage')) notify(host, ticket.cause);
    else if (ticket && !whyHalted()) {
      const { streak, stop } = afterTicket(record, id, ticket);
      record.streak = streak;
      problem ??= stop;
    }
    emptyBoard = undefined;
    dueAtMs.poll = dueAtMs.save = 0;
  }

  async function claim(): Promise<Job[]> {
    const [escalated] = record.keepGoing ? [] : await jobs.findEscalated();
    if (escalated)
      problem = {
        kind: 'escalation',
        message: `Ticket ${escalated.work.id} needs an answer, and nothing new is claimed meanwhile. \`tflo loop COUNT --keep-going\` would go on.`,
      };
    const claimResult = escalated ? undefined : await jobs.claimOne();
    if (failed(claimResult) && isTransient(claimResult) && claimRetries < maxRetries) {
      const rateLimitEndsAtMs = Date.parse(claimResult.retryAt ?? '') || 0;
      dueAtMs.claim = Math.max(Date.now() + retryDelayMs(claimRetries++), rateLimitEndsAtMs);
      const time = localTime(new Date(dueAtMs.claim).toISOString());
      notify(host, `Waiting until ${time} to claim the next ticket: ${claimResult.cause}`);
      return [];
    }
    claimRetries = 0;
    if (failed(claimResult) && claimResult.kind === 'busy') {
      notify(host, claimResult.cause);
      const busyPick = record.picks?.find((pick) => !record.tickets.some(({ id }) => id === pick));
      record.picks = record.picks?.filter((pick) => pick !== busyPick);
    } else if (failed(claimResult)) problem = claimResult;
    else if (claimResult && 'done' in claimResult) return [claimResult];
    else if (claimResult) emptyBoard = { kind: 'empty', message: 'No more tickets are waiting.' };
    return [];
  }

  async function startNext(running: Running): Promise<Job[]> {
    if (whyHalted()) return [];
    const id = problem ? undefined : unfinishedIds.shift();
    if (id !== undefined) return [jobs.resume(id)];
    if (Date.now() >= dueAtMs.poll) {
      await jobs.retryTrackerUpdates(running);
      const answered = await jobs.resumeAnswered(running);
      if (answered) return [answered];
      dueAtMs.poll = Date.now() + trackerPollMs;
      if (problem?.kind === 'escalation' && (await jobs.findEscalated()).length === 0) problem = undefined;
    }
    return whyNoClaim() || Date.now() < dueAtMs.claim ? [] : claim();
  }

  async function save(): Promise<void> {
    dueAtMs.save = Date.now() + saveEveryMs;
    record.activeMs = Math.round(earlierActiveMs + services.meter.spent().ms);
    await saveRecord(layout, record);
    await writeRunLog(project, record);
  }

  try {
    const stop = await runJobs({
      limit: record.parallel,
      startNext,
      onEnd,
      onTurn: async () => (Date.now() >= dueAtMs.save ? save() : undefined),
      // After the last ticket has ended, the loop looks for answers once more before it stops.
      whyStop: (running) =>
        running.size > 0 ? undefined : (whyHalted() ?? (dueAtMs.poll > 0 ? whyNoClaim() : undefined)),
      idleMs: () => tickMs,
    });
    if (!host.signal.aborted) await jobs.retryTrackerUpdates(new Map(), { isLastTry: true });
    return stop;
  } finally {
    await save();
  }
}
