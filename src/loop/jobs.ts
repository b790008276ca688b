// How a loop starts a job: it resumes a ticket, takes an answer from the tracker, or claims a new ticket.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { spendingOf, type Spending } from '../model/budget.ts';
import { failed, failure, isTransient, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State, RunSpec } from '../model/state.ts';
import type { RunView } from '../model/views.ts';
import { catchUp } from '../runtime/before-command.ts';
import type { Running, RunningJob } from '../runtime/job-runner.ts';
import { runSession, type Session } from '../runtime/session.ts';
import { claimNext } from '../runtime/start.ts';
import { readAnswerFromTracker } from '../runtime/tracker-answers.ts';
import { activeJournals, lastEntryOf } from '../store/journal-index.ts';
import { saveRecord, type LoopRecord } from './record.ts';
import { maxRetries, retryDelayMs } from './rules.ts';

const firstRetryMs = 20_000;

export type Job = RunningJob<Result<RunView>>;

export function jobsFor(project: Project, services: Services, record: LoopRecord) {
  const { layout, host } = project;
  const shownProblems = new Set<string>();
  const retries = new Map<string, { count: number; atMs: number }>();

  async function findEscalated(): Promise<State[]> {
    await catchUp(project, services);
    const { readable } = await activeJournals(layout);
    return readable.map((entries) => lastEntryOf(entries).state).filter(({ escalation }) => escalation);
  }

  /** Retries while the network is down, since a ticket that is shared between machines cannot run without it. */
  async function runWithRetries(id: string, session: Session): Promise<Result<RunView>> {
    for (let retryCount = 0; ; retryCount++) {
      const result = await runSession(project, services, id, session);
      if (!failed(result) || !isTransient(result) || retryCount >= maxRetries) return result;
      notify(host, `Waiting to go on with ticket ${id}: ${result.cause}`);
      if (!(await sleep(retryDelayMs(retryCount), true, { signal: host.signal }).catch(() => false)))
        return result;
    }
  }

  const resumeSession: Session = { begin: (owner) => owner.record({ type: 'resume' }) };
  const resume = (id: string): Job => ({ id, done: runWithRetries(id, resumeSession) });

  /** Retries, with backoff, the tracker updates that an escalated or ended ticket had to defer. */
  async function retryTrackerUpdates(running: Running, { isLastTry = false } = {}): Promise<void> {
    for (const { state } of (await activeJournals(layout)).readable.map(lastEntryOf)) {
      const { id, marker: claimId } = state.work;
      const { count, atMs } = retries.get(id) ?? { count: 0, atMs: 0 };
      const isIdle = (state.escalation ?? state.outcome) !== undefined && !running.has(id);
      const hasDeferredUpdate =
        state.pending.some(({ deferred }) => deferred) &&
        record.tickets.some((each) => each.marker === claimId);
      if (!isIdle || !hasDeferredUpdate || (Date.now() < atMs && !isLastTry)) continue;
      retries.set(id, { count: count + 1, atMs: Date.now() + firstRetryMs * 2 ** count });
      void (await runSession(project, services, id, resumeSession));
    }
  }

  /** Resumes one ticket whose question has an answer on the tracker, even if it was asked before this loop. */
  async function resumeAnswered(running: Running): Promise<Job | undefined> {
    for (const state of (await findEscalated()).filter(({ work }) => !running.has(work.id))) {
      const { id, marker: claimId } = state.work;
      const answer = await readAnswerFromTracker(services, state);
      if (!answer) continue;
      if ('problem' in answer) {
        if (!shownProblems.has(answer.problem)) notify(host, answer.problem);
        shownProblems.add(answer.problem);
        continue;
      }
      if (!record.tickets.some((each) => each.marker === claimId))
        record.tickets.push({ id, marker: claimId, before: spendingOf(state), isExtra: true });
      await saveRecord(layout, record);
      const accepts = (newest: State) =>
        isDeepStrictEqual(newest.escalation, state.escalation)
          ? undefined
          : failure('busy', `Another machine has had the answer for ticket ${id}.`, 'Nothing is needed.');
      return { id, done: runWithRetries(id, { accepts, begin: (owner) => owner.record(answer) }) };
    }
    return undefined;
  }

  /** Returns as soon as a ticket is claimed, so that claims happen one at a time and the work in parallel. */
  async function claimOne(): Promise<Result<Job | RunView>> {
    const tracker = await services.tracker();
    if (failed(tracker)) return tracker;
    const takenIds = record.tickets.map(({ id }) => id);
    let onClaim: (id: string) => void = () => undefined;
    const claiming = new Promise<string>((resolve) => (onClaim = resolve));
    const addToRecord = async ({ id, marker: claimId }: RunSpec, before?: Spending) => {
      record.tickets.push({ id, marker: claimId, before });
      await saveRecord(layout, record);
      onClaim(id);
    };
    const done = claimNext(project, services, tracker, {
      pick: record.picks?.find((id) => !takenIds.includes(id)),
      except: takenIds,
      approvePlan: record.approvePlan,
      beforeClaim: (work) => addToRecord(work),
      beforeTakeOver: (state) => addToRecord(state.work, spendingOf(state)),
    });
    return Promise.race([claiming.then((id) => ({ id, done })), done]);
  }

  return { findEscalated, resume, retryTrackerUpdates, resumeAnswered, claimOne };
}
