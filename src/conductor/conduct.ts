// `tflo conduct` runs the conductor until it is stopped: a pass every few minutes, and after each job ends.
import type { ConductView, PassView } from '../model/conductor-views.ts';
import { failed, failure, isPersistent, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import { readSyncedJournals } from '../runtime/before-command.ts';
import { runJobs, type Running, type RunningJob } from '../runtime/job-runner.ts';
import { whileAwake } from '../runtime/keep-awake.ts';
import { prepareMemoryDir } from '../store/layout.ts';
import { catchDiskErrors } from '../support/files.ts';
import { tryLock } from '../support/lock.ts';
import { minutesToMs } from '../support/time.ts';
import { keyOf } from './decide/ledger.ts';
import { runJob, type JobEnd } from './jobs/run.ts';
import type { ConductorContext } from './ledger-store.ts';
import { runPass } from './run-pass.ts';
import { openConductor } from './sync.ts';

type PassListener = (view: PassView) => void;

const tickMs = 200;
/** A pass that changed something is followed by another at once, up to this many times. */
const maxPassesInARow = 10;

/** Runs until the host's signal is aborted or the budget is spent. */
export const conduct = catchDiskErrors(async (project: Project, onPass: PassListener) => {
  const context = await openConductor(project);
  if (failed(context)) return context;
  const journals = await readSyncedJournals(project, context.services);
  if (failed(journals)) return journals;
  await prepareMemoryDir(project.layout);
  const lock = await tryLock(project.layout.lock('conduct'));
  if ('ownerPid' in lock)
    return failure('busy', `Process ${lock.ownerPid} is already conducting here.`, 'Stop that one first.');
  project.host.onProgress({ kind: 'loop', id: '' });
  const keepAwakeLabel = { id: 'conduct', what: 'the conductor' };
  return whileAwake(project, context.services, keepAwakeLabel, () => repeatPasses(context, onPass)).finally(
    () => lock.release(),
  );
});

function repeatPasses(context: ConductorContext, onPass: PassListener): Promise<Result<ConductView>> {
  const { host, settings } = context.project;
  // This is wall-clock time, so that a pass is due at once when a laptop wakes.
  let nextPassAtMs = 0;
  let passes = 0;
  let passesInARow = 0;
  let fatalFailure: Failure | undefined;

  function whyStop(): Result<ConductView> | undefined {
    const stopped = host.signal.aborted ? 'It was stopped.' : context.services.meter.commandOverrun()?.cause;
    return fatalFailure ?? (stopped === undefined ? undefined : { passes, stopped });
  }

  async function startNext(running: Running): Promise<RunningJob<JobEnd>[]> {
    if (whyStop() || Date.now() < nextPassAtMs) return [];
    nextPassAtMs = Date.now() + minutesToMs(settings.conductor.passMinutes);
    const result = await runPass(context, { running: () => [...running.keys()] });
    passes++;
    if (failed(result)) {
      const advice = result.kind === 'settings' ? result.fix : 'The next pass tries again.';
      // Only the first pass can end the command, because the user is still there to fix the cause.
      if (passes === 1 && isPersistent(result)) fatalFailure = result;
      else notify(host, `${result.cause} ${advice}`);
      return [];
    }
    const { view, starts: jobStarts } = result;
    onPass(view);
    const hasChanged = view.decisions.filter(({ problem }) => !problem).length > jobStarts.length;
    passesInARow = hasChanged ? passesInARow + 1 : 0;
    if (hasChanged && passesInARow < maxPassesInARow) nextPassAtMs = 0;
    return jobStarts.map((start) => ({ id: keyOf(start.ref), done: runJob(context, start) }));
  }

  return runJobs({
    // The pass applies `conductor.parallel` itself, and must also run while no job can start.
    limit: Infinity,
    startNext,
    onEnd(_id, { problem, needsPass }) {
      if (problem) notify(host, `${problem.cause} ${problem.fix}`);
      if (needsPass) nextPassAtMs = 0;
    },
    whyStop,
    idleMs: () => (nextPassAtMs === 0 ? 0 : tickMs),
  });
}
