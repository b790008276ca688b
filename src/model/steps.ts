// Lists the steps of one run. They are the playbook's steps, some of which are split into parallel parts.
import type { Step } from './playbook.ts';
import type { State, StepState } from './state.ts';

export type PlaybookProgress = Pick<State, 'work' | 'facts' | 'steps' | 'gateRuns'>;

export interface RunStep extends Step {
  /** Set on a part. `of` is the id of the step that was split, and `name` is the part's area or group. */
  part?: { of: string; index: number; name: string };
  /** Set on a step that was split: the ids of its parts. The step itself then only joins their results. */
  joins?: string[];
}

export function stepsOf({ work, facts, steps }: PlaybookProgress): RunStep[] {
  return work.playbook.steps.flatMap((step): RunStep[] => {
    const names = (step.each && facts[step.each]) ?? [];
    if (names.length < 2) return [step];
    const parts = names.map((name, index) => ({
      ...step,
      id: `${step.id}-${index + 1}`,
      label: `${step.label} ${index + 1}/${names.length}`,
      produces: step.produces?.replace(/\.md$/, `-${index + 1}.md`),
      part: { of: step.id, index, name },
    }));
    return [...parts, steps[step.id]?.isWhole ? step : { ...step, joins: parts.map(({ id }) => id) }];
  });
}

export function findStep(progress: PlaybookProgress, id: string | undefined): RunStep | undefined {
  return stepsOf(progress).find((step) => step.id === id);
}

/** A part that writes gets its own worktree, unless it conflicted with another part and is being redone. */
export function usesSideWorktree(
  { steps }: Pick<PlaybookProgress, 'steps'>,
  { id, part, writes }: RunStep,
): boolean {
  return part !== undefined && writes && !steps[id]?.isInTurn;
}

/** The id of the step that is running, or else of the next one. */
export function currentStep(state: State): string | undefined {
  const { phase, steps, escalation, worktree } = state;
  const withStatus = (status: StepState['status'], judges: boolean) =>
    stepsOf(state).find((step) => steps[step.id]?.status === status && Boolean(step.judges) === judges)?.id;
  if (phase === 'verifying') return withStatus('running', true);
  if (phase !== 'implementing' || worktree === undefined) return escalation?.step;
  return withStatus('running', false) ?? withStatus('waiting', false);
}
