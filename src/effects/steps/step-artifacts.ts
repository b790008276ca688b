// Reads the artifacts that a step starts from, and stores those that it produces.
import type { FailedCommand } from '../../model/escalation.ts';
import type { EffectResult } from '../../model/event.ts';
import type { Facts } from '../../model/playbook.ts';
import type { RunStep } from '../../model/steps.ts';
import type { EffectContext } from '../context.ts';
import { objectionFile, readStepHistory, stepHistoryFile } from '../stored-artifacts.ts';

/** An artifact: a named file in the ticket's folder that one step writes and later steps read. */
export interface StepInput {
  name: string;
  text: string;
}

/** Reads a step's inputs. A skipped step's artifact may be from an earlier plan, so it is ignored. */
export async function readInputs(
  { state, artifacts }: EffectContext,
  step: RunStep,
): Promise<StepInput[] | EffectResult> {
  const inputs: StepInput[] = [];
  for (const name of step.reads) {
    const producers = state.work.playbook.steps.filter(({ produces }) => produces === name);
    const wasProduced = producers.some(({ id }) => state.steps[id]?.status === 'done');
    const text = wasProduced || producers.length === 0 ? await artifacts.read(name) : undefined;
    if (text?.trim()) inputs.push({ name, text });
    else if (wasProduced)
      return { type: 'blocked', reason: 'artifact-lost', detail: `${name} is missing or empty.` };
  }
  const diff =
    state.work.adopted && step.role === 'clarifier' ? await artifacts.read('adopted.diff') : undefined;
  return diff === undefined ? inputs : [...inputs, { name: 'adopted.diff', text: diff }];
}

export interface StepResult {
  summary: string;
  artifact?: string;
  assumptions?: string[];
  facts?: Facts;
  objection?: string;
  /** The failed command that the objection is based on. */
  ran?: FailedCommand;
}

/** Stores a finished step's artifact, history and objection, and returns the effect's result. */
export async function finishStep(
  { state, artifacts }: EffectContext,
  { id, produces, back, writes }: RunStep,
  { summary, artifact, assumptions = [], facts, objection, ran }: StepResult,
): Promise<EffectResult> {
  if (produces !== undefined && artifact !== undefined) await artifacts.write(produces, artifact);
  if (back || writes) {
    const { run = 1, sentBackBy } = state.steps[id] ?? {};
    const earlier = (await readStepHistory(artifacts, id)).filter((round) => round.run < run);
    await artifacts.writeJson(stepHistoryFile(id), [...earlier, { run, summary, sentBackBy }]);
  }
  if (!back || objection === undefined) return { type: 'step-done', summary, assumptions, facts };
  await artifacts.write(objectionFile(id), objection);
  return { type: 'step-objected', summary, objection, ran };
}
