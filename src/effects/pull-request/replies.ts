// The agent's replies to the points of a rework, and the rework that consists of nothing else.
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { Feedback } from '../../model/ports/pulls.ts';
import { repliesFile } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { repliesAnswer } from '../../playbooks/roles/developer.ts';
import { blocks, inline, prose } from '../../support/markdown.ts';
import type { EffectContext } from '../context.ts';
import { answerFile, lastProof } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { describeSource, isFeedbackStep, readFeedback } from './feedback.ts';

/** The stored answer outlives its rework, so `repliesFor` holds the id of the claim whose points they answer. */
const storedSchema = repliesAnswer.extend({ repliesFor: z.string().optional() });
type StoredReplies = z.infer<typeof storedSchema>;

async function readStored({ state, artifacts }: EffectContext): Promise<Partial<StoredReplies>> {
  return (
    storedSchema.safeParse(await artifacts.readJson(answerFile(state.work.playbook.retryFrom))).data ?? {}
  );
}

/** Adds an answer's replies to this rework's earlier ones. If a point has none, the agent is asked once. */
export async function gatherReplies(
  context: EffectContext,
  step: { id: string },
  answer: unknown,
): Promise<Partial<StoredReplies> | { problem: string }> {
  const { state, artifacts } = context;
  if (!isFeedbackStep(state, step)) return {};
  const { replies: earlier = [], repliesFor } = await readStored(context);
  const given = repliesAnswer.safeParse(answer).data?.replies ?? [];
  const all = [...(repliesFor === state.work.marker ? earlier : []), ...given];
  const replies = [...new Map(all.map((reply) => [reply.number, reply])).values()];
  const missing = (await readFeedback(state, artifacts))
    .map((_point, index) => index + 1)
    .filter((number) => !replies.some((reply) => reply.number === number));
  if (missing.length === 0 || state.steps[step.id]?.repair !== undefined)
    return { replies, repliesFor: state.work.marker };
  return {
    problem: `"replies" must answer every point by its number, and has nothing for point ${missing.join(', ')}.`,
  };
}

export async function readReplies(context: EffectContext): Promise<{ point: Feedback; reply: string }[]> {
  const { state, artifacts } = context;
  const { marker, playbook } = state.work;
  const { replies = [], repliesFor = state.steps[playbook.retryFrom]?.status === 'done' && marker } =
    await readStored(context);
  const textOf = (number: number) =>
    repliesFor === marker ? replies.find((reply) => reply.number === number)?.text : undefined;
  return (await readFeedback(state, artifacts)).map((point, index) => ({
    point,
    reply: textOf(index + 1) ?? 'The rework included this point, but gave no reply to it.',
  }));
}

/** Writes the replies into the ticket's folder, where they can be read with no forge. */
export async function writeReplies(context: EffectContext): Promise<void> {
  const sections = (await readReplies(context)).map(({ point, reply }) =>
    blocks(
      `## ${inline(describeSource(point))}`,
      point.kind !== 'check' && `> ${inline(point.text, 300)}`,
      prose(reply),
    ),
  );
  if (sections.length > 0) await context.artifacts.write(repliesFile, blocks(...sections));
}

const question = /\S\?(\s|$)|[？؟]|^\W*(why|how|what|when|where|which|who|explain)\b/i;
/** A review's summary such as "Two small questions." only introduces its comments on lines. */
const introduction = /^\W*(\w+ ){0,4}questions?( below| inline)?\W*$/i;

/** A message or a comment that came during the rework is not among its points, and may have asked for a change. */
function wasAskedOnlyQuestions(state: State, points: readonly Feedback[]): boolean {
  const asked = points.filter(({ kind, text }) => kind !== 'review' || !introduction.test(text));
  const commentKeys = state.commentsRead?.slice(state.earlierCommentCount) ?? [];
  return (
    asked.length > 0 &&
    asked.every(({ kind, text }) => kind !== 'check' && question.test(text)) &&
    commentKeys.every((key) => points.some(({ id }) => id.endsWith(`-${key}`)))
  );
}

/**
 * Returns the proven commit if a rework was asked only questions and has changed nothing. If it was asked for a change
 * and made none, the reviewer must judge that.
 */
export async function findCommitLeftAsItWas(context: EffectContext): Promise<Result<string | undefined>> {
  const { services, state, artifacts } = context;
  const { rework } = state.work;
  if (rework?.kind !== 'rework' || state.byHand || state.judgedAttempts !== 0) return undefined;
  const proof = await lastProof(state, artifacts);
  if (
    !proof?.pass ||
    proof.commit !== rework.head ||
    !wasAskedOnlyQuestions(state, await readFeedback(state, artifacts))
  )
    return undefined;
  const worktree = await heldWorktree(context);
  const snapshot = failed(worktree) ? worktree : (context.worktreeSnapshot ?? (await worktree.snapshot()));
  if (failed(snapshot)) return snapshot;
  const changed = await services.repository.changedFiles(proof.commit, snapshot.tree);
  if (failed(changed)) return changed;
  return changed.length === 0 && snapshot.head === proof.commit ? proof.commit : undefined;
}
