import type { FailedCommand } from '../../model/escalation.ts';
import type { EffectResult } from '../../model/event.ts';
import type { Facts } from '../../model/playbook.ts';
import type { LiveStep } from '../../model/steps.ts';
import type { EffectContext } from '../context.ts';
import { objectionFile, roundsFile, roundsOf } from '../stored-artifacts.ts';

export interface StepResult {
  summary: string;
  artifact?: string;
  assumptions?: string[];
  facts?: Facts;
  objection?: string;
  /** The command whose failure the objection rests on. */
  ran?: FailedCommand;
}

/** Stores what a step leaves behind, whoever did it, and gives the report that names it. */
export async function finishStep(
  { state, artifacts }: EffectContext,
  { id, produces, back, writes }: LiveStep,
  { summary, artifact, assumptions = [], facts, objection, ran }: StepResult,
): Promise<EffectResult> {
  if (produces !== undefined && artifact !== undefined) await artifacts.write(produces, artifact);
  if (back || writes) {
    const { run = 1, sentBackBy } = state.steps[id] ?? {};
    const earlier = (await roundsOf(artifacts, id)).filter((round) => round.run < run);
    await artifacts.writeJson(roundsFile(id), [...earlier, { run, summary, sentBackBy }]);
  }
  if (!back || objection === undefined) return { type: 'step-done', summary, assumptions, facts };
  await artifacts.write(objectionFile(id), objection);
  return { type: 'step-objected', summary, objection, ran };
}
