// The feedback that a rework must answer (reviews, comments and failed checks), and the check that no comment
// on the ticket or the pull request is unread when a change is published.
import { failure, failed, type Result } from '../../model/failure.ts';
import type { Step } from '../../model/playbook.ts';
import type { Feedback } from '../../model/ports/pulls.ts';
import type { State } from '../../model/state.ts';
import { withoutHiddenText } from '../../playbooks/envelope.ts';
import type { Artifacts } from '../../store/artifacts.ts';
import { blocks } from '../../support/markdown.ts';
import { clipMiddle, oneLine } from '../../support/text.ts';
import { commentKey, unreadComments, unreadMessages } from '../../triage/comments.ts';
import type { EffectContext, Obstacle } from '../context.ts';
import { isTicket, readTicket } from '../ticket/read.ts';
import { requirePulls } from '../ticket/subjects.ts';

const feedbackFile = 'feedback.json';
const maxPromptLength = 40_000;

/** The most points of feedback that an agent is given at once. */
export const maxFeedbackPoints = 50;

/** A review can ask for changes without a word. Its comments on lines are then the points. */
export const isPoint = ({ kind, text }: Feedback) => kind !== 'review' || text.trim() !== '';

export function saveFeedback(artifacts: Artifacts, feedback: readonly Feedback[]): Promise<void> {
  return artifacts.writeJson(feedbackFile, feedback);
}

export async function readFeedback({ work }: State, artifacts: Artifacts): Promise<Feedback[]> {
  const stored = work.rework?.kind === 'rework' ? await artifacts.readJson(feedbackFile) : undefined;
  return Array.isArray(stored) ? (stored as Feedback[]) : [];
}

/** Fails if the stored feedback is missing, because no step can create it again. */
export async function checkFeedbackExists({ state, artifacts }: EffectContext, step: Step): Promise<Result> {
  if (!isFeedbackStep(state, step) || Array.isArray(await artifacts.readJson(feedbackFile))) return undefined;
  return failure(
    'damaged',
    `${artifacts.pathOf(feedbackFile)} is gone, or cannot be read.`,
    'Restore it. Or run `tflo abort` and `tflo rework`, which reads the feedback again.',
  );
}

export function isFeedbackStep({ work }: State, step: { id: string }): boolean {
  return work.rework?.kind === 'rework' && step.id === work.playbook.retryFrom;
}

export function describeSource({ kind, by, file: name, line }: Feedback): string {
  if (kind === 'check') return `The check "${by}" failed`;
  if (kind === 'card') return `A comment on the ticket by ${by || 'someone'}`;
  const place = name === undefined ? '' : `, on ${name}${line ? `:${line}` : ''}`;
  if (kind === 'note') return `A note from the ticket's owner${place}`;
  return `A ${kind === 'review' ? 'review' : 'comment'} by ${by}${place}`;
}

/** The feedback for a prompt. Each point gets a share of the space, so a long log cannot hide the rest. */
export function feedbackText(feedback: readonly Feedback[], maxLength = maxPromptLength): string {
  const checkCount = feedback.filter(({ kind }) => kind === 'check').length;
  // Half of the space is for the logs of checks, and half is for comments.
  const shareOf = (count: number) => Math.floor(maxLength / 2 / Math.max(count, 1));
  return blocks(
    ...feedback.map((each, index) => {
      const isLog = each.kind === 'check';
      const share = shareOf(isLog ? checkCount : feedback.length - checkCount);
      const text = clipMiddle(isLog ? each.text : withoutHiddenText(each.text), share);
      const context = each.context && clipMiddle(withoutHiddenText(each.context), Math.floor(share / 2));
      const heading = `Point ${index + 1}. ${describeSource(each)}:`;
      return blocks(heading, text, context && `Its context:\n${context}`);
    }),
  );
}

/** New comments, or a change to the ticket itself, are an obstacle to publishing. */
export async function checkForNewComments(context: EffectContext): Promise<Obstacle> {
  const { work, commentsRead } = context.state;
  const ticket = work.card && (await readTicket(context, { mustBeCurrent: true }));
  if (ticket && !isTicket(ticket)) return ticket;
  const onPull = await addNewFeedback(context);
  if (failed(onPull)) return onPull;
  const onTicket = unreadComments(ticket ?? { comments: [] }, commentsRead);
  const messages = unreadMessages(context.latestState());
  const all = [...onTicket.map(({ author, text }) => ({ by: author, text })), ...onPull];
  if (all.length + messages.length === 0) return undefined;
  const share = Math.max(Math.floor(1000 / all.length), 80);
  const quotes = all.map(({ by, text }) => `${by || 'Someone'} wrote: "${oneLine(text, share)}"`);
  // The question is posted on the ticket, and a message was meant only for the agent.
  const aboutMessages =
    messages.length > 0 ? ['No agent has read the latest message, which is in the journal.'] : [];
  const detail = [...quotes, ...aboutMessages].join(' ');
  return {
    type: 'commented',
    detail,
    comments: [...onTicket, ...messages].map(commentKey),
    feedback: onPull.map(({ id }) => id),
  };
}

/** Adds the comments made on the pull request during a rework to the points that it must answer. */
async function addNewFeedback({ services, state, artifacts }: EffectContext): Promise<Result<Feedback[]>> {
  const { rework } = state.work;
  if (rework?.kind !== 'rework' || !rework.pull) return [];
  const pulls = await requirePulls(services);
  if (failed(pulls)) return pulls;
  const pull = await pulls.get(rework.pull.number);
  const feedback = failed(pull) ? pull : pull.state === 'open' ? await pulls.feedback(pull) : [];
  if (failed(feedback)) return feedback;
  const newPoints = feedback
    .filter((each) => each.kind !== 'check' && isPoint(each) && !rework.handled.includes(each.id))
    .slice(0, maxFeedbackPoints);
  if (newPoints.length === 0) return [];
  // If tflo crashed here earlier, some of them may be stored already.
  const earlier = (await readFeedback(state, artifacts)).filter(
    ({ id }) => !newPoints.some((each) => each.id === id),
  );
  await saveFeedback(artifacts, [...earlier, ...newPoints]);
  return newPoints;
}
