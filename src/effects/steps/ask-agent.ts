// Runs an agent for one step, and checks afterwards that it changed nothing that it was not allowed to.
import * as z from 'zod';
import type { Denial } from '../../model/denials.ts';
import { denialSchema } from '../../model/escalation.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Step } from '../../model/playbook.ts';
import { blocked, type EffectContext, type Obstacle } from '../context.ts';
import { watchGitConfig } from '../git-config-guard.ts';
import { unlessDenied } from './denials.ts';
import { watchReadOnlyStep, type StepWorktree } from './read-only.ts';
import type { Assignment } from './role-hooks.ts';
import { worktreeForStep } from './side-worktrees.ts';
import { runTurns } from './turns.ts';

/** The step's last reply. It is stored before validation, so that a crash never means paying twice. */
const replySchema = z.object({
  run: z.number(),
  answer: z.unknown().optional(),
  text: z.string(),
  commentsRead: z.array(z.string()).optional(),
  denials: z.array(denialSchema).optional(),
});

const replyFileOf = (step: { id: string }) => `steps/${step.id}.reply.json`;

export async function hasStoredReply({ state, artifacts }: EffectContext, step: Step): Promise<boolean> {
  const reply = replySchema.safeParse(await artifacts.readJson(replyFileOf(step))).data;
  return reply?.run === (state.steps[step.id]?.run ?? 1);
}

type AgentReply = Pick<EffectResult, 'spent' | 'commentsRead' | 'worktreeSnapshot'> & {
  answer: unknown;
  denials?: Denial[];
};

/** Returns the agent's unvalidated answer, or the result that says why there is none. */
export async function askAgent(
  context: EffectContext,
  assignment: Assignment,
): Promise<Result<EffectResult | AgentReply>> {
  const { step } = assignment;
  const { artifacts } = context;
  const run = context.state.steps[step.id]?.run ?? 1;
  const acquired = step.writes
    ? await worktreeForStep(context, step)
    : await watchReadOnlyStep(context, step.id);
  if (failed(acquired)) return acquired;
  const { worktree, findFileChanges, worktreeSnapshot }: StepWorktree =
    'worktree' in acquired ? acquired : { worktree: acquired };
  const checkGitConfig = await watchGitConfig(context, worktree, step.id);
  if (failed(checkGitConfig)) return checkGitConfig;
  const findViolation = async () => combineViolations(await checkGitConfig(), await findFileChanges?.());

  const replyFile = replyFileOf(step);
  const lastReply = replySchema.safeParse(await artifacts.readJson(replyFile)).data;
  if (lastReply?.run === run)
    return (
      (await findViolation()) ?? {
        answer: lastReply.answer,
        commentsRead: lastReply.commentsRead,
        denials: lastReply.denials,
        worktreeSnapshot,
      }
    );

  const startedMs = performance.now();
  const turns = await runTurns(context, assignment, worktree, lastReply?.text ?? '');
  if (failed(turns)) return turns;
  const { result, repeated, commentsSeen } = turns;
  const spent = { durationMs: Math.round(performance.now() - startedMs), usage: result.usage };
  // Only the step that makes the change, and the reviewer, can act on a comment and so mark it as read.
  const canAct = step.judges === true || step.id === context.state.work.playbook.retryFrom;
  const commentsRead = canAct ? commentsSeen : undefined;
  const { denials } = result;
  if ('answer' in result)
    await artifacts.writeJson(replyFile, {
      run,
      answer: result.answer,
      text: result.text,
      commentsRead,
      denials,
    });

  const violation = await findViolation();
  if (violation) return failed(violation) ? violation : { ...violation, spent };
  if ('answer' in result) return { answer: result.answer, spent, commentsRead, worktreeSnapshot, denials };
  if (repeated) {
    const { repeats } = context.services.settings.limits;
    const stuck = blocked('repeating', `It failed in the same way ${repeats} times in a row.`, {
      ran: repeated,
      spent,
    });
    return unlessDenied(context, step, stuck, denials);
  }
  // Only a crash counts against the step. A limit, a lost network or a missing login is not the ticket's fault.
  const { failure, ran } = result;
  const outcome: EffectResult =
    failure.kind === 'crashed'
      ? { type: 'step-failed', failure, ran, spent }
      : { type: 'effect-failed', failure, spent };
  return unlessDenied(context, step, outcome, denials);
}

/** Only one question can be open at a time, so the one about git's config also mentions the changed files. */
function combineViolations(gitConfig: Obstacle, files: Obstacle): Obstacle {
  if (failed(gitConfig) || failed(files) || gitConfig?.type !== 'blocked' || files?.type !== 'blocked')
    return gitConfig ?? files;
  return {
    ...gitConfig,
    detail: `${gitConfig.detail} The step may only read, but the worktree changed too. Continuing keeps those changes. ${files.detail}`,
  };
}
