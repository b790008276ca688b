// Pure functions that decide which of a playbook's steps run next, and reset steps that must be redone.
import type { Facts, Step } from '../model/playbook.ts';
import { tiers, type Tier } from '../model/ports/agent.ts';
import { hasFailed } from '../model/proof.ts';
import type { Settings } from '../model/settings.ts';
import type { State, StepState, RunSpec } from '../model/state.ts';
import { stepsOf, usesSideWorktree, type PlaybookProgress, type RunStep } from '../model/steps.ts';

type Steps = PlaybookProgress['steps'];
type Chosen = readonly { id: string }[];

const initialStep: StepState = { status: 'waiting', run: 1, failures: 0, spentMs: 0, usage: {} };

/** For work that a person began by hand, only the brief, the story and the review are run. */
export function initialSteps({ playbook, adopted }: Pick<RunSpec, 'playbook' | 'adopted'>): Steps {
  const isNeeded = ({ role, action, judges }: Step) =>
    !adopted || judges || role === 'clarifier' || action === 'story';
  const skipped: StepState = { ...initialStep, status: 'skipped' };
  return Object.fromEntries(playbook.steps.map((step) => [step.id, isNeeded(step) ? initialStep : skipped]));
}

/** Adds new facts. They can split a step into parts, and each new part gets its own record. */
export function withFacts(progress: PlaybookProgress, found: Facts = {}): Pick<State, 'facts' | 'steps'> {
  const facts = { ...progress.facts, ...found };
  const steps = { ...progress.steps };
  for (const { id, part } of stepsOf({ ...progress, facts })) {
    const status = isDoneOrSkipped(progress.steps[part?.of ?? '']) ? 'skipped' : 'waiting';
    steps[id] ??= { ...initialStep, status };
  }
  return { facts, steps };
}

function isDoneOrSkipped(step: StepState | undefined): boolean {
  return step?.status === 'done' || step?.status === 'skipped';
}

/** The unfinished steps of the implementing phase. */
function openSteps(progress: PlaybookProgress): RunStep[] {
  return stepsOf(progress).filter(({ id, judges }) => !judges && !isDoneOrSkipped(progress.steps[id]));
}

export function isFinished(progress: PlaybookProgress): boolean {
  return openSteps(progress).length === 0;
}

/** A writing step changes the files that others read. An objection or a rejection would waste their work. */
function runsAlone({ writes, back, action }: RunStep): boolean {
  return writes || back !== undefined || action === 'approve';
}

/** The steps that can run now, in parallel. */
export function readySteps(progress: PlaybookProgress): RunStep[] {
  const waitsFor = (step: RunStep, earlier: RunStep) => {
    if (step.part && step.part.of === earlier.part?.of)
      return step.writes && !usesSideWorktree(progress, step);
    const needsIt = step.reads.includes(earlier.produces ?? '') || step.joins?.includes(earlier.id) === true;
    return needsIt || runsAlone(step) || runsAlone(earlier);
  };
  const open = openSteps(progress);
  return open.filter((step, index) => !open.slice(0, index).some((earlier) => waitsFor(step, earlier)));
}

/** Applies `unless`. A step is checked only when it is due, since earlier steps may change the facts. */
export function skipUnneeded(progress: PlaybookProgress): Steps {
  const { complexity, isUnsound } = progress.facts;
  const hasFailedCheck = progress.gateRuns.some((run) => hasFailed(run, 'checks'));
  const trueConditions = [complexity, isUnsound && 'unsound', !hasFailedCheck && 'checks-hold'];
  const unneeded = readySteps(progress).filter(({ unless = [] }) =>
    unless.some((each) => trueConditions.includes(each)),
  );
  if (unneeded.length === 0) return progress.steps;
  const steps = changeSteps(progress.steps, unneeded, () => ({ status: 'skipped' }));
  return skipUnneeded({ ...progress, steps });
}

/** Skips the unfinished steps, because a person did the work. With `judging`, it skips the review instead. */
export function skipOpenSteps(progress: PlaybookProgress, { judging = false } = {}): Steps {
  const open = stepsOf(progress).filter(
    ({ id, judges = false }) => judges === judging && !isDoneOrSkipped(progress.steps[id]),
  );
  return changeSteps(progress.steps, open, () => ({ status: 'skipped' }));
}

/** Resets these steps so that they run again. Their cost and their count of objections are kept. */
export function redoSteps(steps: Steps, chosen: Chosen, more: Partial<StepState> = {}): Steps {
  return changeSteps(steps, chosen, ({ run }) => ({
    status: 'waiting',
    run: run + 1,
    failures: 0,
    repair: undefined,
    summary: undefined,
    isApproved: undefined,
    isOverruled: undefined,
    ...more,
  }));
}

/** The steps from `from` through `to`, with their parts. Without `to`, they run up to the gate. */
export function stepsBetween(progress: PlaybookProgress, from: string, to?: string): RunStep[] {
  const all = stepsOf(progress).filter(({ judges }) => !judges);
  const first = all.findIndex(({ id, part }) => id === from || part?.of === from);
  return all.slice(first, to === undefined ? undefined : all.findIndex(({ id }) => id === to) + 1);
}

/** Resets a range of steps. Work that was built in parts is joined by now, so one agent redoes it. */
export function redoBetween(progress: PlaybookProgress, from: string, to?: string): Steps {
  const span = stepsBetween(progress, from, to);
  const built = span.filter(({ part, writes }) => part && writes);
  const unfinished = built.filter(({ id }) => !isDoneOrSkipped(progress.steps[id]));
  const splitSteps = span.filter(({ id }) => built.some(({ part }) => part?.of === id));
  const rest = span.filter((step) => !built.includes(step));
  const steps = changeSteps(redoSteps(progress.steps, rest), unfinished, () => ({ status: 'skipped' }));
  return changeSteps(steps, splitSteps, () => ({ isWhole: true }));
}

export function changeSteps(
  steps: Steps,
  chosen: Chosen,
  change: (step: StepState) => Partial<StepState>,
): Steps {
  const isChosen = (id: string) => chosen.some((step) => step.id === id);
  return Object.fromEntries(
    Object.entries(steps).map(([id, step]) => [id, isChosen(id) ? { ...step, ...change(step) } : step]),
  );
}

const tierOfComplexity = { simple: 'fast', standard: 'standard', complex: 'deep' } as const;

/** The model tier for a step. Each failed attempt moves a writing step up by one tier. */
export function tierOf(
  { role = '', tier = 'standard', writes }: RunStep,
  { facts, failedAttempts }: Pick<State, 'facts' | 'failedAttempts'>,
  { roles }: Pick<Settings, 'roles'>,
): Tier {
  const first =
    roles[role]?.tier ?? (tier === 'by-complexity' ? tierOfComplexity[facts.complexity ?? 'standard'] : tier);
  return tiers[tiers.indexOf(first) + (writes ? failedAttempts : 0)] ?? 'deep';
}
