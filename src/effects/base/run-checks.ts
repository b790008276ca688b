// Runs the checks on the base while a ticket's first step runs, so that a broken set-up is found before any
// code is written. The run belongs to that step's effect, and so stops and starts again with it.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { guardGateEnvironment } from '../git-config-guard.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { State } from '../../model/state.ts';
import { stepsOf, type LiveStep } from '../../model/steps.ts';
import { isDocumentType } from '../../model/ticket.ts';
import { withLock } from '../../support/lock.ts';
import { clipMiddle } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { gateEnvironmentFor } from '../gate/environment.ts';
import { baseOf } from '../gate/proofs.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { expectChanges, noteWorktree } from '../worktree/unexpected-changes.ts';

const file = 'steps/base-check.json';

/** Preparing the gate's worktree would otherwise hold up the agent's start. */
const headStartMs = 1000;

const outcomeSchema = z.object({
  marker: z.string(),
  fault: z
    .object({ message: z.string(), command: z.string(), exitCode: z.number().optional(), output: z.string() })
    .optional(),
  /** `runsOf` the state when the question was asked. The answer `retry` begins a new run of the step. */
  askedAt: z.number().optional(),
});
type Outcome = z.infer<typeof outcomeSchema>;

const runsOf = ({ steps }: State) => Object.values(steps).reduce((sum, { run }) => sum + run, 0);

export async function withBaseCheck(
  context: EffectContext,
  step: LiveStep,
  doStep: () => Promise<Result<EffectResult>>,
): Promise<Result<EffectResult>> {
  const { services, state, artifacts } = context;
  if (!isDue(state, step) || !(await services.agent(step.role))) return doStep();
  const known = await readOutcome(context);
  const isFirst = !known && !Object.values(state.steps).some(({ status }) => status === 'done');
  if (isFirst && !step.writes) return alongside(context, doStep);

  const moved = known && isOutdated(known, state) ? await followFixedBase(context) : undefined;
  if (moved) return moved;
  const outcome = known && !isOutdated(known, state) ? known : await check(context);
  if (failed(outcome) || 'type' in outcome) return outcome;
  if (!outcome.fault) return doStep();
  await artifacts.writeJson(file, { ...outcome, askedAt: runsOf(state) });
  const { message, ...ran } = outcome.fault;
  return { type: 'blocked', reason: 'base-broken', detail: message, ran };
}

/** Once there is code, the gate tells whether the base or the change is at fault. */
function isDue(state: State, step: LiveStep): boolean {
  const { work, steps, gateRuns, isBaseAccepted } = state;
  const hasCode =
    gateRuns.length > 0 ||
    (work.rework ?? work.adopted) !== undefined ||
    stepsOf(state).some(({ id, writes }) => writes && ['running', 'done'].includes(steps[id]?.status ?? ''));
  const runsChecks = work.kind !== 'skill' && work.kind !== 'dispatch';
  return runsChecks && !hasCode && !isBaseAccepted && step.role !== undefined && !step.judges;
}

function isOutdated({ fault, askedAt }: Outcome, state: State): boolean {
  return fault !== undefined && askedAt !== undefined && askedAt !== runsOf(state);
}

async function readOutcome({ artifacts, state }: EffectContext): Promise<Outcome | undefined> {
  const outcome = outcomeSchema.safeParse(await artifacts.readJson(file)).data;
  return outcome?.marker === state.work.marker ? outcome : undefined;
}

/** The step's result stands either way. The next step reads the outcome, or checks again if there is none. */
async function alongside(
  context: EffectContext,
  doStep: () => Promise<Result<EffectResult>>,
): Promise<Result<EffectResult>> {
  const stopping = new AbortController();
  const scope = { ...context.scope, signal: AbortSignal.any([context.scope.signal, stopping.signal]) };
  let isStepOver = false;
  const onActivity = (text: string) => void (isStepOver && context.onActivity(text));
  const stepping = doStep().then(
    (report) => {
      isStepOver = true;
      // Whatever else the step has to say should not wait for a slow suite.
      if (failed(report) || report.type !== 'step-done') stopping.abort();
      return report;
    },
    (error: unknown) => {
      stopping.abort();
      throw error;
    },
  );
  // Neither may outlive the effect, even if the other throws.
  const headStart = Promise.race([stepping, sleep(headStartMs, undefined, { ref: false })]);
  await Promise.allSettled([stepping, headStart.then(() => check({ ...context, scope, onActivity }))]);
  return stepping;
}

/** Steps that run side by side take turns here, and the later ones find the outcome. */
function check(context: EffectContext): Promise<Result<Outcome | EffectResult>> {
  const { state, artifacts, scope } = context;
  const once = async (): Promise<Result<Outcome | EffectResult>> => {
    const known = await readOutcome(context);
    if (known && !isOutdated(known, state)) return known;
    const outcome = await runChecks(context, known !== undefined);
    if (!failed(outcome) && !('type' in outcome)) await artifacts.writeJson(file, outcome);
    return outcome;
  };
  return withLock(artifacts.pathOf('steps/base-turn'), once, { timeoutMs: Infinity, signal: scope.signal });
}

async function runChecks(
  context: EffectContext,
  mayBeMerged: boolean,
): Promise<Result<Outcome | EffectResult>> {
  const { services, state, artifacts, scope, onActivity } = context;
  const { marker, branch, baseCommit, type } = state.work;
  const head = mayBeMerged ? await services.repository.branchHead(branch) : undefined;
  const base = head === undefined ? baseCommit : await baseOf(head, context);
  if (failed(base)) return base;
  const { checkBase } = await import('../../gate/check-base.ts');
  const logFile = (name: string) => artifacts.pathOf(`gate/base/${name}.log`);
  // The watch is the ticket's. If it finds a change it stays open, so the next effect asks about that too.
  const plain = gateEnvironmentFor(services, {
    holder: marker,
    scope: { ...scope, marker },
    logFile,
    onActivity,
  });
  const { environment, trustChange } = guardGateEnvironment(services, plain, base);
  const fault = await checkBase(environment, base, { isForCode: !isDocumentType(type) });
  const problem = await services.worktrees.release('gate', marker);
  const detail = await trustChange();
  if (detail !== undefined)
    return failed(detail) ? detail : { type: 'blocked', reason: 'trust-changed', detail };
  if (failed(fault)) return fault;
  return problem ?? { marker, fault: fault && { ...fault, output: clipMiddle(fault.output ?? '', 1500) } };
}

/** The fix may be a commit on the base. A ticket that has no work yet simply starts from there. */
async function followFixedBase(context: EffectContext): Promise<Result<EffectResult | undefined>> {
  const { services, state } = context;
  const { base, baseCommit } = state.work;
  const [fresh, worktree] = await Promise.all([services.repository.freshBase(base), heldWorktree(context)]);
  if (failed(fresh)) return fresh;
  if (failed(worktree)) return worktree;
  const tip = fresh.commit;
  if (tip === baseCommit) return undefined;
  const [now, isClean] = [await worktree.snapshot(), await worktree.isClean()];
  if (failed(now)) return now;
  if (isClean !== true || ![baseCommit, tip].includes(now.head)) return undefined;
  await expectChanges(context);
  const problem = (await worktree.restore({ head: tip, tree: tip })) ?? (await noteWorktree(context));
  return problem ?? { type: 'base-followed', by: 'merge', baseCommit: tip };
}
