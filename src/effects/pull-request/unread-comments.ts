// Before anything is published, every comment on the ticket and on the pull request must have been read.
import { failed, type Result } from '../../model/failure.ts';
import type { Feedback } from '../../model/ports/pulls.ts';
import { oneLine } from '../../support/text.ts';
import { commentKey, unreadComments } from '../../triage/comments.ts';
import type { EffectContext, Obstacle } from '../context.ts';
import { isTicket, readTicket } from '../ticket/read.ts';
import { requirePulls } from '../ticket/subjects.ts';
import { saveFeedback, maxFeedbackPoints, readFeedback } from './feedback.ts';

/** New comments, or a change to the ticket itself, are an obstacle to publishing. */
export async function checkForNewComments(context: EffectContext): Promise<Obstacle> {
  const { work, commentsRead } = context.state;
  const ticket = work.card && (await readTicket(context, { mustBeCurrent: true }));
  if (ticket && !isTicket(ticket)) return ticket;
  const onTicket = ticket ? unreadComments(ticket, commentsRead) : [];
  const onPull = await addNewFeedback(context);
  if (failed(onPull)) return onPull;
  const all = [...onTicket.map(({ author, text }) => ({ by: author, text })), ...onPull];
  if (all.length === 0) return undefined;
  return {
    type: 'commented',
    detail: quoteComments(all),
    comments: onTicket.map(commentKey),
    feedback: onPull.map(({ id }) => id),
  };
}

export function quoteComments(comments: readonly { by: string; text: string }[]): string {
  const maxLength = Math.max(Math.floor(1000 / comments.length), 80);
  return comments.map(({ by, text }) => `${by || 'Someone'} wrote: "${oneLine(text, maxLength)}"`).join(' ');
}

/** Adds the comments made on the pull request during a rework to the points that it must answer. */
async function addNewFeedback({ services, state, artifacts }: EffectContext): Promise<Result<Feedback[]>> {
  const { rework } = state.work;
  if (rework?.kind !== 'rework') return [];
  const pulls = await requirePulls(services);
  if (failed(pulls)) return pulls;
  const pull = await pulls.get(rework.pull.number);
  const feedback = failed(pull) ? pull : pull.state === 'open' ? await pulls.feedback(pull) : [];
  if (failed(feedback)) return feedback;
  const fresh = feedback
    .filter(({ kind, id }) => kind !== 'check' && !rework.handled.includes(id))
    .slice(0, maxFeedbackPoints);
  if (fresh.length === 0) return [];
  // A run of this effect that was killed may have stored some of them already.
  const earlier = (await readFeedback(state, artifacts)).filter(
    ({ id }) => !fresh.some((each) => each.id === id),
  );
  await saveFeedback(artifacts, [...earlier, ...fresh]);
  return fresh;
}
