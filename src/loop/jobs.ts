// Where a loop finds its next piece of work: a ticket to go on with, an answer on a card, or a new claim.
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
import { answerOnCard } from '../runtime/card-answers.ts';
import { runSession, type Session } from '../runtime/session.ts';
import { claimNext } from '../runtime/start.ts';
import { activeJournals, lastOf } from '../store/journal-index.ts';
import { saveRecord, type LoopRecord } from './record.ts';
import { maxWaits, waitMs } from './rules.ts';

const firstRetryMs = 20_000;

export interface Job {
  id: string;
  done: Promise<Result<RunView>>;
}

export function jobsFor(project: Project, services: Services, record: LoopRecord) {
  const { layout, host } = project;
  const told = new Set<string>();
  const retries = new Map<string, { count: number; atMs: number }>();

  async function escalated(): Promise<State[]> {
    await catchUp(project, services);
    const { readable } = await activeJournals(layout);
    return readable.map((entries) => lastOf(entries).state).filter(({ escalation }) => escalation);
  }

  /** With `shared`, a session needs the remote before it can begin. */
  async function patiently(id: string, session: Session): Promise<Result<RunView>> {
    for (let waits = 0; ; waits++) {
      const result = await runSession(project, services, id, session);
      if (!failed(result) || !isTransient(result) || waits >= maxWaits) return result;
      notify(host, `Waiting to go on with ticket ${id}: ${result.cause}`);
      if (!(await sleep(waitMs(waits), true, { signal: host.signal }).catch(() => false))) return result;
    }
  }

  const resuming: Session = { begin: (owner) => owner.record({ type: 'resume' }) };
  const resume = (id: string): Job => ({ id, done: patiently(id, resuming) });

  /** Tries again, ever more rarely, whatever a resting ticket could not yet tell its card. */
  async function updateCards(isBusy: (id: string) => boolean, { isLastTry = false } = {}): Promise<void> {
    for (const { state } of (await activeJournals(layout)).readable.map(lastOf)) {
      const { id, marker } = state.work;
      const { count, atMs } = retries.get(id) ?? { count: 0, atMs: 0 };
      const isResting = (state.escalation ?? state.outcome) !== undefined && !isBusy(id);
      const isOwed =
        state.pending.some(({ deferred }) => deferred) &&
        record.tickets.some((each) => each.marker === marker);
      if (!isResting || !isOwed || (Date.now() < atMs && !isLastTry)) continue;
      retries.set(id, { count: count + 1, atMs: Date.now() + firstRetryMs * 2 ** count });
      void (await runSession(project, services, id, resuming));
    }
  }

  /** Also for a question that was open before this loop began. */
  async function answered(isBusy: (id: string) => boolean): Promise<Job | undefined> {
    for (const state of (await escalated()).filter(({ work }) => !isBusy(work.id))) {
      const { id, marker } = state.work;
      const answer = await answerOnCard(services, state);
      if (!answer) continue;
      if ('problem' in answer) {
        if (!told.has(answer.problem)) notify(host, answer.problem);
        told.add(answer.problem);
        continue;
      }
      if (!record.tickets.some((each) => each.marker === marker))
        record.tickets.push({ id, marker, before: spendingOf(state), isExtra: true });
      await saveRecord(layout, record);
      const accepts = (newest: State) =>
        isDeepStrictEqual(newest.escalation, state.escalation)
          ? undefined
          : failure('busy', `Another machine has had the answer for ticket ${id}.`, 'Nothing is needed.');
      return { id, done: patiently(id, { accepts, begin: (owner) => owner.record(answer) }) };
    }
    return undefined;
  }

  /** Returns as soon as a card is claimed, so that claims take turns and the work does not. */
  async function claimed(): Promise<Result<Job | RunView>> {
    const tracker = await services.tracker();
    if (failed(tracker)) return tracker;
    const taken = record.tickets.map(({ id }) => id);
    let onClaim: (id: string) => void = () => undefined;
    const claiming = new Promise<string>((resolve) => (onClaim = resolve));
    const list = async ({ id, marker }: RunSpec, before?: Spending) => {
      record.tickets.push({ id, marker, before });
      await saveRecord(layout, record);
      onClaim(id);
    };
    const done = claimNext(project, services, tracker, {
      pick: record.picks?.find((id) => !taken.includes(id)),
      except: taken,
      beforeClaim: (work) => list(work),
      beforeTakingUp: (state) => list(state.work, spendingOf(state)),
    });
    return Promise.race([claiming.then((id) => ({ id, done })), done]);
  }

  return { escalated, resume, updateCards, answered, claimed };
}
