// Runs the reviewer for `tflo prove`. There is no ticket, so it gets only the commits and their diff.
import { buildAgentTask } from '../../effects/steps/agent-task.ts';
import { mayFollowDenial } from '../../effects/steps/denials.ts';
import type { GateEnvironment } from '../../gate/checks/types.ts';
import { reviewRequest } from '../../gate/review-request.ts';
import { withReview } from '../../gate/review.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Agent } from '../../model/ports/agent.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import type { Proof } from '../../model/proof.ts';
import type { Services } from '../../model/services.ts';
import { agentOf } from '../../model/settings.ts';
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
import { blocks } from '../../support/markdown.ts';
import { clip, shortId } from '../../support/text.ts';

const maxMessagesShown = 10;

export interface ReviewContext {
  services: Services;
  agent: Agent;
  artifacts: Artifacts;
  scope: Scope;
  onActivity: (text: string) => void;
  inGateWorktree: <T>(work: (environment: GateEnvironment) => Promise<Result<T>>) => Promise<Result<T>>;
}

export async function reviewWithoutTicket(context: ReviewContext, proof: Proof, type: TicketType) {
  const { services, artifacts, scope } = context;
  const holder = scope.processTag;
  const patch = await services.repository.patch(proof.base, proof.commit, maxDiffLength);
  if (failed(patch)) return patch;
  const commits = await services.repository.history(proof.commit, [proof.base]);
  if (failed(commits)) return commits;
  const description = blocks(
    'There is no ticket, and so no criteria. Judge the change by what its diff and its commit messages set out to do.',
    ...commits.slice(-maxMessagesShown).map(({ message }) => clip(message.trim(), 2000)),
  );
  const customInstructions = await services.instructions('reviewer');
  if (failed(customInstructions)) return customInstructions;
  const input: PromptInput = {
    role: roleFor(reviewStep, type),
    own: customInstructions,
    ticket: { title: `Commit ${shortId(proof.commit)}`, description, labels: [], criteria: [], comments: [] },
    type,
    artifacts: [
      { name: 'review-request.md', text: reviewRequest(proof, { folder: artifacts.pathOf('.') }) },
      { name: 'change.diff', text: patch },
    ],
    settings: services.settings,
    attempt: 1,
  };
  const request = { holder, commit: proof.commit, scope, logFile: artifacts.pathOf('setup.log') };
  const acquired =
    (await services.worktrees.release('work', holder)) ??
    (await services.worktrees.acquire({ pool: 'work', ...request }));
  const reviewed = failed(acquired) ? acquired : await askReviewer(context, acquired.worktree, input, proof);
  return (await services.worktrees.release('work', holder)) ?? reviewed;
}

async function askReviewer(
  context: ReviewContext,
  worktree: Worktree,
  input: PromptInput,
  proof: Proof,
): Promise<Result<Proof>> {
  const tryNumber = input.repair ? 2 : 1;
  const taskInput = {
    step: reviewStep,
    role: input.role,
    tier: tierOf(reviewStep, { facts: {}, failedAttempts: 0 }, context.services.settings),
    prompt: renderPrompt(input),
    ticketId: '',
    attempt: 1,
    run: tryNumber,
  };
  const result = await context.agent.run(await buildAgentTask(context, worktree, taskInput));
  if ('failure' in result) {
    const run = {
      kind: 'agent',
      name: 'reviewer',
      denials: result.denials ?? [],
      ran: result.ran,
      needsPerson: true,
    } as const;
    const { settings, denials } = context.services;
    return (
      (mayFollowDenial(result.failure, agentOf(settings, 'reviewer')) && (await denials.explain(run))) ||
      result.failure
    );
  }
  const fix = 'Try again, or skip the review: `tflo prove --no-review`.';
  if ((await worktree.isClean()) !== true)
    return failure(
      'refused',
      'The reviewer changed files although it may only read, so its review is void.',
      fix,
    );

  const answered = readAnswer(reviewer, result.answer);
  const read = 'answer' in answered ? readReview(answered.answer) : answered;
  const options = { type: input.type, criteria: [], mayRepair: !input.repair };
  const reviewed =
    'review' in read
      ? await context.inGateWorktree((environment) => withReview(environment, proof, { ...read, ...options }))
      : read;
  if (failed(reviewed) || !('problem' in reviewed)) return reviewed;
  const { problem } = reviewed;
  if (input.repair)
    return failure('refused', `The reviewer twice gave an answer that tflo cannot use. ${problem}`, fix);
  return askReviewer(context, worktree, { ...input, repair: { problem, reply: result.text } }, proof);
}
