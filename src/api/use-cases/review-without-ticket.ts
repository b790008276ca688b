// Runs the reviewer for `tflo prove`. There is no ticket, so the reviewer gets only the commit's diff.
import { buildAgentTask } from '../../effects/steps/agent-task.ts';
import { withReview } from '../../gate/gate.ts';
import { reviewRequest } from '../../gate/review-request.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Agent } from '../../model/ports/agent.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import type { Proof } from '../../model/proof.ts';
import type { Services } from '../../model/services.ts';
import type { TicketType } from '../../model/ticket.ts';
import { readAnswer } from '../../playbooks/answers.ts';
import { reviewStep } from '../../playbooks/compile.ts';
import { tierOf } from '../../playbooks/interpreter.ts';
import type { PromptInput } from '../../playbooks/prompt-input.ts';
import { maxDiffLength } from '../../playbooks/prompt-limits.ts';
import { renderPrompt } from '../../playbooks/prompt.ts';
import { readReview, reviewer } from '../../playbooks/roles/reviewer.ts';
import { roleFor } from '../../playbooks/roles/table.ts';
import type { Artifacts } from '../../store/artifacts.ts';
import { shortId } from '../../support/text.ts';

interface Context {
  services: Services;
  agent: Agent;
  artifacts: Artifacts;
  scope: Scope;
  onActivity: (text: string) => void;
}

export async function reviewWithoutTicket(
  context: Context,
  proof: Proof,
  type: TicketType,
): Promise<Result<Proof>> {
  const { services, artifacts, scope } = context;
  const holder = scope.processTag;
  const patch = await services.repository.patch(proof.base, proof.commit, maxDiffLength);
  if (failed(patch)) return patch;
  const description =
    'There is no ticket, and so no criteria. Judge the change by what its diff sets out to do.';
  const own = await services.instructions('reviewer');
  if (failed(own)) return own;
  const input: PromptInput = {
    role: roleFor(reviewStep, type),
    own,
    ticket: {
      title: `Commit ${shortId(proof.commit)}`,
      description,
      labels: [],
      criteria: [],
      comments: [],
    },
    type,
    artifacts: [
      { name: 'review-request.md', text: reviewRequest(proof) },
      { name: 'change.diff', text: patch },
    ],
    settings: services.settings,
    attempt: 1,
  };
  const acquired =
    (await services.worktrees.release('work', holder)) ??
    (await services.worktrees.acquire({
      pool: 'work',
      holder,
      commit: proof.commit,
      scope,
      logFile: artifacts.pathOf('setup.log'),
    }));
  const reviewed = failed(acquired) ? acquired : await askReviewer(context, acquired.worktree, input, proof);
  return (await services.worktrees.release('work', holder)) ?? reviewed;
}

async function askReviewer(
  context: Context,
  worktree: Worktree,
  input: PromptInput,
  proof: Proof,
): Promise<Result<Proof>> {
  const run = input.repair ? 2 : 1;
  const brief = {
    step: reviewStep,
    role: input.role,
    tier: tierOf(reviewStep, { facts: {}, failedAttempts: 0 }, context.services.settings),
    prompt: renderPrompt(input),
    ticketId: '',
    attempt: 1,
    run,
  };
  const result = await context.agent.run(await buildAgentTask(context, worktree, brief));
  if ('failure' in result) return result.failure;
  const fix = 'Try again, or skip the review: `tflo prove --no-review`.';
  if ((await worktree.isClean()) !== true)
    return failure(
      'refused',
      'The reviewer changed files although it may only read, so its review is void.',
      fix,
    );

  const answered = readAnswer(reviewer, result.answer);
  const read = 'answer' in answered ? readReview(answered.answer) : answered;
  if ('review' in read) return withReview(proof, read.review, [], context.services.repository);
  const { problem } = read;
  if (input.repair)
    return failure('refused', `The reviewer twice gave an answer that tflo cannot read. ${problem}`, fix);
  return askReviewer(context, worktree, { ...input, repair: { problem, reply: result.text } }, proof);
}
