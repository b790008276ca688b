// `tflo sync` runs one pass, runs the jobs that it starts, and then follows up on their results.
import { webhookVariable } from '../model/channels.ts';
import type { PassView } from '../model/conductor-views.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import { readSyncedJournals } from '../runtime/before-command.ts';
import { readFeed } from '../store/channel-feed.ts';
import { catchDiskErrors, diskFailure, exists } from '../support/files.ts';
import { oneLine } from '../support/text.ts';
import { applyDecisions } from './apply.ts';
import { effectsOn } from './decide/decision.ts';
import type { JobStart } from './decide/ledger.ts';
import { runJob } from './jobs/run.ts';
import { saveView } from './last-pass.ts';
import { readLedger, withLedger, type ConductorContext } from './ledger-store.ts';
import { runPass, startNoJobs, previewPass, type PassResult } from './run-pass.ts';
import { jobView } from './views.ts';

interface SyncOptions {
  dryRun?: boolean;
  /** Records the jobs in the ledger without running them, so that other machines can. */
  plan?: boolean;
  /** Runs only the job with this key, which `plan` recorded earlier. */
  run?: string;
}

/** One follow-up can lead to another, such as finishing a merged ticket and then deleting its branch. */
const maxFollowUpPasses = 5;

export async function openConductor(project: Project): Promise<Result<ConductorContext>> {
  const services = await adaptersFor(project).services();
  return failed(services) ? services : { project, services };
}

/** Does a dry run and, if the conductor is in use, saves its view for every editor window. */
export async function refreshPassView(project: Project): Promise<Result<PassView>> {
  const view = await sync(project, { dryRun: true });
  if (failed(view) || !(await exists(project.layout.conductor))) return view;
  return (await saveView(project.layout, view).catch(diskFailure)) ?? view;
}

export const sync = catchDiskErrors(async (project: Project, { dryRun, plan, run }: SyncOptions = {}) => {
  const context = await openConductor(project);
  if (failed(context)) return context;
  if (dryRun) return previewPass(context);
  const journals = await readSyncedJournals(project, context.services);
  if (failed(journals)) return journals;
  const firstPass =
    run === undefined
      ? await runPass(context, { unavailable: plan ? unavailableOnOtherMachines(project) : {} })
      : await findPlannedJob(context, run);
  if (failed(firstPass)) return firstPass;
  const { view, starts } = firstPass;
  if (plan || starts.length === 0) return view;

  if (starts.length > 1) project.host.onProgress({ kind: 'loop', id: '' });
  const jobEnds = await Promise.all(starts.map((start) => runJob(context, start)));
  const holdFailure = run === undefined ? undefined : await holdIfReportIsUnsent(context, starts[0]);
  return runFollowUpPasses(context, {
    ...view,
    dispatches: starts.map((start, index) => jobView(start, jobEnds[index]?.result)),
    problems: [...view.problems, ...jobEnds.map(({ problem }) => problem), holdFailure].filter(failed),
  });
});

function unavailableOnOtherMachines({ host }: Project) {
  const variable = webhookVariable('security');
  const why = `Its report would be lost with the machine that runs it. Set ${variable}.`;
  return host.env[variable]?.trim() ? {} : { 'security-agent': why };
}

/**
 * With `sync --run`, a security report that its webhook refused is lost with the machine. The job's issue or
 * pull request then gets `needs-human`, so that it cannot go on as if someone had read the report.
 */
async function holdIfReportIsUnsent(context: ConductorContext, start: JobStart | undefined): Promise<Result> {
  if (start?.run.job !== 'security-agent') return undefined;
  const { ref, run } = start;
  const feed = await readFeed(context.project.layout, 'security');
  if (!feed.some(({ key, unsent }) => key === run.marker && unsent)) return undefined;
  const { name, blockWithLabel, decide } = effectsOn(ref, { settings: context.services.settings.conductor });
  const why = 'The security report could not be delivered to its webhook.';
  const advice = `Check ${webhookVariable('security')}. Then apply ${name('security-agent')} again, and remove ${name('needs-human')}.`;
  const decision = decide(
    'Hold it',
    why,
    ...blockWithLabel('needs-human', `unsent ${run.marker}`, why, advice),
  );
  return withLedger(context, async (store) => (await applyDecisions(context, store, [decision]))[0]?.problem);
}

async function findPlannedJob(context: ConductorContext, key: string): Promise<Result<PassResult>> {
  if (!/^(issue-\w[\w-]*|pull-\d+)$/.test(key))
    return failure(
      'usage',
      `"${oneLine(key, 60)}" is not the key of a job.`,
      'Give one that `tflo sync --plan` printed, such as issue-42.',
    );
  const ledger = await readLedger(context);
  if (failed(ledger)) return ledger;
  const { ref, run } = ledger.items[key] ?? {};
  const at = new Date().toISOString();
  const view = { at, isDryRun: false, decisions: [], waiting: [], dispatches: [], pulls: [], problems: [] };
  return { view, starts: ref && run && !run.ending ? [{ ref, run }] : [] };
}

/** Runs passes that start no job, until one has nothing more to do, and adds their results to the view. */
async function runFollowUpPasses(context: ConductorContext, firstPass: PassView): Promise<PassView> {
  let view = firstPass;
  for (let count = 0; count < maxFollowUpPasses && !context.project.host.signal.aborted; count++) {
    const pass = await runPass(context, startNoJobs);
    if (failed(pass)) return { ...view, problems: [...view.problems, pass] };
    const { decisions, waiting, pulls } = pass.view;
    const newProblems = pass.view.problems.filter(
      ({ cause }) => !view.problems.some((each) => each.cause === cause),
    );
    const problems = [...view.problems, ...newProblems];
    view = { ...view, waiting, pulls, problems, decisions: [...view.decisions, ...decisions] };
    if (decisions.every(({ problem }) => problem)) break;
  }
  return view;
}
