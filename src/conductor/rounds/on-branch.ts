// Plans a follow-up on a change that has no pull request on a forge: a flow's branch, or a ticket's with no forge.
import { isAncestor } from '../../effects/base/changes.ts';
import { maxFeedbackPoints } from '../../effects/pull-request/feedback.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { Published } from '../../model/published.ts';
import { deliveredBranchOf } from '../../model/run.ts';
import type { Services } from '../../model/services.ts';
import { lateMessages, unreadOnTicket, type PlannedRound, type RoundRequest } from './plan.ts';

export async function planOnBranch(
  services: Services,
  { state, last }: Pick<Published, 'state' | 'last'>,
  { notes = [] }: RoundRequest,
): Promise<Result<PlannedRound>> {
  const { repository } = services;
  const { work, commit } = state;
  const { id, base, baseCommit } = work;
  const onTicket = await unreadOnTicket(services, state);
  if (failed(onTicket)) return onTicket;
  const feedback = [...notes, ...lateMessages(last), ...onTicket].slice(0, maxFeedbackPoints);
  if (feedback.length === 0)
    return failure(
      'usage',
      `Ticket ${id} has no pull request on a forge, so there are no reviews to read.`,
      `Say what to change with \`tflo rework --note "…" ${id}\`.`,
    );

  const branch = deliveredBranchOf(work);
  const isPushed = work.playbook.ending === 'pull-request' && repository.remote !== undefined;
  const heads = await (isPushed ? findPushedHeads : findLocalHead)(repository, branch);
  if (failed(heads)) return heads;
  const tip = await repository.freshBase(base);
  if (failed(tip)) return tip;
  if (await isAncestor(repository, heads.start, tip.commit))
    return failure('usage', `The branch ${branch} is merged into ${base} already.`, newRequestAdvice);
  const hasOthersCommits = heads.start !== commit || work.rework?.hasOthersCommits === true;
  return { ...heads, base, baseCommit, feedback, hasOthersCommits, isUncounted: true };
}

type Heads = Pick<PlannedRound, 'head' | 'start'>;

const newRequestAdvice = 'Ask for the change with a new ticket, or with `tflo flow`.';
const branchGone = (where: string) => failure('usage', `The branch ${where}.`, newRequestAdvice);

/** The local branch is the only copy, so tflo must be able to move it. */
async function findLocalHead(repository: Repository, branch: string): Promise<Result<Heads>> {
  const head = await repository.branchHead(branch);
  if (head === undefined) return branchGone(`${branch} no longer exists`);
  const problem = await repository.checkBranchIsFree(branch);
  return problem ? { ...problem, kind: 'usage' } : { head, start: head };
}

/** The follow-up starts from the user's local commits, if they are on top of what was pushed. */
async function findPushedHeads(repository: Repository, branch: string): Promise<Result<Heads>> {
  const [head, local] = await Promise.all([repository.fetchBranch(branch), repository.branchHead(branch)]);
  if (failed(head)) return head;
  if (head === undefined) return branchGone(`${branch} is no longer on the remote`);
  return { head, start: local !== undefined && (await isAncestor(repository, head, local)) ? local : head };
}
