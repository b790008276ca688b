// `tflo pause` and `tflo abort`. Both also work on a ticket that another process is running.
import { setTimeout as sleep } from 'node:timers/promises';
import { loopLock, pauseRequestFile, unfinishedLoops } from '../../loop/record.ts';
import type { Entry } from '../../model/entry.ts';
import { failed, failure, isTransient, type Result } from '../../model/failure.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { ClaimPreview, RunView } from '../../model/views.ts';
import { chooseToChange } from '../../runtime/choose-ticket.ts';
import { viewOf } from '../../runtime/journals.ts';
import { runSession } from '../../runtime/session.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { leaveRequest, type Interruption } from '../../store/requests.ts';
import { diskFailure, writeAtomically } from '../../support/files.ts';
import { lockOwner } from '../../support/lock.ts';

const pollMs = 100;
const timeoutMs = 60_000;

/** Without an id, a running loop is paused, with all its tickets. */
export async function pause(project: Project, id?: string): Promise<Result<RunView>> {
  const loops =
    id === undefined ? (await unfinishedLoops(project.layout)).filter(({ isRunning }) => isRunning) : [];
  if (loops.length > 0) return pauseLoops(project, loops).catch(diskFailure);
  const entries = await chooseToChange(project, adaptersFor(project).services, id);
  if (failed(entries)) return entries;
  return entries
    ? interrupt(project, entries, { type: 'pause' })
    : nothingToDo('No ticket is active, so there is nothing to pause.');
}

async function pauseLoops({ layout, host }: Project, loops: { record: { id: string } }[]) {
  const ids = loops.map(({ record }) => record.id);
  for (const id of ids) await writeAtomically(pauseRequestFile(layout, id), '', { durable: false });
  for (let waitedMs = 0; waitedMs < timeoutMs && !host.signal.aborted; waitedMs += pollMs) {
    const owners = await Promise.all(ids.map((id) => lockOwner(loopLock(layout, id))));
    if (owners.every((owner) => owner === undefined))
      return nothingToDo('The loop is paused. `tflo resume` continues it.');
    await sleep(pollMs);
  }
  return failure(
    'busy',
    'The loop has not stopped yet; its process may be suspended.',
    'The request stays, and is applied when that process wakes.',
  );
}

interface AbortOptions {
  id?: string;
  reason?: string;
  confirm?: (preview: ClaimPreview) => Promise<boolean>;
}

export async function abort(project: Project, options: AbortOptions): Promise<Result<RunView>> {
  const { id, reason, confirm } = options;
  const entries = await chooseToChange(project, adaptersFor(project).services, id);
  if (failed(entries)) return entries;
  if (!entries) return nothingToDo('No ticket is active, so there is nothing to abort.');
  const { work, outcome } = lastEntryOf(entries).state;
  if (outcome)
    return nothingToDo(`Ticket ${work.id} has already ended. ${(await viewOf(project, entries)).next}`);
  const { title, url = '', type, branch, base } = work;
  const preview = { id: work.id, title, url, type, branch, base };
  if (confirm && !(await confirm(preview))) return { kind: 'declined', preview };
  return interrupt(project, entries, { type: 'abort', reason });
}

function nothingToDo(message: string): RunView {
  return { kind: 'nothing', message, skipped: [] };
}

/** Leaves a request file, and waits for the ticket's lock. Either the running process or this one applies it. */
export async function interrupt(project: Project, entries: Entry[], request: Interruption) {
  const { work } = lastEntryOf(entries).state;
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const problem = await leaveRequest(project.layout, work, request).catch(diskFailure);
  if (problem) return problem;

  for (let waitedMs = 0; ; waitedMs += pollMs) {
    const result = await runSession(project, services, work.id, { begin: () => Promise.resolve(undefined) });
    if (failed(result) && isTransient(result))
      return {
        ...result,
        fix: `${result.fix} The request to ${request.type} is applied by whatever runs the ticket here, now or next.`,
      };
    if (!failed(result) || result.kind !== 'busy') return result;
    if (waitedMs >= timeoutMs || project.host.signal.aborted) {
      const cause = `${result.cause} It has not stopped yet; it may be suspended.`;
      const fix = `The request to ${request.type} stays, and is applied when that process wakes or tflo next runs.`;
      return failure('busy', cause, fix);
    }
    await sleep(pollMs);
  }
}
