// The merge itself: the checks on the merged result, a last look at everything, and the squash.
import path from 'node:path';
import { removedFromBase } from '../../effects/base/changes.ts';
import { baselinesFolder } from '../../effects/checkpoints.ts';
import { gateEnvironmentFor } from '../../effects/gate/environment.ts';
import { updateNotice } from '../../effects/pull-request/outdated-proof.ts';
import { pullsOf } from '../../effects/ticket/subjects.ts';
import { runRules } from '../../gate/gate.ts';
import { refuseUnacceptedChanges } from '../../isolation/git-config-guard.ts';
import { guardGateEnvironment } from '../../effects/git-config-guard.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Pull, Pulls } from '../../model/ports/pulls.ts';
import { blockingFindings } from '../../model/proof.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { listFolder, removeAll, removeOldest } from '../../support/files.ts';
import { blocks, inline } from '../../support/markdown.ts';
import { clipMiddle, digest, oneLine } from '../../support/text.ts';
import { exclusively, journalReader, type Held } from '../access.ts';
import { itemOf, type Ending, type Ledger, type Ref } from '../decide/ledger.ts';
import { standingOf } from '../decide/pull-request-status.ts';
import { whyNotMerge } from '../decide/queue.ts';
import { withBooks, type Stage } from '../ledger-store.ts';
import { fetchHead, fetchTip } from '../read/change.ts';
import { publishedAs, pullReader } from '../read/pulls.ts';
import { beginReading } from '../read/snapshot.ts';
import { conflictText } from '../rounds/rework.ts';

const maxTrialsKept = 20;

const dropped = (why: string): Ending => ({ kind: 'dropped', why });
const merged: Ending = { kind: 'merged', why: 'It is merged.' };

export function runMerge(stage: Stage, ref: Ref): Promise<Result<Ending>> {
  const { project, services } = stage;
  return exclusively(project, services, 'merge', async (held) => {
    const pulls = await pullsOf(services);
    if (failed(pulls)) return pulls;
    const pull = await pulls.get(Number(ref.key));
    if (failed(pull)) return pull;
    if (pull.state === 'merged') return merged;
    if (pull.state === 'closed' || pull.isFork) return dropped('It was closed.');
    const base =
      (await fetchHead(services.repository, pull)) ?? (await fetchTip(services.repository, pull.base));
    if (failed(base)) return base;
    return (
      (await deadEnd(stage, pulls, pull)) ??
      (await oldHistory(stage, pull, base)) ??
      // A trial runs no hook, but its checkout would run a planted filter.
      (await refuseUnacceptedChanges(services, (name) => name.startsWith('config '))) ??
      (await tryMerged(stage, pull, base, held)) ??
      withBooks(stage, async ({ ledger }) => {
        const doubt = await lastLook(stage, ledger, pulls, ref, pull);
        const tip = doubt ?? (await fetchTip(services.repository, pull.base));
        if (typeof tip !== 'string') return tip;
        if (tip !== base) return dropped(`${pull.base} moved during the checks, so they must run again.`);
        return (await held.confirm()) ?? squash(pulls, pull);
      })
    );
  });
}

/** A trial's watch on git's config is kept for the next one, until it finds nothing or a person is told. */
export async function afterMergeRecorded({ project }: Stage, ref: Ref, { hold }: Ending): Promise<undefined> {
  if (hold === 'needs-human') await removeAll(path.join(trialFolder(project, ref.key), baselinesFolder));
}

async function holdsWatch(folder: string): Promise<boolean> {
  return (await listFolder(path.join(folder, baselinesFolder))).length > 0;
}

function trialFolder({ layout }: Stage['project'], pull: number | string): string {
  return path.join(layout.merges, String(pull));
}

/** The upper half of a person's stack would be squashed into a branch that goes nowhere any more. */
async function deadEnd(
  { services }: Stage,
  pulls: Pulls,
  { base }: Pull,
): Promise<Result<Ending | undefined>> {
  const trunk = await services.repository.freshBase(services.settings.base);
  const ended = failed(trunk) ? trunk : trunk.branch === base ? undefined : await pulls.endedFor(base);
  if (failed(ended) || ended === undefined) return ended;
  const why = `Its base, ${base}, is the branch of pull request ${ended}, which is no longer open. Rebase it, and change its base.`;
  return { kind: 'declined', hold: 'needs-restack', why };
}

/** A squash would put back whatever a force-push has removed from the base since the ticket began. */
async function oldHistory(
  { project, services }: Stage,
  pull: Pull,
  tip: string,
): Promise<Result<Ending | undefined>> {
  const read = await journalReader(project, services);
  const published = failed(read) ? read : await publishedAs(read, pull);
  if (!published || failed(published)) return published;
  const { id, base, baseCommit } = published.state.work;
  if (base !== pull.base) return undefined;
  const removed = await removedFromBase(services.repository, {
    branch: base,
    base: baseCommit,
    commit: pull.head,
    tip,
  });
  if (removed === undefined || failed(removed)) return removed;
  const why = `It has commits that a force-push removed from ${base}. Run \`tflo rework ${id}\`, which rebases it, and then remove this label.`;
  return { kind: 'declined', hold: 'needs-restack', why };
}

