// `tflo prove`: runs the gate on any commit, whoever wrote it, without a ticket or a journal.
import path from 'node:path';
import { gateEnvironmentFor } from '../../effects/gate/environment.ts';
import { guardGateEnvironment } from '../../effects/git-config-guard.ts';
import { buildAgentTask } from '../../effects/steps/agent-task.ts';
import { mayFollowDenial } from '../../effects/steps/denials.ts';
import { parseExceptions } from '../../gate/exceptions.ts';
import { runRules, withoutReview, withReview } from '../../gate/gate.ts';
import { reviewRequest } from '../../gate/review-request.ts';
import { refuseUnacceptedChanges, unacceptedChangesFix } from '../../isolation/git-config-guard.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Agent } from '../../model/ports/agent.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { Proof } from '../../model/proof.ts';
import type { Services } from '../../model/services.ts';
import { agentOf } from '../../model/settings.ts';
import { isDocumentType, type TicketType } from '../../model/ticket.ts';
import { readAnswer } from '../../playbooks/answers.ts';
import { reviewStep } from '../../playbooks/compile.ts';
import { tierOf } from '../../playbooks/interpreter.ts';
import type { PromptInput } from '../../playbooks/prompt-input.ts';
import { maxDiffLength } from '../../playbooks/prompt-limits.ts';
import { renderPrompt } from '../../playbooks/prompt.ts';
import { readReview, reviewer } from '../../playbooks/roles/reviewer.ts';
import { roleFor } from '../../playbooks/roles/table.ts';
import { namedCommit } from '../../runtime/named-commit.ts';
import { artifactsIn, type Artifacts } from '../../store/artifacts.ts';
import { prepareMemoryDir } from '../../store/layout.ts';
import { catchDiskErrors, removeAll, removeOldest } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import { digest, oneLine, shortId } from '../../support/text.ts';

interface ProveOptions {
  /** The default is the checkout's HEAD. */
  ref?: string;
  base?: string;
  type?: TicketType;
  review: boolean;
  /** Each is `RULE[:FILE]=REASON`. */
  except?: readonly string[];
}

/** `folder` holds proof.json and the logs. */
type Proven = Proof & { folder: string };

const maxProofsKept = 20;

export const prove = catchDiskErrors(async (project: Project, options: ProveOptions) => {
  const { layout, host, settings } = project;
  const { type = 'code' } = options;
  const person = parseExceptions(options.except);
  if (failed(person)) return person;
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const gitConfigRefusal = await refuseUnacceptedChanges(services);
  if (gitConfigRefusal) return gitConfigRefusal;
  if (settings.checks.test === undefined && !isDocumentType(type))
    return failure(
      'settings',
      'No test command is set, so nothing can be proven.',
      'Run `tflo init`, or set "checks.test" in tflo.json.',
    );
  const sandbox = await services.processes.checkSandbox();
  if (failed(sandbox)) return sandbox;
  const agent = options.review ? await services.agent('reviewer') : undefined;
  const [range, login] = await Promise.all([findRange(project, services, options), agent?.check()]);
  if (failed(range)) return range;
  if (failed(login)) return { ...login, fix: `${login.fix} Or skip the review: \`tflo prove --no-review\`.` };
  if (options.ref === undefined)
    notify(host, `Proving the last commit, ${shortId(range.commit)}. Uncommitted changes are not included.`);

  await prepareMemoryDir(layout);
  const folder = path.join(layout.proofs, range.commit.slice(0, 12));
  // The name is the same for every proof of one commit, so that a new proof cleans up after a killed one.
  const holder = `prove${digest(folder)}`;
  const scope = { processTag: holder, signal: host.signal };
  const artifacts = artifactsIn(folder);
  const onActivity = (text: string) => host.onProgress({ kind: 'activity', id: '', text: oneLine(text) });

  const runProof = async (): Promise<Result<Proven>> => {
    await services.processes.sweep(holder);
    await removeAll(folder);
    const logFile = (name: string) => artifacts.pathOf(`${name}.log`);
    const unguarded = gateEnvironmentFor(services, { holder, scope, logFile, onActivity });
    const { environment, findConfigChange } = guardGateEnvironment(services, unguarded, range.base);
    const gateProof = await runRules(environment, { ...range, type, exceptions: { person, developer: [] } });
    const problem = await services.worktrees.release('gate', holder);
    const tampered = await findConfigChange();
    if (tampered !== undefined) return failed(tampered) ? tampered : gitConfigChanged(tampered);
    if (failed(gateProof)) return gateProof;
    if (problem) return problem;
    const whyNoReview = options.review ? 'since the agent is manual' : 'as --no-review was given';
    let proof: Result<Proof> = agent ? gateProof : withoutReview(gateProof, whyNoReview);
    if (agent && gateProof.pass)
      proof = await reviewWithoutTicket({ services, agent, artifacts, scope, onActivity }, gateProof, type);
    if (failed(proof)) return proof;
    await artifacts.writeJson('proof.json', proof);
    await removeOldest(layout.proofs, maxProofsKept);
    return { ...proof, folder };
  };
  const result = await withLock(layout.lock(holder), runProof, { signal: host.signal });
  return failed(result) && result.kind === 'cancelled' ? { ...result, fix: 'Nothing was proven.' } : result;
});

