// Runs the checks on the base during a ticket's first step, so that a broken setup is found before any code
// is written. The checks belong to that step's effect, so they stop and restart with it.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { State } from '../../model/state.ts';
import { stepsOf, type RunStep } from '../../model/steps.ts';
import { isDocumentType } from '../../model/ticket.ts';
import { withLock } from '../../support/lock.ts';
import { clipMiddle } from '../../support/text.ts';
import { blocked, type Obstacle, type EffectContext, type EffectOutcome } from '../context.ts';
import { gateEnvironmentFor } from '../gate/environment.ts';
import { guardGateEnvironment } from '../git-config-guard.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { expectChanges, recordExpectedWorktree } from '../worktree/unexpected-changes.ts';
import { findBaseOf } from './changes.ts';

const outcomeFile = 'steps/base-check.json';

/** The agent starts this much earlier, because preparing the gate's worktree would otherwise slow its start. */
const headStartMs = 1000;

const outcomeSchema = z.object({
  /** The id of the claim for which the checks ran. */
  marker: z.string(),
  fault: z
    .object({ message: z.string(), command: z.string(), exitCode: z.number().optional(), output: z.string() })
    .optional(),
  /** `totalStepRuns` when the person was asked. The answer `retry` raises it, which triggers a new check. */
  askedAt: z.number().optional(),
});
type BaseCheckOutcome = z.infer<typeof outcomeSchema>;

const totalStepRuns = ({ steps }: State) => Object.values(steps).reduce((sum, { run }) => sum + run, 0);

type BaseCheckResult = Result<BaseCheckOutcome | EffectResult>;
type DoStep = (context: EffectContext) => Promise<EffectOutcome>;

/** Runs a step. The base is checked during the first step, or before it if that step edits files. */
export async function withBaseCheck(
  context: EffectContext,
  step: RunStep,
  doStep: DoStep,
): Promise<EffectOutcome> {
  const { services, state, artifacts } = context;
  if (!needsBaseCheck(state, step) || !(await services.agent(step.role))) return doStep(context);
  const stored = await readOutcome(context);
  const isFirst = !stored && !Object.values(state.steps).some(({ status }) => status === 'done');
  if (isFirst && !step.writes) return runAlongsideCheck(context, doStep);

  const baseFollowed = stored && isOutdated(stored, state) ? await followFixedBase(context) : undefined;
  if (baseFollowed) return baseFollowed;
  const outcome = stored && !isOutdated(stored, state) ? stored : await checkOnce(context);
  if (failed(outcome) || 'type' in outcome) return outcome;
  // A worktree snapshot from before the checks ran is too old to pass on.
  if (!outcome.fault)
    return doStep(outcome === stored ? context : { ...context, worktreeSnapshot: undefined });
  await artifacts.writeJson(outcomeFile, { ...outcome, askedAt: totalStepRuns(state) });
  const { message, ...ran } = outcome.fault;
  return blocked('base-broken', message, { ran });
}

/** The check is needed only until there is code. After that, the gate tells whether the base is at fault. */
function needsBaseCheck(state: State, step: RunStep): boolean {
  const { work, steps, gateRuns, isBaseAccepted } = state;
  const hasCode =
    gateRuns.length > 0 ||
    (work.rework ?? work.adopted) !== undefined ||
    stepsOf(state).some(({ id, writes }) => writes && ['running', 'done'].includes(steps[id]?.status ?? ''));
  const runsChecks = work.kind !== 'skill' && work.kind !== 'dispatch';
  return runsChecks && !hasCode && !isBaseAccepted && step.role !== undefined && !step.judges;
}

function isOutdated({ fault, askedAt }: BaseCheckOutcome, state: State): boolean {
  return fault !== undefined && askedAt !== undefined && askedAt !== totalStepRuns(state);
}

async function readOutcome({ artifacts, state }: EffectContext): Promise<BaseCheckOutcome | undefined> {
  const outcome = outcomeSchema.safeParse(await artifacts.readJson(outcomeFile)).data;
  return outcome?.marker === state.work.marker ? outcome : undefined;
}

