// The merge job. It runs the checks on a trial merge with the base, checks the approvals again, and squashes.
import path from 'node:path';
import { findCommitRemovedFromBase } from '../../effects/base/changes.ts';
import { baselinesFolder, checkpointsFor } from '../../effects/checkpoints.ts';
import { gateEnvironmentFor } from '../../effects/gate/environment.ts';
import { guardGateEnvironment } from '../../effects/git-config-guard.ts';
import { updateOutdatedProofWarning } from '../../effects/pull-request/outdated-proof.ts';
import { requirePulls } from '../../effects/ticket/subjects.ts';
import { runRules } from '../../gate/gate.ts';
import { refuseUnacceptedChanges } from '../../isolation/git-config-guard.ts';
import { describeDenials, describeRemedy, deniedRunOf, type DeniedRun } from '../../model/denials.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Pull, Pulls } from '../../model/ports/pulls.ts';
import type { NamedClaim } from '../../model/ports/store.ts';
import { blockingFindings } from '../../model/proof.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { listFolder, removeAll, removeOldest } from '../../support/files.ts';
import { blocks, inline } from '../../support/markdown.ts';
import { clipMiddle, digest, oneLine } from '../../support/text.ts';
import { exclusively } from '../access.ts';
import { recordOf, type JobEnding, type Ledger, type SubjectRef } from '../decide/ledger.ts';
import { getPullStatus } from '../decide/pull-request-status.ts';
import { conflictText } from '../decide/pulls.ts';
import { whyNotMerge } from '../decide/queue.ts';
import { withLedger, type ConductorContext } from '../ledger-store.ts';
import { fetchHead, fetchTip } from '../read/change.ts';
import { resolvesConflictsOf } from '../read/conflicts.ts';
import { readOpeningRun, pullReader } from '../read/pulls.ts';
import { beginReading } from '../read/snapshot.ts';

const maxTrialsKept = 20;

/** The merge did not happen this time, and a later pass may try again. */
const dropped = (why: string): JobEnding => ({ kind: 'dropped', why });
const declined = (hold: JobEnding['hold'], why: string): JobEnding => ({ kind: 'declined', hold, why });
const merged: JobEnding = { kind: 'merged', why: 'It is merged.' };

export function runMerge(context: ConductorContext, ref: SubjectRef): Promise<Result<JobEnding>> {
  const { project, services } = context;
  return exclusively(project, services, 'merge', async (mergeClaim) => {
    const pulls = await requirePulls(services);
    if (failed(pulls)) return pulls;
    const pull = await pulls.get(Number(ref.key));
    if (failed(pull)) return pull;
    if (pull.state === 'merged') return merged;
    if (pull.state === 'closed' || pull.isFork) return dropped('It was closed.');
    const baseTip =
      (await fetchHead(services.repository, pull)) ?? (await fetchTip(services.repository, pull.base));
    if (failed(baseTip)) return baseTip;
    return (
      (await refuseEndedBase(context, pulls, pull)) ??
      (await refuseRemovedCommits(context, pull, baseTip)) ??
      // A trial merge runs no hook, but its checkout would run a filter that someone planted in git's config.
      (await refuseUnacceptedChanges(services, (name) => name.startsWith('config '))) ??
      (await checkTrialMerge(context, pull, baseTip, mergeClaim)) ??
      withLedger(context, async ({ ledger }) => {
        const refusal = await recheckApproval(context, ledger, pulls, ref, pull);
        const tip = refusal ?? (await fetchTip(services.repository, pull.base));
        if (typeof tip !== 'string') return tip;
        if (tip !== baseTip) return dropped(`${pull.base} moved during the checks, so they must run again.`);
        return (await mergeClaim.confirm()) ?? squash(pulls, pull);
      })
    );
  });
}

/** A baseline is git's config from before the checks. It stays until it is found unchanged or reported. */
export async function afterMergeRecorded(
  { project }: ConductorContext,
  ref: SubjectRef,
  { hold }: JobEnding,
) {
  if (hold === 'needs-human') await removeAll(path.join(project.layout.merges, ref.key, baselinesFolder));
  return undefined;
}