function gitConfigChanged(tampered: string): Failure {
  return failure(
    'refused',
    `The repository's git hooks or config changed while the checks ran, so nothing is proven. ${oneLine(tampered, 1500)}`,
    `${unacceptedChangesFix} Take what did it out of the commit.`,
  );
}

/** Finds the commits to compare. As in a pull request, the change starts where the commit left the base. */
async function findRange(
  project: Project,
  { repository }: Services,
  { ref = 'HEAD', base }: ProveOptions,
): Promise<Result<{ base: string; commit: string }>> {
  const commit = await namedCommit(project, repository, ref);
  if (failed(commit)) return commit;
  const fresh = base === undefined ? await repository.freshBase(project.settings.base) : undefined;
  if (failed(fresh)) return { ...fresh, fix: `${fresh.fix} Or name the base: \`tflo prove --base REF\`.` };
  const tip = fresh?.commit ?? (await namedCommit(project, repository, base ?? ''));
  if (failed(tip)) return tip;
  const baseName = oneLine(fresh?.branch ?? base ?? '');
  const mergeBase = await repository.mergeBase(tip, commit);
  if (mergeBase === undefined)
    return failure(
      'usage',
      `${oneLine(ref)} and ${baseName} share no history.`,
      'Name another base: `tflo prove --base REF`. In a shallow clone, fetch more of the history.',
    );
  if (mergeBase === commit && base === undefined) {
    return failure(
      'usage',
      `${oneLine(ref)} is already part of ${baseName}, so there is no change to prove.`,
      `Name a branch, or the commit before it: \`tflo prove ${oneLine(ref)} --base ${oneLine(ref)}~1\`.`,
    );
  }
  return { base: mergeBase, commit };
}

interface ReviewContext {
  services: Services;
  agent: Agent;
  artifacts: Artifacts;
  scope: Scope;
  onActivity: (text: string) => void;
}

/** Runs the reviewer. There is no ticket, so it gets only the diff. */
async function reviewWithoutTicket(context: ReviewContext, proof: Proof, type: TicketType) {
  const { services, artifacts, scope } = context;
  const holder = scope.processTag;
  const patch = await services.repository.patch(proof.base, proof.commit, maxDiffLength);
  if (failed(patch)) return patch;
  const description =
    'There is no ticket, and so no criteria. Judge the change by what its diff sets out to do.';
  const customInstructions = await services.instructions('reviewer');
  if (failed(customInstructions)) return customInstructions;
  const input: PromptInput = {
    role: roleFor(reviewStep, type),
    own: customInstructions,
    ticket: { title: `Commit ${shortId(proof.commit)}`, description, labels: [], criteria: [], comments: [] },
    type,
    artifacts: [
      { name: 'review-request.md', text: reviewRequest(proof) },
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
  if ('review' in read) return withReview(proof, read.review, [], context.services.repository);
  const { problem } = read;
  if (input.repair)
    return failure('refused', `The reviewer twice gave an answer that tflo cannot read. ${problem}`, fix);
  return askReviewer(context, worktree, { ...input, repair: { problem, reply: result.text } }, proof);
}
