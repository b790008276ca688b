// The feedback on a pull request that a rework must answer: reviews, comments and failed checks. It is stored
// when the rework begins, and comments that arrive later are appended.
import { failure, type Result } from '../../model/failure.ts';
import type { Feedback } from '../../model/ports/pulls.ts';
import type { State } from '../../model/state.ts';
import { withoutHiddenText } from '../../playbooks/envelope.ts';
import type { Artifacts } from '../../store/artifacts.ts';
import { blocks } from '../../support/markdown.ts';
import { clipMiddle } from '../../support/text.ts';

const file = 'feedback.json';
const maxLength = 40_000;

/** The most points of feedback that an agent is given at once. */
export const maxFeedbackPoints = 50;

export function saveFeedback(artifacts: Artifacts, feedback: readonly Feedback[]): Promise<void> {
  return artifacts.writeJson(file, feedback);
}

export async function readFeedback({ work }: State, artifacts: Artifacts): Promise<Feedback[]> {
  const stored = work.rework?.kind === 'rework' ? await artifacts.readJson(file) : undefined;
  return Array.isArray(stored) ? (stored as Feedback[]) : [];
}

/** Fails if the stored feedback is missing, because no step can create it again. */
export async function checkFeedbackExists(
  state: State,
  step: { id: string },
  artifacts: Artifacts,
): Promise<Result> {
  if (!repliesToFeedback(state, step) || Array.isArray(await artifacts.readJson(file))) return undefined;
  return failure(
    'damaged',
    `${artifacts.pathOf(file)} is gone, or cannot be read.`,
    'Restore it. Or run `tflo abort` and `tflo rework`, which reads the feedback again.',
  );
}

export function repliesToFeedback({ work }: State, step: { id: string }): boolean {
  return work.rework?.kind === 'rework' && step.id === work.playbook.retryFrom;
}

export function describeSource({ kind, by, file: name, line }: Feedback): string {
  if (kind === 'check') return `The check "${by}" failed`;
  if (kind === 'card') return `A comment on the ticket by ${by || 'someone'}`;
  const place = name === undefined ? '' : `, on ${name}${line ? `:${line}` : ''}`;
  return `A ${kind === 'review' ? 'review' : 'comment'} by ${by}${place}`;
}

/** The feedback for a prompt. Each point gets a share of the space, so a long log cannot hide the rest. */
export function feedbackText(feedback: readonly Feedback[]): string {
  const checks = feedback.filter(({ kind }) => kind === 'check').length;
  const shareOf = (count: number) => Math.floor(maxLength / 2 / Math.max(count, 1));
  return blocks(
    ...feedback.map((each, index) => {
      const isLog = each.kind === 'check';
      const share = shareOf(isLog ? checks : feedback.length - checks);
      const text = clipMiddle(isLog ? each.text : withoutHiddenText(each.text), share);
      const context = each.context && clipMiddle(withoutHiddenText(each.context), Math.floor(share / 2));
      return blocks(
        `Point ${index + 1}. ${describeSource(each)}:`,
        text,
        context && `Its context:\n${context}`,
      );
    }),
  );
}
