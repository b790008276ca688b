// What the effects around the gate share: what a commit is held to, and whether its proof still stands.
import type { Candidate } from '../../gate/gate.ts';
import { scanHistory } from '../../gate/rules/secrets.ts';
import { setbackOf } from '../../gate/verdict.ts';
import type { FailedCommand } from '../../model/escalation.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { blockingFindings, findingLines, type Finding, type Proof } from '../../model/proof.ts';
import type { Settings } from '../../model/settings.ts';
import type { RunSpec } from '../../model/state.ts';
import { isDocumentType } from '../../model/ticket.ts';
import { clipMiddle } from '../../support/text.ts';
import { nextGateRun } from '../../workflow/reducers/gate.ts';
import { isAncestor } from '../base/changes.ts';
import type { EffectContext } from '../context.ts';
import { proofFile } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { recentLookAt } from '../worktree/snapshot-cache.ts';

/** What decides which rules a commit is held to. */
export function standardOf({
  services,
  state,
}: EffectContext): Pick<Candidate, 'type' | 'document' | 'skill' | 'isTestsOnly'> {
  const { work, facts, byHand } = state;
  return {
    type: work.type,
    isTestsOnly: work.isTestsOnly,
    document: byHand ? undefined : facts.document,
    skill: work.scratch && { folder: facts.skill ?? services.settings.skills.dir, scratch: work.scratch.dir },
  };
}

/** If someone has merged a newer base into the branch, what came with it is not the ticket's work. */
export async function baseOf(
  commit: string,
  { services: { repository }, state: { work } }: EffectContext,
): Promise<Result<string>> {
  // An agent can move any local ref, so only the remote's word counts. Without a remote, the base stays.
  const seen =
    repository.remote && (await repository.resolve(`refs/remotes/${repository.remote.name}/${work.base}`));
  if (
    seen === undefined ||
    seen === work.baseCommit ||
    (await repository.mergeBase(seen, commit)) === work.baseCommit
  )
    return work.baseCommit;
  const fresh = await repository.freshBase(work.base);
  if (failed(fresh)) return fresh;
  const fork = (await repository.mergeBase(fresh.commit, commit)) ?? work.baseCommit;
  return (await repository.mergeBase(fork, work.baseCommit)) === work.baseCommit ? fork : work.baseCommit;
}

export async function keepProof({ state, artifacts }: EffectContext, proof: Proof): Promise<EffectResult> {
  await artifacts.writeJson(proofFile(nextGateRun(state)), proof);
  await artifacts.writeJson('proof.json', proof);
  const { commit } = proof;
  if (proof.pass) return { type: 'gate-passed', commit };
  return {
    type: 'gate-failed',
    commit,
    findings: findingLines(proof),
    protectedFiles: blockingFindings(proof).flatMap(({ rule, file }) => (rule === 'protected' && file) || []),
    setback: setbackOf(proof, state.work.type),
    ran: failedRun(proof),
  };
}

function failedRun({ rules }: Proof): FailedCommand | undefined {
  const rule = rules.find(
    ({ status, runs }) => status === 'failed' && runs.some(({ exitCode }) => exitCode !== 0),
  );
  const run = rule?.runs.find(({ exitCode }) => exitCode !== 0);
  const output = rule?.findings.find(({ blocking }) => blocking)?.output ?? '';
  return run && { command: run.command, exitCode: run.exitCode, output: clipMiddle(output, 1500) };
}

/** Whether the branch and its files are still the commit that the gate saw. */
export async function isStillProven(context: EffectContext): Promise<Result<boolean>> {
  const { services, state } = context;
  const worktree = await heldWorktree(context);
  if (failed(worktree)) return worktree;
  const { commit } = state;
  if (commit === undefined || (await services.repository.branchHead(state.work.branch)) !== commit)
    return false;
  const now = await recentLookAt(context, worktree);
  const changed = failed(now) ? now : await services.repository.changedFiles(commit, now.tree);
  return failed(changed) ? changed : changed.length === 0;
}

export async function unpushedSecrets(
  { services: { repository, settings }, state: { work } }: EffectContext,
  commit: string,
): Promise<Result<{ from: string; findings: Finding[] }>> {
  // The local ref only saves asking the remote about a branch that was never pushed.
  const pushed =
    work.rework?.start ??
    ((await repository.pushedHead(work.branch)) && (await repository.fetchBranch(work.branch)));
  if (failed(pushed)) return pushed;
  // Someone else may have pushed more since, which this commit lacks.
  const shared = pushed && (await repository.mergeBase(pushed, commit));
  // After a rebase, all that the two share is older than the base.
  const from = shared && (await isAncestor(repository, work.baseCommit, shared)) ? shared : work.baseCommit;
  const findings = await scanHistory({ base: work.baseCommit, commit, repository, settings }, from);
  return failed(findings) ? findings : { from, findings: findings.filter(({ blocking }) => blocking) };
}

/** Documents and skills are proven in other ways, and a dispatch changes nothing. */
export function missingTestCommand({ checks }: Settings, { kind, type }: RunSpec): EffectResult | undefined {
  return checks.test === undefined && kind !== 'skill' && kind !== 'dispatch' && !isDocumentType(type)
    ? { type: 'blocked', reason: 'no-test-command', detail: 'No test command is set.' }
    : undefined;
}
