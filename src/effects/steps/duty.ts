import type { FailedCommand } from '../../model/escalation.ts';
import type { Result } from '../../model/failure.ts';
import type { Facts } from '../../model/playbook.ts';
import type { LiveStep } from '../../model/steps.ts';
import type { Ticket } from '../../model/ticket.ts';
import type { BaseAnswer } from '../../playbooks/roles/role.ts';
import type { EffectContext } from '../context.ts';

/** A problem earns the one request to repair. The rest adds to, or corrects, what the answer alone gives. */
export type Inspection =
  { problem: string } | { answer?: BaseAnswer; artifact?: string; facts?: Facts; ran?: FailedCommand };

/** What a role needs of the world, beyond its prompt and its schema. It never decides which step comes next. */
export interface RoleHooks<Answer extends BaseAnswer = BaseAnswer> {
  /** Lines for its prompt. They are tflo's own words, so they stand outside any envelope. */
  briefing?(context: EffectContext, step: LiveStep): string[];
  /** Holds a valid answer against the files. */
  inspect?(
    context: EffectContext,
    task: { step: LiveStep; ticket: Ticket },
    answer: Answer,
  ): Promise<Result<Inspection>>;
  /** Reads its artifact again once a person, who may have edited it, has approved it. */
  reread?(context: EffectContext, artifact: string): Promise<Result<Inspection>>;
}
