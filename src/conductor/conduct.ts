// `conduct`: a pass every few minutes, and after each dispatch ends.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConductView, PassView } from '../model/conductor-views.ts';
import { failed, failure, isLasting, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import { caughtUpJournals } from '../runtime/before-command.ts';
import { whileAwake } from '../runtime/keep-awake.ts';
import { prepareMemory } from '../store/layout.ts';
import { diskFailure } from '../support/files.ts';
import { tryLock } from '../support/lock.ts';
import { minutesToMs } from '../support/time.ts';
import { keyOf } from './decide/ledger.ts';
import { runJob } from './jobs/run.ts';
import type { Stage } from './ledger-store.ts';
import { runPass, type Start } from './run-pass.ts';
import { stageFor } from './sync.ts';

const tickMs = 200;
/** A pass that changed something is followed by another at once, but not for ever. */
const maxInARow = 10;

/** Runs until the host's signal stops it, or the run's budget is spent. */
export function conduct(project: Project, onPass: (view: PassView) => void): Promise<Result<ConductView>> {
  return conductOrThrow(project, onPass).catch(diskFailure);
}

async function conductOrThrow(
  project: Project,
  onPass: (view: PassView) => void,
): Promise<Result<ConductView>> {
  const stage = await stageFor(project);
  if (failed(stage)) return stage;
  const journals = await caughtUpJournals(project, stage.services);
  if (failed(journals)) return journals;
  await prepareMemory(project.layout);
  const lock = await tryLock(project.layout.lock('conduct'));
  if ('ownerPid' in lock)
    return failure('busy', `Process ${lock.ownerPid} is already conducting here.`, 'Stop that one first.');
  project.host.onProgress({ kind: 'loop', id: '' });
  const name = { id: 'conduct', what: 'the conductor' };
  return whileAwake(project, stage.services, name, () => keepPassing(stage, onPass)).finally(() =>
    lock.release(),
  );
}

async function keepPassing(stage: Stage, onPass: (view: PassView) => void): Promise<Result<ConductView>> {
  const { host, settings } = stage.project;
  const running = new Map<string, Promise<void>>();
  const crashes: unknown[] = [];
  // A time of day, so that a pass is due at once when a laptop wakes.
  const due = { atMs: 0, inARow: 0 };
  let passes = 0;

  function launch(start: Start): void {
    const key = keyOf(start.ref);
    const job = runJob(stage, start).then(
      ({ problem, hasMoved }) => {
        if (problem) notify(host, `${problem.cause} ${problem.fix}`);
        running.delete(key);
        if (hasMoved) due.atMs = 0;
      },
      (error: unknown) => void crashes.push(error),
    );
    running.set(key, job);
  }

  async function pass(): Promise<Result> {
    due.atMs = Date.now() + minutesToMs(settings.conductor.passMinutes);
    const result = await runPass(stage, { live: () => [...running.keys()] });
    passes++;
    if (failed(result)) {
      // Whoever starts it is still there to mend a slip. Later on, it may yet come right.
      if (passes === 1 && isLasting(result)) return result;
      return void notify(
        host,
        `${result.cause} ${result.kind === 'settings' ? result.fix : 'The next pass tries again.'}`,
      );
    }
    onPass(result.view);
    result.starts.forEach(launch);
    const hasActed = result.view.decisions.filter(({ problem }) => !problem).length > result.starts.length;
    due.inARow = hasActed ? due.inARow + 1 : 0;
    if (hasActed && due.inARow < maxInARow) due.atMs = 0;
    return undefined;
  }

  try {
    for (;;) {
      if (crashes.length > 0) throw crashes[0];
      const stopped = host.signal.aborted ? 'It was stopped.' : stage.services.meter.runOverrun()?.cause;
      if (stopped !== undefined) return { passes, stopped };
      const problem = Date.now() >= due.atMs ? await pass() : await sleep(tickMs, undefined);
      if (problem) return problem;
    }
  } finally {
    await Promise.all(running.values());
  }
}
