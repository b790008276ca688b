import type { EffectResult } from '../../model/event.ts';
import type { LiveStep } from '../../model/steps.ts';
import type { EffectContext } from '../context.ts';

export interface Input {
  name: string;
  text: string;
}

/** The artifacts that a step reads. One whose step was skipped may be left from an earlier plan, and is not read. */
export async function readInputs(
  { state, artifacts }: EffectContext,
  step: LiveStep,
): Promise<Input[] | EffectResult> {
  const inputs: Input[] = [];
  for (const name of step.reads) {
    const makers = state.work.playbook.steps.filter(({ produces }) => produces === name);
    const isDue = makers.some(({ id }) => state.steps[id]?.status === 'done');
    const text = isDue || makers.length === 0 ? await artifacts.read(name) : undefined;
    if (text?.trim()) inputs.push({ name, text });
    else if (isDue)
      return { type: 'blocked', reason: 'artifact-lost', detail: `${name} is missing or empty.` };
  }
  const diff =
    state.work.adopted && step.role === 'clarifier' ? await artifacts.read('adopted.diff') : undefined;
  return diff === undefined ? inputs : [...inputs, { name: 'adopted.diff', text: diff }];
}