async function hasConfigBaseline(folder: string): Promise<boolean> {
  return (await listFolder(path.join(folder, baselinesFolder))).length > 0;
}

/** Refuses to merge into the branch of a pull request that has ended, since the change would reach nothing. */
async function refuseEndedBase(
  { services }: ConductorContext,
  pulls: Pulls,
  { base }: Pull,
): Promise<Result<JobEnding | undefined>> {
  const trunk = await services.repository.freshBase(services.settings.base);
  const ended = failed(trunk) ? trunk : trunk.branch === base ? undefined : await pulls.findEndedPull(base);
  if (failed(ended) || ended === undefined) return ended;
  const why = `Its base, ${base}, is the branch of pull request ${ended}, which is no longer open. Rebase it, and change its base.`;
  return declined('needs-restack', why);
}

/** Refuses a squash that would restore commits which a force-push has removed from the base. */
async function refuseRemovedCommits(
  context: ConductorContext,
  pull: Pull,
  tip: string,
): Promise<Result<JobEnding | undefined>> {
  const published = await readOpeningRun(context, pull);
  if (!published || failed(published)) return published;
  const { id, base, baseCommit } = published.state.work;
  if (base !== pull.base) return undefined;
  const range = { branch: base, base: baseCommit, commit: pull.head, tip };
  const removedCommit = await findCommitRemovedFromBase(context.services.repository, range);
  if (removedCommit === undefined || failed(removedCommit)) return removedCommit;
  const why = `It has commits that a force-push removed from ${base}. Run \`tflo rework ${id}\`, which rebases it, and then remove this label.`;
  return declined('needs-restack', why);
}

/** Runs the checks on the head merged into the current base. Returns undefined if they pass. */
async function checkTrialMerge(
  { project, services }: ConductorContext,
  pull: Pull,
  base: string,
  mergeClaim: NamedClaim,
): Promise<Result<JobEnding | undefined>> {
  const { host, layout, folder } = project;
  // The name is the same for every trial, so that the next one cleans up after one that was killed.
  const worktreeHolder = `merge${digest(folder)}`;
  const scope = { processTag: worktreeHolder, signal: AbortSignal.any([host.signal, mergeClaim.signal]) };
  const sandbox = await services.processes.checkSandbox();
  if (failed(sandbox)) return sandbox;
  await services.processes.sweep(worktreeHolder);
  const result = await services.worktrees.combine({
    kind: 'merge',
    commit: base,
    onto: pull.head,
    message: 'A trial merge',
    holder: worktreeHolder,
    scope,
    isTrial: true,
  });
  if (failed(result)) return result;
  if ('conflicts' in result) return endWithConflict({ project, services }, pull, result.conflicts);

  const logFolder = path.join(layout.merges, String(pull.number));
  for (const name of await listFolder(logFolder))
    if (name !== baselinesFolder) await removeAll(path.join(logFolder, name));
  const prefix = `Pull request #${pull.number}, merged`;
  const unguarded = gateEnvironmentFor(services, {
    ...{ holder: worktreeHolder, scope },
    logFile: (name) => path.join(logFolder, `${name}.log`),
    onActivity: (text) => host.onProgress({ kind: 'activity', id: '', text: `${prefix}: ${oneLine(text)}` }),
  });
  const checkpoints = checkpointsFor({ artifacts: artifactsIn(logFolder), effectId: 'merge' });
  const { environment, findConfigChange } = guardGateEnvironment(services, unguarded, base, checkpoints);
  const change = { base, commit: result.commit, type: 'code', isMerge: true } as const;
  const proof = await runRules(environment, { ...change, exceptions: { person: [], developer: [] } });
  const problem = await services.worktrees.release('gate', worktreeHolder);
  const configChange = await findConfigChange();
  if (configChange !== undefined) return failed(configChange) ? configChange : gitConfigChanged(configChange);
  await removeOldest(layout.merges, maxTrialsKept, hasConfigBaseline);
  const denied = deniedRunOf(proof);
  // The ending has no `output`, because a rework cannot open the sandbox.
  if (denied) return declined('needs-human', describeDeniedTrial(denied));
  if (failed(proof)) return proof;
  if (problem ?? proof.pass) return problem;
  const findings = blockingFindings(proof);
  const messages = oneLine(findings.map(({ message }) => message).join(' '), 1000);
  const why = `The checks fail once it is merged with ${pull.base} as it is now, so it was not merged. ${messages}`;
  const output = clipMiddle(blocks(...findings.flatMap(({ message, output }) => [message, output])), 8000);
  return { ...declined('needs-human', why), output };
}

