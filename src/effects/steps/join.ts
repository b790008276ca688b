// Puts together what the parts of a step have answered and built.
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { stepsOf, type LiveStep } from '../../model/steps.ts';
import { joinAnswers } from '../../playbooks/parts.ts';
import { roleFor } from '../../playbooks/roles/table.ts';
import { blocks } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { answerAt, answerFile } from '../stored-artifacts.ts';
import { finishStep } from './finish.ts';
import { joinFiles } from './join-files.ts';

export async function join(context: EffectContext, step: LiveStep): Promise<Result<EffectResult>> {
  const { state, artifacts } = context;
  const parts = stepsOf(state).filter(
    ({ id }) => step.joins?.includes(id) && state.steps[id]?.status === 'done',
  );
  const { isTakenOver } = state.steps[step.id] ?? {};
  if (parts.length === 0 && !isTakenOver) return { type: 'step-skipped' };
  await context.emit({ type: 'step-started' });
  // Once any part has taken its turn, the files have been joined already.
  const isDue = step.writes && !step.joins?.some((id) => state.steps[id]?.isInTurn);
  const clash = isDue
    ? await joinFiles(
        context,
        parts.map(({ id }) => id),
        { rebuilds: !isTakenOver },
      )
    : undefined;
  if (failed(clash)) return clash;
  if (isTakenOver) return { type: 'handed-over' };
  if (clash?.parts.length) return { type: 'parts-clashed', ...clash };

  const role = roleFor(step, state.work.type);
  const found = await Promise.all(parts.map(({ id }) => answerAt(role, artifacts, id)));
  const answers = found.filter((answer) => answer !== undefined);
  if (answers.length < parts.length)
    return { type: 'blocked', reason: 'artifact-lost', detail: "A part's answer is missing from steps/." };
  // A change's summary is one line, and no part's is about the whole.
  const told = answers.map((answer) => ({
    ...answer,
    details: blocks(answer.summary, role.account?.(answer).details),
  }));
  const answer = step.writes ? { ...joinAnswers(told), summary: state.work.title } : joinAnswers(answers);
  await artifacts.writeJson(answerFile(step.id), answer);
  const texts = answers.map((each, index) =>
    role.artifact?.(each).replace(/^# .*/, (heading) => `${heading}: ${parts[index]?.part?.name ?? ''}`),
  );
  return finishStep(context, step, {
    summary: `Joined ${plural(parts.length, 'part')}${step.writes ? '' : `: ${role.headline(answer)}`}`,
    artifact: blocks(...texts),
  });
}
