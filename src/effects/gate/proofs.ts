// Helpers for the effects around the gate: which rules apply, storing a proof, and whether it is still valid.
import { scanHistory } from '../../gate/rules/secrets.ts';
import { classifyGateFailure, repeatedDisputes, withSandboxState } from '../../gate/verdict.ts';
import type { FailedCommand } from '../../model/escalation.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { blockingFindings, findingLines, type Finding, type Proof } from '../../model/proof.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { Settings } from '../../model/settings.ts';
import type { RunSpec } from '../../model/state.ts';
import { isDocumentType } from '../../model/ticket.ts';
import { clipMiddle } from '../../support/text.ts';
import { nextGateRunNumber } from '../../workflow/reducers/gate.ts';
import { isAncestor } from '../base/changes.ts';
import { blocked, type Obstacle, type EffectContext } from '../context.ts';
import { proofFile } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';

/** The facts about the run that decide which of the gate's rules apply. */
export function ruleSelectionFor({ services, state }: EffectContext) {
  const { work, facts, byHand } = state;
  return {
    type: work.type,
    isTestsOnly: work.isTestsOnly,
    document: byHand ? undefined : facts.document,
    skill: work.scratch && { folder: facts.skill ?? services.settings.skills.dir, scratch: work.scratch.dir },
  };
}

/** Stores the proof, and returns the gate's verdict as the effect's result. */
export async function recordProof(
  { services, state, artifacts }: EffectContext,
  found: Proof,
): Promise<EffectResult> {
  const proof = withSandboxState(found, services.processes);
  await artifacts.writeJson(proofFile(nextGateRunNumber(state)), proof);
  await artifacts.writeJson('proof.json', proof);
  const { commit } = proof;
  if (proof.pass) return { type: 'gate-passed', commit };
  return {
    type: 'gate-failed',
    commit,
    findings: findingLines(proof),
    protectedFiles: blockingFindings(proof).flatMap(({ rule, file }) => (rule === 'protected' && file) || []),
    disputes: repeatedDisputes(proof),
    failureKind: classifyGateFailure(proof, state.work.type),
    ran: firstFailedCommand(proof),
  };
}

function firstFailedCommand({ rules }: Proof): FailedCommand | undefined {
  const rule = rules.find(
    ({ status, runs }) => status === 'failed' && runs.some(({ exitCode }) => exitCode !== 0),
  );
  const run = rule?.runs.find(({ exitCode }) => exitCode !== 0);
  const output = rule?.findings.find(({ blocking }) => blocking)?.output ?? '';
  return run && { command: run.command, exitCode: run.exitCode, output: clipMiddle(output, 1500) };
}

/** Whether the branch and the worktree's files still match the commit that the gate proved. */
export async function isStillProven(context: EffectContext): Promise<Result<boolean>> {
  const { services, state } = context;
  const worktree = await heldWorktree(context);
  if (failed(worktree)) return worktree;
  const { commit } = state;
  if (commit === undefined || (await services.repository.branchHead(state.work.branch)) !== commit)
    return false;
  const snapshot = context.worktreeSnapshot ?? (await worktree.snapshot());
  const changed = failed(snapshot) ? snapshot : await services.repository.changedFiles(commit, snapshot.tree);
  return failed(changed) ? changed : changed.length === 0;
}

/**
 * Finds credentials in the commits that the remote does not have yet. The commits after `from` can be rewritten without
 * dropping a pushed one.
 */
export async function findUnpushedSecrets(
  { services: { repository, settings }, state: { work } }: EffectContext,
  commit: string,
): Promise<Result<{ from: string; findings: Finding[] }>> {
  // Reading the local ref first avoids a fetch for a branch that was never pushed.
  const pushedHead =
    work.rework?.start ??
    ((await repository.pushedHead(work.branch)) && (await repository.fetchBranch(work.branch)));
  if (failed(pushedHead)) return pushedHead;
  // Someone else may have pushed more since, which this commit lacks.
  const commonAncestor = pushedHead && (await repository.mergeBase(pushedHead, commit));
  // After a rebase, the common ancestor is older than the base, so the scan starts at the base.
  const from =
    commonAncestor && (await isAncestor(repository, work.baseCommit, commonAncestor))
      ? commonAncestor
      : work.baseCommit;
  const findings = await scanHistory({ base: work.baseCommit, commit, repository, settings }, from);
  if (failed(findings)) return findings;
  const blockingOnes = findings.filter(({ blocking }) => blocking);
  const mayHaveMergedBase = blockingOnes.length > 0 && commonAncestor && from !== commonAncestor;
  return {
    from: mayHaveMergedBase ? await findOldestCommitWith(repository, work.baseCommit, commit) : from,
    findings: blockingOnes,
  };
}

/** Follows the branch's own line back to where it merged `base` in, or to `base` itself if it was rebased. */
async function findOldestCommitWith(repository: Repository, base: string, commit: string): Promise<string> {
  const parent = await repository.resolve(`${commit}^`);
  return parent !== undefined && (await isAncestor(repository, base, parent))
    ? findOldestCommitWith(repository, base, parent)
    : commit;
}

/** Escalates if no test command is set. Documents, skills and comment jobs (`dispatch`) need none. */
export function checkTestCommandIsSet({ checks }: Settings, { kind, type }: RunSpec): Obstacle {
  return checks.test === undefined && kind !== 'skill' && kind !== 'dispatch' && !isDocumentType(type)
    ? blocked('no-test-command', 'No test command is set.')
    : undefined;
}
