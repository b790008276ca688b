// Pure functions that decide which of a playbook's steps run next, and reset steps that must be redone.
import type { Facts, Playbook, Step } from '../model/playbook.ts';
import { tiers, type Tier } from '../model/ports/agent.ts';
import { hasFailed } from '../model/proof.ts';
import type { Settings } from '../model/settings.ts';
import type { State, StepState, RunSpec } from '../model/state.ts';
import { stepsOf, usesSideWorktree, type PlaybookProgress, type RunStep } from '../model/steps.ts';

type Steps = PlaybookProgress['steps'];
type StepRefs = readonly { id: string }[];

const initialStep: StepState = { status: 'waiting', run: 1, failures: 0, spentMs: 0, usage: {} };

/** For work that a person began by hand, only the brief, the story and the review are run. */
export function initialSteps({ playbook, adopted }: Pick<RunSpec, 'playbook' | 'adopted'>): Steps {
  const isNeeded = ({ role, action, judges }: Step) =>
    !adopted || judges || role === 'clarifier' || action === 'story';
  const skipped: StepState = { ...initialStep, status: 'skipped' };
  return Object.fromEntries(playbook.steps.map((step) => [step.id, isNeeded(step) ? initialStep : skipped]));
}

/** Adds what a step found out. That can split a later step into parts, each of which gets its own record. */
export function withFacts(progress: PlaybookProgress, newFacts: Facts = {}): Pick<State, 'facts' | 'steps'> {
  const facts = { ...progress.facts, ...newFacts };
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

export function areStepsFinished(progress: PlaybookProgress): boolean {
  return openSteps(progress).length === 0;
}

/** Steps beside such a step could see files change, or be wasted if it sends the work back or is rejected. */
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

/** Skips the unfinished steps, because a person did the work. With `onlyReview`, it skips the review instead. */
export function skipOpenSteps(progress: PlaybookProgress, { onlyReview = false } = {}): Steps {
  const open = stepsOf(progress).filter(
    ({ id, judges = false }) => judges === onlyReview && !isDoneOrSkipped(progress.steps[id]),
  );
  return changeSteps(progress.steps, open, () => ({ status: 'skipped' }));
}

/** Resets these steps so that they run again. Their cost and their count of objections are kept. */
export function redoSteps(steps: Steps, chosen: StepRefs, more: Partial<StepState> = {}): Steps {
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
  const firstTier = all.findIndex(({ id, part }) => id === from || part?.of === from);
  return all.slice(firstTier, to === undefined ? undefined : all.findIndex(({ id }) => id === to) + 1);
}

/** Resets a range of steps. Work that was built in parts is joined by now, so one agent redoes it. */
export function redoBetween(progress: PlaybookProgress, from: string, to?: string): Steps {
  const range = stepsBetween(progress, from, to);
  const writingParts = range.filter(({ part, writes }) => part && writes);
  const unfinished = writingParts.filter(({ id }) => !isDoneOrSkipped(progress.steps[id]));
  const splitSteps = range.filter(({ id }) => writingParts.some(({ part }) => part?.of === id));
  const rest = range.filter((step) => !writingParts.includes(step));
  const steps = changeSteps(redoSteps(progress.steps, rest), unfinished, () => ({ status: 'skipped' }));
  return changeSteps(steps, splitSteps, () => ({ isWhole: true }));
}

export function changeSteps(
  steps: Steps,
  chosen: StepRefs,
  change: (step: StepState) => Partial<StepState>,
): Steps {
  const isChosen = (id: string) => chosen.some((step) => step.id === id);
  return Object.fromEntries(
    Object.entries(steps).map(([id, step]) => [id, isChosen(id) ? { ...step, ...change(step) } : step]),
  );
}

/** The agent's step that can rewrite an artifact. tflo assembles the story, so for that it is the plan's author. */
export function authorOf({ steps }: Playbook, artifact: string | undefined): Step | undefined {
  const index = steps.findIndex(({ produces }) => produces !== undefined && produces === artifact);
  const producer = steps[index];
  if (producer?.action !== 'story') return producer?.role === undefined ? undefined : producer;
  const earlier = steps.slice(0, index).filter(({ role, produces }) => role && produces);
  return earlier.findLast(({ role }) => role === 'architect') ?? earlier.at(-1);
}

/** Whether the step that mends a change can edit files, as it must to resolve a conflict. */
export function mendingStepWrites({ steps, retryFrom }: Playbook): boolean {
  return steps.some(({ id, role, writes }) => id === retryFrom && role !== undefined && writes);
}

const tierOfComplexity = { simple: 'fast', standard: 'standard', complex: 'deep' } as const;

/** The model tier for a step. Each failed attempt moves a step that edits files up by one tier. */
export function tierOf(
  { role = '', tier = 'standard', writes }: RunStep,
  { facts, failedAttempts }: Pick<State, 'facts' | 'failedAttempts'>,
  { roles }: Pick<Settings, 'roles'>,
): Tier {
  const firstTier =
    roles[role]?.tier ?? (tier === 'by-complexity' ? tierOfComplexity[facts.complexity ?? 'standard'] : tier);
  return tiers[tiers.indexOf(firstTier) + (writes ? failedAttempts : 0)] ?? 'deep';
}