/** The base has moved since the pass. The next pass has the conflict resolved, if that is tflo's to do. */
async function endWithConflict(
  context: ConductorContext,
  pull: Pull,
  files: string[],
): Promise<Result<JobEnding>> {
  const published = await readOpeningRun(context, pull);
  if (failed(published)) return published;
  const why = conflictText(pull.base, files);
  return resolvesConflictsOf(context.services.settings, published)
    ? dropped(why)
    : declined(
        'needs-restack',
        `${why} An agent resolves conflicts only in proven pull requests that tflo opened.`,
      );
}

function describeDeniedTrial(run: DeniedRun): string {
  const cause = `The conductor's sandbox kept the checks from working, so it was not merged. The change is not at fault.`;
  return oneLine(`${cause} ${describeDenials(run)} ${describeRemedy(run)}`, 2000);
}

/** The ending has no `output`, which would invite a rework, because an agent cannot fix this. */
function gitConfigChanged(configChange: string): JobEnding {
  return declined(
    'needs-human',
    `Git's hooks or config changed in the conductor's clone while the checks ran, so it was not merged. ${oneLine(configChange, 1000)} Run \`tflo trust\` in that clone to undo or accept the change, and find what did it.`,
  );
}

/** Reads the pull request again, since its approvals, labels or head may have changed during the checks. */
async function recheckApproval(
  context: ConductorContext,
  ledger: Ledger,
  pulls: Pulls,
  ref: SubjectRef,
  checked: Pull,
): Promise<Result<JobEnding | undefined>> {
  const [begun, openPulls] = await Promise.all([beginReading(context, ledger), pulls.list()]);
  if (failed(begun)) return begun;
  if (failed(openPulls)) return openPulls;
  const now = await pulls.get(checked.number);
  if (failed(now)) return now;
  if (now.head !== checked.head || now.base !== checked.base) return dropped('It changed during the checks.');
  const pull = await pullReader(begun.reading, pulls)(now);
  if (begun.problems[0]) return begun.problems[0];
  const queueContext = { ...begun.snapshot, forge: { repo: '', pulls: openPulls } };
  const status = getPullStatus(recordOf(ledger, ref), pull, queueContext, ledger.forgotAt);
  const obstacle = status ? whyNotMerge(status, queueContext) : { why: 'It is no longer in the queue.' };
  return obstacle && dropped(obstacle.why);
}

async function squash(pulls: Pulls, pull: Pull): Promise<Result<JobEnding>> {
  // The description may become the commit's message, and no pass corrects it after the merge.
  const noticeFailure = await updateOutdatedProofWarning(pulls, pull.number);
  if (noticeFailure) return noticeFailure;
  faultPoint('before-effect:merge');
  const result = await pulls.merge(pull);
  faultPoint('after-effect:merge');
  if (failed(result)) return result;
  switch (result.kind) {
    case 'merged':
      return merged;
    case 'queued':
      return { kind: 'queued', why: "It is handed to GitHub's merge queue." };
    case 'updated': {
      const why = `${pull.base} requires it to be up to date, so tflo had that merged into it. It waits for the new commit's checks.`;
      return (
        (await pulls.comment(pull.number, 'updated', `**tflo:** ${inline(why)}`)) ??
        (await updateOutdatedProofWarning(pulls, pull.number)) ??
        dropped(why)
      );
    }
    case 'blocked':
      return dropped(result.why);
    case 'moved':
      return dropped('It was pushed to at the last moment.');
    case 'refused':
      return declined('needs-human', `GitHub refused the merge: ${oneLine(result.reason, 500)}`);
  }
}
