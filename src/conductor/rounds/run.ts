// Plans a round (a rework, a restack or the resolving of a conflict), and runs it as a new claim in the ticket's journal.
import { isPoint, saveFeedback } from '../../effects/pull-request/feedback.ts';
import { requirePulls } from '../../effects/ticket/subjects.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { findDeliveredBranch, findPublishedPull, type Published } from '../../model/published.ts';
import { deliveredBranchOf, isActive } from '../../model/run.ts';
import type { RunSpec } from '../../model/state.ts';
import type { RunView } from '../../model/views.ts';
import { rolesIn } from '../../playbooks/catalogue.ts';
import { readTicketJournal } from '../../runtime/journals.ts';
import type { Owner } from '../../runtime/owner.ts';
import { preflight } from '../../runtime/preflight.ts';
import { runSession } from '../../runtime/session.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { explainRefusal } from '../../workflow/refusal.ts';
import type { ConductorContext } from '../ledger-store.ts';
import { fetchHead } from '../read/change.ts';
import { planOnBranch } from './on-branch.ts';
import {
  planConflict,
  planRework,
  planRestack,
  type Declined,
  type PlannedRound,
  type RoundRequest,
} from './plan.ts';

const planners = { rework: planRework, restack: planRestack, conflict: planConflict };
const maxHandled = 500;

export async function runRound(
  context: ConductorContext,
  id: string,
  request: RoundRequest,
): Promise<Result<RunView | Declined>> {
  const found: { declined?: Declined } = {};
  async function begin(owner: Owner): Promise<Result<unknown>> {
    const work = await prepareRunSpec(context, id, request);
    if (failed(work)) return work;
    if (!('why' in work)) return owner.record({ type: 'claim', work });
    found.declined = work;
    return undefined;
  }
  const run = await runSession(context.project, context.services, id, { begin });
  return found.declined ?? run;
}

async function prepareRunSpec(
  context: ConductorContext,
  id: string,
  request: RoundRequest,
): Promise<Result<RunSpec | Declined>> {
  const { project, services } = context;
  const entries = await readTicketJournal(project, id);
  if (failed(entries)) return entries;
  const lastState = entries.at(-1)?.state;
  if (lastState && (isActive(lastState) || lastState.work.marker === request.marker))
    return { ...explainRefusal(lastState, { type: 'claim' }), kind: 'busy' };
  const published = findPublishedPull(entries);
  const delivered = published?.isCurrent ? published : findDeliveredBranch(entries);
  if (!delivered)
    return failure(
      'usage',
      `Ticket ${id} has no pull request or proven branch to rework.`,
      `\`tflo status ${id}\` shows how it ended.`,
    );
  const { work } = delivered.state;
  const needs = { roles: rolesIn(work.playbook), needsForge: work.playbook.ending === 'pull-request' };
  const [round, checked] = await Promise.all([
    published?.isCurrent
      ? planOnPull(context, published, request)
      : planOnBranch(services, delivered, request),
    preflight(project, services, needs),
  ]);
  if (failed(round) || 'why' in round) return round;
  if (failed(checked)) return checked;
  await saveFeedback(artifactsIn(project.layout.ticket(id)), round.feedback.filter(isPoint));
  return runSpecFor(work, request, round, published?.isCurrent ? published.reworks : 0);
}

async function planOnPull(
  { project, services }: ConductorContext,
  published: Published,
  request: RoundRequest,
): Promise<Result<PlannedRound | Declined>> {
  const pulls = await requirePulls(services);
  if (failed(pulls)) return pulls;
  const pull = await pulls.get(published.pull.number);
  if (failed(pull)) return pull;
  const { number, url, isDraft, head } = pull;
  if (pull.state !== 'open') return { why: `Its pull request, ${url}, is ${pull.state}.` };
  const problem = await fetchHead(services.repository, pull);
  if (problem) return problem;

  const { work, commit } = published.state;
  const hasOthersCommits = head !== commit || work.rework?.hasOthersCommits === true;
  const scope = { processTag: request.marker, signal: project.host.signal };
  const plan = await planners[request.kind]({
    services,
    pulls,
    pull,
    published,
    request,
    scope,
    hasOthersCommits,
  });
  return failed(plan) || 'why' in plan
    ? plan
    : { ...plan, pull: { number, url, draft: isDraft }, head, hasOthersCommits };
}

function runSpecFor(work: RunSpec, request: RoundRequest, round: PlannedRound, reworks: number): RunSpec {
  const { base, baseCommit, stackedOn, feedback, kind = request.kind, ...rework } = round;
  const { card } = work;
  const branch = deliveredBranchOf(work);
  return {
    ...work,
    ...{ base, baseCommit, stackedOn },
    marker: request.marker,
    branch: `${branch}-${kind}-${request.marker.slice(0, 4)}`,
    // `card` is the ticket's place on the tracker. An aborted round must leave it in review, and assigned.
    card: card && { ...card, lists: { ...card.lists, previous: card.lists.review }, wasAssigned: true },
    rework: {
      ...{ ...rework, kind, branch },
      count: reworks + (kind === 'rework' && !rework.isUncounted ? 1 : 0),
      handled: [...(work.rework?.handled ?? []), ...feedback.map(({ id }) => id)].slice(-maxHandled),
    },
  };
}
