// The job for a label such as `needs-triage` or `review-agent`, whose role only reads and posts a comment.
import { readStoredTicket, ticketFile } from '../../effects/ticket/read.ts';
import { requirePulls } from '../../effects/ticket/subjects.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { CommentLabel } from '../../model/labels.ts';
import type { Pull, Pulls } from '../../model/ports/pulls.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { isActive } from '../../model/run.ts';
import type { Services } from '../../model/services.ts';
import type { RunSpec, State } from '../../model/state.ts';
import { bareTicket, type Board, type Ticket } from '../../model/ticket.ts';
import type { RunView } from '../../model/views.ts';
import { rolesIn } from '../../playbooks/catalogue.ts';
import { commentJobPlaybook, openIssuesFile } from '../../playbooks/comment-jobs.ts';
import { maxDiffLength } from '../../playbooks/prompt-limits.ts';
import { refuseStaleJob } from '../../runtime/claim.ts';
import type { Owner } from '../../runtime/owner.ts';
import { preflight, type Base } from '../../runtime/preflight.ts';
import { runSession } from '../../runtime/session.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { mapConcurrently } from '../../support/collections.ts';
import { oneLine } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { withoutLaterTicks } from '../../triage/criteria.ts';
import { isReworded, digestFields } from '../../triage/drift.ts';
import { mostSimilar } from '../../triage/duplicates.ts';
import type { SubjectRef, JobStart } from '../decide/ledger.ts';
import type { ConductorContext } from '../ledger-store.ts';
import { fetchHead, fetchTip, mergeBaseOf } from '../read/change.ts';
import { readsAtOnce } from '../read/context.ts';
import { readOpeningRun } from '../read/pulls.ts';
import { changedMeanwhile } from './ticket.ts';

const maxCandidates = 20;

/** The role's input. It is saved before the claim, so that a later edit by an outsider cannot reach the agent. */
interface RoleInput extends Pick<RunSpec, 'subject' | 'base' | 'baseCommit'> {
  ticket: Ticket;
  artifacts: Record<string, string>;
}

export async function runComment(
  context: ConductorContext,
  { ref, run }: JobStart,
  label: CommentLabel,
): Promise<Result<RunView>> {
  const { project, services } = context;
  const playbook = commentJobPlaybook(label);
  const base = await preflight(project, services, { roles: rolesIn(playbook), needsForge: false });
  if (failed(base)) return base;
  const input = await (ref.kind === 'pull'
    ? pullInput(context, ref)
    : issueInput(services, ref, base, label));
  if (failed(input)) return input;
  const { ticket, artifacts: inputs, ...subjectAndBase } = input;
  const { workId: id = '', marker } = run;
  const title = `${ref.kind === 'pull' ? 'Pull request ' : ''}${formatId(ref.id)}, ${oneLine(ticket.title)}`;
  // 'dispatch' is the stored name for a run that only comments. It has no branch, and its type is unused.
  const commentRunFields = { kind: 'dispatch', type: 'code', branch: '' } as const;
  const work: RunSpec = { ...commentRunFields, url: ref.url, id, title, marker, playbook, ...subjectAndBase };

  async function begin(owner: Owner): Promise<Result<unknown>> {
    const lastState = owner.last()?.state;
    const issue = ref.kind === 'issue' ? ticket : undefined;
    const problem = refuseStaleJob({ claimId: marker, textDigest: run.words }, lastState, issue);
    if (problem) return problem;
    // An active run that the ledger does not know is ended first. The next pass then begins this one.
    if (lastState && isActive(lastState))
      return owner.record(
        lastState.outcome ? { type: 'resume' } : { type: 'abort', reason: 'It was asked for again.' },
      );
    const artifacts = artifactsIn(project.layout.ticket(id));
    if (lastState) await artifacts.setRoundAside(lastState.round);
    await artifacts.writeJson(ticketFile, ticket);
    for (const [name, text] of Object.entries(inputs)) await artifacts.write(name, text);
    return owner.record({ type: 'claim', work });
  }
  return runSession(project, services, id, { begin });
}

