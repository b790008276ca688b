// A playbook's steps as one ticket has them: divided into parts where its facts call for that.
import type { Step } from './playbook.ts';
import type { State, StepState } from './state.ts';

export type PlaybookProgress = Pick<State, 'work' | 'facts' | 'steps' | 'gateRuns'>;

export interface LiveStep extends Step {
  part?: { of: string; index: number; name: string };
  /** The ids of its parts. All that is left for the step itself is to join their results. */
  joins?: string[];
}

export function stepsOf({ work, facts, steps }: PlaybookProgress): LiveStep[] {
  return work.playbook.steps.flatMap((step): LiveStep[] => {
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

export function stepNamed(course: PlaybookProgress, id: string | undefined): LiveStep | undefined {
  return stepsOf(course).find((step) => step.id === id);
}

/** A part that writes has a worktree of its own, unless it clashed with another and now takes its turn. */
export function worksAside(
  { steps }: Pick<PlaybookProgress, 'steps'>,
  { id, part, writes }: LiveStep,
): boolean {
  return part !== undefined && writes && !steps[id]?.isInTurn;
}

/** The step that runs, or the next one that will. */
export function currentStep(state: State): string | undefined {
  const { phase, steps, escalation, worktree } = state;
  const withStatus = (status: StepState['status'], judges: boolean) =>
    stepsOf(state).find((step) => steps[step.id]?.status === status && Boolean(step.judges) === judges)?.id;
  if (phase === 'verifying') return withStatus('running', true);
  if (phase !== 'implementing' || worktree === undefined) return escalation?.step;
  return withStatus('running', false) ?? withStatus('waiting', false);
}