/** Gives nothing if the checks pass on the head merged into the base as it is now. */
async function tryMerged(
  { project, services }: Stage,
  pull: Pull,
  base: string,
  held: Held,
): Promise<Result<Ending | undefined>> {
  const { host, layout, folder } = project;
  // The same each time, so that what a killed trial left is cleared by the next.
  const holder = `merge${digest(folder)}`;
  const scope = { marker: holder, signal: AbortSignal.any([host.signal, held.signal]) };
  await services.processes.sweep(holder);
  const result = await services.worktrees.combine({
    kind: 'merge',
    commit: base,
    onto: pull.head,
    message: 'A trial merge',
    holder,
    scope,
    isTrial: true,
  });
  if (failed(result)) return result;
  if ('conflicts' in result)
    return { kind: 'declined', hold: 'needs-restack', why: conflictText(pull.base, result.conflicts) };

  const logs = trialFolder(project, pull.number);
  for (const name of await listFolder(logs))
    if (name !== baselinesFolder) await removeAll(path.join(logs, name));
  const plain = gateEnvironmentFor(services, {
    ...{ holder, scope },
    logFile: (name) => path.join(logs, `${name}.log`),
    onActivity: (text) =>
      host.onProgress({
        kind: 'activity',
        id: '',
        text: `Pull request #${pull.number}, merged: ${oneLine(text)}`,
      }),
  });
  const keeping = { artifacts: artifactsIn(logs), effectId: 'merge' };
  const { environment, trustChange } = guardGateEnvironment(services, plain, base, keeping);
  const proof = await runRules(environment, {
    base,
    commit: result.commit,
    type: 'code',
    isMerge: true,
    exceptions: { person: [], developer: [] },
  });
  const problem = await services.worktrees.release('gate', holder);
  const changed = await trustChange();
  if (changed !== undefined) return failed(changed) ? changed : tampered(changed);
  await removeOldest(layout.merges, maxTrialsKept, holdsWatch);
  if (failed(proof)) return proof;
  if (problem ?? proof.pass) return problem;
  const findings = blockingFindings(proof);
  const said = oneLine(findings.map(({ message }) => message).join(' '), 1000);
  return {
    kind: 'declined',
    hold: 'needs-human',
    why: `The checks fail once it is merged with ${pull.base} as it is now, so it was not merged. ${said}`,
    output: clipMiddle(blocks(...findings.flatMap(({ message, output }) => [message, output])), 8000),
  };
}

/** It has no `output`, since that would invite a rework, and no agent can mend this. */
function tampered(changed: string): Ending {
  return {
    kind: 'declined',
    hold: 'needs-human',
    why: `Git's hooks or config changed in the conductor's clone while the checks ran, so it was not merged. ${oneLine(changed, 1000)} Run \`tflo trust\` in that clone to undo or accept the change, and find what did it.`,
  };
}

/** The checks took time, in which anything may have changed. */
async function lastLook(
  stage: Stage,
  ledger: Ledger,
  pulls: Pulls,
  ref: Ref,
  tried: Pull,
): Promise<Result<Ending | undefined>> {
  const [begun, open] = await Promise.all([beginReading(stage, ledger), pulls.list()]);
  if (failed(begun)) return begun;
  if (failed(open)) return open;
  const now = await pulls.get(tried.number);
  if (failed(now)) return now;
  if (now.head !== tried.head || now.base !== tried.base) return dropped('It changed during the checks.');
  const pull = await pullReader(begun.reading, pulls)(now);
  if (begun.problems[0]) return begun.problems[0];
  const around = { ...begun.scene, forge: { repo: '', pulls: open } };
  const standing = standingOf(itemOf(ledger, ref), pull, around, ledger.forgotAt);
  const obstacle = standing ? whyNotMerge(standing, around) : { why: 'It is no longer in the queue.' };
  return obstacle && dropped(obstacle.why);
}

async function squash(pulls: Pulls, pull: Pull): Promise<Result<Ending>> {
  // The description may become the commit's message, and no pass corrects it after the merge.
  const unsaid = await updateNotice(pulls, pull.number);
  if (unsaid) return unsaid;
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
        (await updateNotice(pulls, pull.number)) ??
        dropped(why)
      );
    }
    case 'blocked':
      return dropped(result.why);
    case 'moved':
      return dropped('It was pushed to at the last moment.');
    case 'refused':
      return {
        kind: 'declined',
        hold: 'needs-human',
        why: `GitHub refused the merge: ${oneLine(result.reason, 500)}`,
      };
  }
}
