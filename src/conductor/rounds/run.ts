// A new round in a ticket's journal, on the pull request that it has open.
import { keepFeedback } from '../../effects/pull-request/feedback.ts';
import { pullsOf } from '../../effects/ticket/subjects.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Pull } from '../../model/ports/pulls.ts';
import type { Project } from '../../model/project.ts';
import { publishedIn, type Published } from '../../model/published.ts';
import type { Services } from '../../model/services.ts';
import type { RunSpec } from '../../model/state.ts';
import type { RunView } from '../../model/views.ts';
import { isActive } from '../../model/work.ts';
import { rolesIn } from '../../playbooks/catalogue.ts';
import { journalOf } from '../../runtime/journals.ts';
import type { Owner } from '../../runtime/owner.ts';
import { preflight } from '../../runtime/preflight.ts';
import { runSession } from '../../runtime/session.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { refusal } from '../../workflow/refusal.ts';
import { fetchHead } from '../read/change.ts';
import type { Declined, Footing, RoundOrder } from './order.ts';
import { planRestack } from './restack.ts';
import { planRework } from './rework.ts';

const planners = { rework: planRework, restack: planRestack };
const maxHandled = 500;

export async function runRound(
  project: Project,
  services: Services,
  id: string,
  order: RoundOrder,
): Promise<Result<RunView | Declined>> {
  const found: { declined?: Declined } = {};
  async function begin(owner: Owner): Promise<Result<unknown>> {
    const work = await prepare(project, services, id, order);
    if (failed(work)) return work;
    if (!('why' in work)) return owner.record({ type: 'claim', work });
    found.declined = work;
    return undefined;
  }
  const run = await runSession(project, services, id, { begin });
  return found.declined ?? run;
}

async function prepare(
  project: Project,
  services: Services,
  id: string,
  order: RoundOrder,
): Promise<Result<RunSpec | Declined>> {
  const [entries, pulls] = await Promise.all([journalOf(project, id), pullsOf(services)]);
  if (failed(entries)) return entries;
  if (failed(pulls)) return pulls;
  const published = publishedIn(entries);
  const last = entries.at(-1)?.state;
  if (last && (isActive(last) || last.work.marker === order.marker))
    return { ...refusal(last, { type: 'claim' }), kind: 'busy' };
  if (!published?.isCurrent)
    return failure(
      'usage',
      `Ticket ${id} has no pull request to rework.`,
      `\`tflo status ${id}\` shows how it ended.`,
    );
  const { work, commit } = published.state;
  const [pull, ready] = await Promise.all([
    pulls.get(published.pull.number),
    preflight(project, services, { roles: rolesIn(work.playbook), needsForge: true }),
  ]);
  if (failed(pull)) return pull;
  if (pull.state !== 'open') return { why: `Its pull request, ${pull.url}, is ${pull.state}.` };
  const problem = failed(ready) ? ready : await fetchHead(services.repository, pull);
  if (problem) return problem;

  const hasOthersCommits = pull.head !== commit || work.rework?.hasOthersCommits === true;
  const scope = { marker: order.marker, signal: project.host.signal };
  const footing = await planners[order.kind]({
    services,
    pulls,
    pull,
    published,
    order,
    scope,
    hasOthersCommits,
  });
  if (failed(footing) || 'why' in footing) return footing;
  await keepFeedback(artifactsIn(project.layout.ticket(id)), footing.feedback);
  return workOf(published, pull, order, footing, hasOthersCommits);
}

function workOf(
  { state: { work }, branch, reworks }: Published,
  { number, url, isDraft, head }: Pull,
  { kind, marker }: RoundOrder,
  { start, feedback, ...base }: Footing,
  hasOthersCommits: boolean,
): RunSpec {
  const { card } = work;
  return {
    ...work,
    ...base,
    marker,
    branch: `${branch}-${kind}-${marker.slice(0, 4)}`,
    // A round that is given up leaves the card as it found it: in review, and assigned.
    card: card && { ...card, lists: { ...card.lists, previous: card.lists.review }, wasAssigned: true },
    rework: {
      ...{ kind, branch, head, start, hasOthersCommits },
      pull: { number, url, draft: isDraft },
      count: reworks + (kind === 'rework' ? 1 : 0),
      handled: [...(work.rework?.handled ?? []), ...feedback.map(({ id }) => id)].slice(-maxHandled),
    },
  };
}
