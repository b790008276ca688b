import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Posted, Subject } from '../../model/state.ts';
import type { BaseAnswer, Role } from '../../playbooks/roles/role.ts';
import type { EffectContext } from '../context.ts';
import { answerOf } from '../stored-artifacts.ts';

export type Poster = (context: EffectContext, subject: Subject) => Promise<Result<EffectResult>>;

/** Posts one role's answer, and tells the conductor what to make of it. Safe to repeat after a crash. */
export function poster<Answer extends BaseAnswer>(
  role: Role<Answer>,
  post: (context: EffectContext, subject: Subject, answer: Answer) => Promise<Result<Posted>>,
): Poster {
  return async (context, subject) => {
    const answer = await answerOf(role, context.state, context.artifacts);
    if (!answer)
      return { type: 'blocked', reason: 'artifact-lost', detail: 'Its answer is missing from steps/.' };
    const posted = await post(context, subject, answer);
    return failed(posted) ? posted : { type: 'posted', posted };
  };
}