/** The step's result is returned whatever the check finds. The next step reads the outcome, or checks again. */
async function runAlongsideCheck(context: EffectContext, doStep: DoStep): Promise<EffectOutcome> {
  const stopping = new AbortController();
  const scope = { ...context.scope, signal: AbortSignal.any([context.scope.signal, stopping.signal]) };
  let isStepOver = false;
  const onActivity = (text: string) => void (isStepOver && context.onActivity(text));
  const stepResult = doStep(context);
  // A question or a failure should not have to wait for a slow test suite.
  const onStepOver = (result: EffectOutcome) => {
    isStepOver = true;
    if (failed(result) || result.type !== 'step-done') stopping.abort();
  };
  stepResult.then(onStepOver, () => stopping.abort());
  // Wait for both, so that neither outlives the effect even if the other throws.
  const headStart = Promise.race([stepResult, sleep(headStartMs, undefined, { ref: false })]);
  await Promise.allSettled([stepResult, headStart.then(() => checkOnce({ ...context, scope, onActivity }))]);
  // The checks may have taken much longer than the step, so its snapshot is not passed on.
  const result = await stepResult;
  return failed(result) ? result : { ...result, worktreeSnapshot: undefined };
}

/** Parallel steps take a lock here, so only the first runs the checks and the others read its outcome. */
function checkOnce(context: EffectContext): Promise<BaseCheckResult> {
  const { state, artifacts, scope } = context;
  const readOrCheck = async (): Promise<BaseCheckResult> => {
    const stored = await readOutcome(context);
    if (stored && !isOutdated(stored, state)) return stored;
    const outcome = await runChecks(context, stored !== undefined);
    if (!failed(outcome) && !('type' in outcome)) await artifacts.writeJson(outcomeFile, outcome);
    return outcome;
  };
  return withLock(artifacts.pathOf('steps/base-turn'), readOrCheck, {
    timeoutMs: Infinity,
    signal: scope.signal,
  });
}

async function runChecks(context: EffectContext, mayHaveMergedBase: boolean): Promise<BaseCheckResult> {
  const { services, state, artifacts, scope, onActivity } = context;
  const { marker, branch, baseCommit, type } = state.work;
  const head = mayHaveMergedBase ? await services.repository.branchHead(branch) : undefined;
  const base = head === undefined ? baseCommit : await findBaseOf(context, head);
  if (failed(base)) return base;
  const { checkBase } = await import('../../gate/check-base.ts');
  const logFile = (name: string) => artifacts.pathOf(`gate/base/${name}.log`);
  // The guard on git's config uses the claim's id, so a change that it finds also stops the next effect.
  const claimScope = { ...scope, processTag: marker };
  const unguarded = gateEnvironmentFor(services, { holder: marker, scope: claimScope, logFile, onActivity });
  const { environment, findConfigChange } = guardGateEnvironment(services, unguarded, base);
  const fault = await checkBase(environment, base, { isForCode: !isDocumentType(type) });
  const problem = await services.worktrees.release('gate', marker);
  const detail = await findConfigChange();
  if (detail !== undefined) return failed(detail) ? detail : blocked('trust-changed', detail);
  if (failed(fault)) return fault;
  return problem ?? { marker, fault: fault && { ...fault, output: clipMiddle(fault.output ?? '', 1500) } };
}

/** The user may have fixed the checks with a commit on the base. A run with no work yet restarts from there. */
async function followFixedBase(context: EffectContext): Promise<Obstacle> {
  const { services, state } = context;
  const { base, baseCommit } = state.work;
  const [remoteBase, worktree] = await Promise.all([
    services.repository.freshBase(base),
    heldWorktree(context),
  ]);
  if (failed(remoteBase)) return remoteBase;
  if (failed(worktree)) return worktree;
  const tip = remoteBase.commit;
  if (tip === baseCommit) return undefined;
  const [snapshot, isClean] = [await worktree.snapshot(), await worktree.isClean()];
  if (failed(snapshot)) return snapshot;
  if (isClean !== true || ![baseCommit, tip].includes(snapshot.head)) return undefined;
  await expectChanges(context);
  const problem =
    (await worktree.restore({ head: tip, tree: tip })) ?? (await recordExpectedWorktree(context));
  return problem ?? { type: 'base-followed', by: 'merge', baseCommit: tip };
}
