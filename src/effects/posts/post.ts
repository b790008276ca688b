import type { DispatchName } from '../../playbooks/dispatches.ts';
import type { EffectHandler } from '../context.ts';
import { postEnrichment, postPlan, postTriage } from './issues.ts';
import type { Poster } from './poster.ts';
import { postReview, postSecurity } from './reviews.ts';

const posters: Record<DispatchName, Poster> = {
  triage: postTriage,
  enrich: postEnrichment,
  plan: postPlan,
  review: postReview,
  security: postSecurity,
};

/** Ends work whose playbook ends in a comment. */
export const post: EffectHandler<'post'> = (context) => {
  const { subject, playbook } = context.state.work;
  if (!subject) throw new Error(`The dispatch "${playbook.name}" has no subject.`);
  return posters[playbook.name as DispatchName](context, subject);
};