async function issueInput(
  services: Services,
  { key }: SubjectRef,
  base: Base,
  label: CommentLabel,
): Promise<Result<RoleInput>> {
  const tracker = await services.tracker();
  if (failed(tracker)) return tracker;
  const [ticket, board] = await Promise.all([tracker.ticket(key), tracker.board()]);
  if (failed(ticket)) return ticket;
  if (failed(board)) return board;
  return {
    subject: { kind: 'issue', key, source: board.source },
    base: base.branch,
    baseCommit: base.commit,
    ticket,
    artifacts: commentJobPlaybook(label).steps[0]?.reads.includes(openIssuesFile)
      ? { [openIssuesFile]: await listLikelyDuplicates(tracker, board, ticket) }
      : {},
  };
}

/** Lists possible duplicates. Outsiders' issues are left out, since even a title could carry instructions. */
async function listLikelyDuplicates(tracker: Tracker, board: Board, ticket: Ticket): Promise<string> {
  const lines = await mapConcurrently(
    readsAtOnce,
    mostSimilar(ticket, board.cards, maxCandidates),
    async (other) => {
      const provenance = await tracker.provenance(other);
      return !failed(provenance) && provenance.isByCollaborator
        ? [`${other.id}: ${oneLine(other.title)}`]
        : [];
    },
  );
  return lines.flat().join('\n');
}

async function pullInput(context: ConductorContext, { id }: SubjectRef): Promise<Result<RoleInput>> {
  const { repository } = context.services;
  const pulls = await requirePulls(context.services);
  if (failed(pulls)) return pulls;
  const pull = await pulls.get(Number(id));
  if (failed(pull)) return pull;
  if (pull.state !== 'open' || pull.isFork) return changedMeanwhile('It was closed');
  const tip = (await fetchHead(repository, pull)) ?? (await fetchTip(repository, pull.base));
  const mergeBase = failed(tip) ? tip : await mergeBaseOf(repository, tip, pull);
  if (failed(mergeBase)) return mergeBase;
  const patch = await repository.patch(mergeBase, pull.head, maxDiffLength);
  if (failed(patch)) return patch;
  const ticket = await reviewedTicket(context, pulls, pull);
  if (failed(ticket)) return ticket;
  const subject = { kind: 'pull', key: id, head: pull.head } as const;
  return { subject, base: pull.base, baseCommit: mergeBase, ticket, artifacts: { 'change.diff': patch } };
}

const withheldText = {
  title: 'opened by an outsider',
  description: 'Its words are withheld. Judge the change by its diff.',
};

/** Returns the text that a reviewer judges a pull request against: its ticket, or else its own description. */
async function reviewedTicket(context: ConductorContext, pulls: Pulls, pull: Pull): Promise<Result<Ticket>> {
  const published = await readOpeningRun(context, pull);
  if (failed(published)) return published;
  const ticket = published && (await implementedTicket(context, published.state));
  // Anyone can open a pull request between two of a public repository's branches, and edit its words later.
  const isTrusted = published !== undefined || (await pulls.isByCollaborator(pull));
  if (failed(isTrusted)) return isTrusted;
  const pullText = isTrusted ? { title: pull.title, description: pull.body } : withheldText;
  return ticket ? { ...ticket, attachments: [] } : bareTicket({ id: String(pull.number), ...pullText });
}

/**
 * Returns the ticket that was implemented, unless someone, perhaps an outsider, has edited it since. The
 * stored keys `card` and `cardSeen` hold its place on the tracker and a digest of its text.
 */
async function implementedTicket(
  { project, services }: ConductorContext,
  { work: { id, card }, cardSeen }: State,
): Promise<Ticket | undefined> {
  if (!card || !cardSeen) return undefined;
  const tracker = await services.tracker(card.source);
  const ticket = failed(tracker) ? tracker : await tracker.ticket(card.key);
  if (failed(ticket) || isReworded(cardSeen, digestFields(ticket, card.me))) return undefined;
  const artifacts = artifactsIn(project.layout.ticket(id));
  return withoutLaterTicks(ticket, await readStoredTicket({ artifacts }));
}
