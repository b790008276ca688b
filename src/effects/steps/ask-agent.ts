// One run of an agent, with the checks around it that do not depend on what it answered.
import * as z from 'zod';
import { watchTrust } from '../git-config-guard.ts';
import type { FailedCommand } from '../../model/escalation.ts';
import type { EffectResult, Spent } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { commentKey, unreadComments } from '../../triage/comments.ts';
import type { EffectContext } from '../context.ts';
import { forgetLook } from '../worktree/snapshot-cache.ts';
import { agentTask } from './agent-task.ts';
import type { Assignment } from './assignment.ts';
import { readOnlyWorktree } from './read-only.ts';
import { watchRepeats } from './repeats.ts';
import { worktreeFor } from './side-worktrees.ts';

/** The step's last reply. It is stored before it is judged, so that a crash never pays for it twice. */
const replySchema = z.object({
  run: z.number(),
  answer: z.unknown().optional(),
  text: z.string(),
  commentsRead: z.array(z.string()).optional(),
});

const replyFileOf = (step: { id: string }) => `steps/${step.id}.reply.json`;

export async function hasStoredReply(
  { state, artifacts }: EffectContext,
  step: { id: string },
): Promise<boolean> {
  return (
    replySchema.safeParse(await artifacts.readJson(replyFileOf(step))).data?.run ===
    (state.steps[step.id]?.run ?? 1)
  );
}

export async function askAgent(
  context: EffectContext,
  assignment: Assignment,
): Promise<Result<EffectResult | { answer: unknown; spent?: Spent; commentsRead?: string[] }>> {
  const { step, agent } = assignment;
  const { artifacts } = context;
  const run = context.state.steps[step.id]?.run ?? 1;
  const place = step.writes ? await worktreeFor(context, step) : await readOnlyWorktree(context, step.id);
  if (failed(place)) return place;
  const { worktree, fileChange } = 'worktree' in place ? place : { worktree: place, fileChange: undefined };
  const trustChange = await watchTrust(context, worktree, step.id);
  if (failed(trustChange)) return trustChange;
  const breach = async () => bothOf(await trustChange(), await fileChange?.());

  const replyFile = replyFileOf(step);
  const last = replySchema.safeParse(await artifacts.readJson(replyFile)).data;
  if (last?.run === run) return (await breach()) ?? { answer: last.answer, commentsRead: last.commentsRead };

  const task = await agentTask(context, assignment, worktree, last?.text ?? '');
  if (failed(task)) return task;
  forgetLook(context);
  const startedMs = performance.now();
  const stopping = new AbortController();
  const { repeats } = context.services.settings.limits;
  // From here on the step has a cost, even if the agent never gets to report it.
  context.onUsage?.({});
  const result = await agent.run({
    ...task,
    ...watchRepeats(repeats, (ran) => stopping.abort(ran)),
    scope: { ...task.scope, signal: AbortSignal.any([task.scope.signal, stopping.signal]) },
    onUsage: context.onUsage,
  });
  context.onUsage?.(result.usage);
  const spent = { durationMs: Math.round(performance.now() - startedMs), usage: result.usage };
  const commentsRead = commentsReadBy(assignment, context);
  if ('answer' in result)
    await artifacts.writeJson(replyFile, { run, answer: result.answer, text: result.text, commentsRead });

  const breached = await breach();
  if (breached) return failed(breached) ? breached : { ...breached, spent };
  if ('answer' in result) return { answer: result.answer, spent, commentsRead };
  if (stopping.signal.aborted) {
    const ran = stopping.signal.reason as FailedCommand;
    return {
      type: 'blocked',
      reason: 'repeating',
      detail: `It failed alike ${repeats} times in a row.`,
      ran,
      spent,
    };
  }
  // Only a crash counts against the step. A limit, a lost network or a missing login is not the ticket's fault.
  const { failure, ran } = result;
  return failure.kind === 'crashed'
    ? { type: 'step-failed', failure, ran, spent }
    : { type: 'effect-failed', failure, spent };
}

/** Only the step that makes the whole change, and its reviewer, can do what a comment asks. */
function commentsReadBy({ step, ticket }: Assignment, { state }: EffectContext): string[] | undefined {
  const canAct = step.judges === true || step.id === state.work.playbook.retryFrom;
  return canAct ? unreadComments(ticket, state.commentsRead).map(commentKey) : undefined;
}

/** There is one question at a time, and whoever answers the one about git must know of the files too. */
function bothOf(
  trust: Result<EffectResult | undefined>,
  files: Result<EffectResult | undefined>,
): Result<EffectResult | undefined> {
  if (failed(trust) || failed(files) || trust?.type !== 'blocked' || files?.type !== 'blocked')
    return trust ?? files;
  return {
    ...trust,
    detail: `${trust.detail} It may only read, yet the worktree changed too, and going on keeps that. ${files.detail}`,
  };
}
