// What a playbook's data means. Pure: the lifecycle asks it which steps to run.
import type { Facts, Step } from '../model/playbook.ts';
import { tiers, type Tier } from '../model/ports/agent.ts';
import { hasFailed } from '../model/proof.ts';
import type { Settings } from '../model/settings.ts';
import type { State, StepState, RunSpec } from '../model/state.ts';
import { stepsOf, worksAside, type PlaybookProgress, type LiveStep } from '../model/steps.ts';

type Steps = PlaybookProgress['steps'];

const untouched: StepState = { status: 'waiting', run: 1, failures: 0, spentMs: 0, usage: {} };

/** Work that a person began needs only its brief and its story before the gate. */
export function initialSteps({ playbook, adopted }: Pick<RunSpec, 'playbook' | 'adopted'>): Steps {
  const isNeeded = ({ role, action, judges }: Step) =>
    !adopted || judges || role === 'clarifier' || action === 'story';
  return Object.fromEntries(
    playbook.steps.map((step) => [step.id, isNeeded(step) ? untouched : { ...untouched, status: 'skipped' }]),
  );
}

/** New facts can divide a step, and each part needs its record. */
export function withFacts(
  course: PlaybookProgress,
  found: Facts = {},
): Pick<PlaybookProgress, 'facts' | 'steps'> {
  const facts = { ...course.facts, ...found };
  const added = stepsOf({ ...course, facts }).map(
    ({ id, part }) =>
      [
        id,
        course.steps[id] ?? {
          ...untouched,
          status: isOver(course.steps[part?.of ?? '']) ? 'skipped' : 'waiting',
        },
      ] as const,
  );
  return { facts, steps: { ...course.steps, ...Object.fromEntries(added) } };
}

function isOver(step: StepState | undefined): boolean {
  return step?.status === 'done' || step?.status === 'skipped';
}

/** The steps of the implementing phase that are not over. */
function openSteps(course: PlaybookProgress): LiveStep[] {
  return stepsOf(course).filter(({ id, judges }) => !judges && !isOver(course.steps[id]));
}

export function isFinished(course: PlaybookProgress): boolean {
  return openSteps(course).length === 0;
}

/** Others read the worktree that it changes, or would be in vain if it said no. */
function runsAlone({ writes, back, action }: LiveStep): boolean {
  return writes || back !== undefined || action === 'approve';
}

/** The steps that may run now, side by side. */
export function readySteps(course: PlaybookProgress): LiveStep[] {
  const waitsFor = (step: LiveStep, earlier: LiveStep) => {
    if (step.part && step.part.of === earlier.part?.of) return step.writes && !worksAside(course, step);
    const needsIt = step.reads.includes(earlier.produces ?? '') || step.joins?.includes(earlier.id) === true;
    return needsIt || runsAlone(step) || runsAlone(earlier);
  };
  const open = openSteps(course);
  return open.filter((step, index) => !open.slice(0, index).some((earlier) => waitsFor(step, earlier)));
}

/** A condition is looked at only when the step's turn comes, since an earlier step may yet change it. */
export function skipUnwanted(course: PlaybookProgress): Steps {
  const { complexity, isUnsound } = course.facts;
  const hasRedCheck = course.gateRuns.some((run) => hasFailed(run, 'checks'));
  const holding = [complexity, isUnsound && 'unsound', !hasRedCheck && 'checks-hold'];
  const unwanted = readySteps(course).filter(({ unless = [] }) =>
    unless.some((each) => holding.includes(each)),
  );
  return unwanted.length === 0
    ? course.steps
    : skipUnwanted({ ...course, steps: changeSteps(course.steps, unwanted, () => ({ status: 'skipped' })) });
}

/** Passes over the open steps of one phase: a person has done the work, or no reviewer was there. */
export function skipOpenSteps(course: PlaybookProgress, { judging = false } = {}): Steps {
  const open = stepsOf(course).filter(
    ({ id, judges = false }) => judges === judging && !isOver(course.steps[id]),
  );
  return changeSteps(course.steps, open, () => ({ status: 'skipped' }));
}

/** Has these steps done afresh. What they have cost, and how often they have objected, is kept. */
export function redoSteps(
  steps: Steps,
  chosen: readonly { id: string }[],
  more: Partial<StepState> = {},
): Steps {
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

/** The steps from one to another, both included, with their parts; without `to`, up to the gate. */
export function stepsBetween(course: PlaybookProgress, from: string, to?: string): LiveStep[] {
  const all = stepsOf(course).filter(({ judges }) => !judges);
  const first = all.findIndex(({ id, part }) => id === from || part?.of === from);
  return all.slice(first, to === undefined ? undefined : all.findIndex(({ id }) => id === to) + 1);
}

/** Work that was built in parts is in one worktree by now, so one agent takes it from there. */
export function redoBetween(course: PlaybookProgress, from: string, to?: string): Steps {
  const span = stepsBetween(course, from, to);
  const built = span.filter(({ part, writes }) => part && writes);
  const unfinished = built.filter(({ id }) => !isOver(course.steps[id]));
  const wholes = span.filter(({ id }) => built.some(({ part }) => part?.of === id));
  const rest = span.filter((step) => !built.includes(step));
  const steps = changeSteps(redoSteps(course.steps, rest), unfinished, () => ({ status: 'skipped' }));
  return changeSteps(steps, wholes, () => ({ isWhole: true }));
}

export function changeSteps(
  steps: Steps,
  chosen: readonly { id: string }[],
  change: (step: StepState) => Partial<StepState>,
): Steps {
  const isChosen = (id: string) => chosen.some((step) => step.id === id);
  return Object.fromEntries(
    Object.entries(steps).map(([id, step]) => [id, isChosen(id) ? { ...step, ...change(step) } : step]),
  );
}

const tierOfComplexity = { simple: 'fast', standard: 'standard', complex: 'deep' } as const;

export function tierOf(
  { role = '', tier = 'standard', writes }: LiveStep,
  { facts, failedAttempts }: Pick<State, 'facts' | 'failedAttempts'>,
  { roles }: Pick<Settings, 'roles'>,
): Tier {
  const first =
    roles[role]?.tier ?? (tier === 'by-complexity' ? tierOfComplexity[facts.complexity ?? 'standard'] : tier);
  return tiers[tiers.indexOf(first) + (writes ? failedAttempts : 0)] ?? 'deep';
}
