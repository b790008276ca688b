// `sync`: one pass of the conductor, with whatever it starts.
import { webhookVariable } from '../model/channels.ts';
import type { PassView } from '../model/conductor-views.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import { caughtUpJournals } from '../runtime/before-command.ts';
import { readFeed } from '../store/channel-feed.ts';
import { diskFailure, exists } from '../support/files.ts';
import { oneLine } from '../support/text.ts';
import { carryOut } from './act.ts';
import { actsOn } from './decide/decision.ts';
import { runJob } from './jobs/run.ts';
import { readLedger, withBooks, type Stage } from './ledger-store.ts';
import { runPass, startingNothing, tryPass, type Start } from './run-pass.ts';
import { saveView } from './last-pass.ts';
import { dispatchView } from './views.ts';

export interface SyncOptions {
  dryRun?: boolean;
  /** Records the dispatches, for other processes to run. */
  plan?: boolean;
  /** The key of one that was recorded so. No pass comes before it. */
  run?: string;
}

/** A wrap-up can call for a little more, such as finishing a merged ticket and then deleting its branch. */
const maxWrapUps = 5;

export async function stageFor(project: Project): Promise<Result<Stage>> {
  const services = await adaptersFor(project).services();
  return failed(services) ? services : { project, services };
}

export function sync(project: Project, options: SyncOptions = {}): Promise<Result<PassView>> {
  return syncOrThrow(project, options).catch(diskFailure);
}

/** A dry run that every window gets to see, where the conductor is in use. */
export async function lookAtPulls(project: Project): Promise<Result<PassView>> {
  const view = await sync(project, { dryRun: true });
  if (failed(view) || !(await exists(project.layout.conductor))) return view;
  return (await saveView(project.layout, view).catch(diskFailure)) ?? view;
}

async function syncOrThrow(project: Project, { dryRun, plan, run }: SyncOptions): Promise<Result<PassView>> {
  const stage = await stageFor(project);
  if (failed(stage)) return stage;
  if (dryRun) return tryPass(stage);
  const journals = await caughtUpJournals(project, stage.services);
  if (failed(journals)) return journals;
  const first =
    run === undefined
      ? await runPass(stage, { unable: plan ? unableElsewhere(project) : {} })
      : await planned(stage, run);
  if (failed(first)) return first;
  const { view, starts } = first;
  if (plan || starts.length === 0) return view;

  if (starts.length > 1) project.host.onProgress({ kind: 'loop', id: '' });
  const ends = await Promise.all(starts.map((start) => runJob(stage, start)));
  const unheld = run === undefined ? undefined : await holdIfReportIsUnsent(stage, starts[0]);
  return wrapUp(stage, {
    ...view,
    dispatches: starts.map((start, index) => dispatchView(start, ends[index]?.result)),
    problems: [
      ...view.problems,
      ...ends.flatMap(({ problem }) => problem ?? []),
      ...(unheld ? [unheld] : []),
    ],
  });
}

function unableElsewhere({ host }: Project) {
  const variable = webhookVariable('security');
  const why = `Its report would be lost with the machine that runs it. Set ${variable}.`;
  return host.env[variable]?.trim() ? {} : { 'security-agent': why };
}

/** A security report that its webhook did not take ends with this machine, so nothing may go on as if it had been read. */
async function holdIfReportIsUnsent(stage: Stage, start: Start | undefined): Promise<Result> {
  if (start?.run.job !== 'security-agent') return undefined;
  const { ref, run } = start;
  const feed = await readFeed(stage.project.layout, 'security');
  if (!feed.some(({ key, unsent }) => key === run.marker && unsent)) return undefined;
  const { name, hold, decide } = actsOn(ref, { settings: stage.services.settings.conductor });
  const why = 'The security report could not be delivered to its webhook.';
  const advice = `Check ${webhookVariable('security')}. Then apply ${name('security-agent')} again, and remove ${name('needs-human')}.`;
  const decision = decide('Hold it', why, ...hold('needs-human', `unsent ${run.marker}`, why, advice));
  return withBooks(stage, async (books) => (await carryOut(stage, books, [decision]))[0]?.problem);
}

async function planned(stage: Stage, key: string): Promise<Result<{ view: PassView; starts: Start[] }>> {
  if (!/^(issue-\w[\w-]*|pull-\d+)$/.test(key))
    return failure(
      'usage',
      `"${oneLine(key, 60)}" is not the key of a dispatch.`,
      'Give one that `tflo sync --plan` printed, such as issue-42.',
    );
  const ledger = await readLedger(stage);
  if (failed(ledger)) return ledger;
  const { ref, run } = ledger.items[key] ?? {};
  const view = {
    at: new Date().toISOString(),
    isDryRun: false,
    decisions: [],
    waiting: [],
    dispatches: [],
    pulls: [],
    problems: [],
  };
  return { view, starts: ref && run && !run.ending ? [{ ref, run }] : [] };
}

async function wrapUp(stage: Stage, first: PassView): Promise<PassView> {
  let view = first;
  for (let count = 0; count < maxWrapUps && !stage.project.host.signal.aborted; count++) {
    const pass = await runPass(stage, startingNothing);
    if (failed(pass)) return { ...view, problems: [...view.problems, pass] };
    const { decisions, waiting, pulls, problems } = pass.view;
    const added = problems.filter(({ cause }) => !view.problems.some((each) => each.cause === cause));
    view = {
      ...view,
      waiting,
      pulls,
      decisions: [...view.decisions, ...decisions],
      problems: [...view.problems, ...added],
    };
    if (decisions.every(({ problem }) => problem)) break;
  }
  return view;
}
