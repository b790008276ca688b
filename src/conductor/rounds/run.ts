// Plans a round (a rework or a restack), and runs it as a new claim in the ticket's journal.
import { saveFeedback } from '../../effects/pull-request/feedback.ts';
import { requirePulls } from '../../effects/ticket/subjects.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Pull } from '../../model/ports/pulls.ts';
import { findPublishedPull, type Published } from '../../model/published.ts';
import { isActive } from '../../model/run.ts';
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
import { planRework, planRestack, type Declined, type RoundPlan, type RoundRequest } from './plan.ts';

const planners = { rework: planRework, restack: planRestack };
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
  { project, services }: ConductorContext,
  id: string,
  request: RoundRequest,
): Promise<Result<RunSpec | Declined>> {
  const [entries, pulls] = await Promise.all([readTicketJournal(project, id), requirePulls(services)]);
  if (failed(entries)) return entries;
  if (failed(pulls)) return pulls;
  const published = findPublishedPull(entries);
  const lastState = entries.at(-1)?.state;
  if (lastState && (isActive(lastState) || lastState.work.marker === request.marker))
    return { ...explainRefusal(lastState, { type: 'claim' }), kind: 'busy' };
  if (!published?.isCurrent)
    return failure(
      'usage',
      `Ticket ${id} has no pull request to rework.`,
      `\`tflo status ${id}\` shows how it ended.`,
    );
  const { work, commit } = published.state;
  const [pull, preflightResult] = await Promise.all([
    pulls.get(published.pull.number),
    preflight(project, services, { roles: rolesIn(work.playbook), needsForge: true }),
  ]);
  if (failed(pull)) return pull;
  if (pull.state !== 'open') return { why: `Its pull request, ${pull.url}, is ${pull.state}.` };
  const problem = failed(preflightResult) ? preflightResult : await fetchHead(services.repository, pull);
  if (problem) return problem;

  const hasOthersCommits = pull.head !== commit || work.rework?.hasOthersCommits === true;
  const scope = { processTag: request.marker, signal: project.host.signal };
  const input = { services, pulls, pull, published, request, scope, hasOthersCommits };
  const plan = await planners[request.kind](input);
  if (failed(plan) || 'why' in plan) return plan;
  await saveFeedback(artifactsIn(project.layout.ticket(id)), plan.feedback);
  return runSpecFor(published, pull, request, plan, hasOthersCommits);
}

function runSpecFor(
  { state: { work }, branch, reworks }: Published,
  { number, url, isDraft, head }: Pull,
  { kind, marker: claimId }: RoundRequest,
  { start: startCommit, feedback, ...base }: RoundPlan,
  hasOthersCommits: boolean,
): RunSpec {
  const { card } = work;
  return {
    ...work,
    ...base,
    marker: claimId,
    branch: `${branch}-${kind}-${claimId.slice(0, 4)}`,
    // `card` is the ticket's place on the tracker. An aborted round must leave it in review, and assigned.
    card: card && { ...card, lists: { ...card.lists, previous: card.lists.review }, wasAssigned: true },
    rework: {
      ...{ kind, branch, head, start: startCommit, hasOthersCommits },
      pull: { number, url, draft: isDraft },
      count: reworks + (kind === 'rework' ? 1 : 0),
      handled: [...(work.rework?.handled ?? []), ...feedback.map(({ id }) => id)].slice(-maxHandled),
    },
  };
}
