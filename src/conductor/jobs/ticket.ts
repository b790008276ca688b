// The job for a label such as `agent`: it claims the issue as a ticket, and runs it to a pull request.
import { requirePulls } from '../../effects/ticket/subjects.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { WorkLabel } from '../../model/labels.ts';
import type { Services } from '../../model/services.ts';
import type { RunSpec } from '../../model/state.ts';
import type { TicketType } from '../../model/ticket.ts';
import type { RunView } from '../../model/views.ts';
import { playbookFor, rolesIn } from '../../playbooks/catalogue.ts';
import { claimAndRun, previewOf } from '../../runtime/claim.ts';
import { preflight, workingLists } from '../../runtime/preflight.ts';
import { detectType } from '../../triage/ticket-type.ts';
import type { JobStart } from '../decide/ledger.ts';
import type { ConductorContext } from '../ledger-store.ts';
import { fetchHead } from '../read/change.ts';

const typeByLabel: Record<WorkLabel, TicketType | undefined> = {
  agent: undefined,
  'research-agent': 'discovery',
  'design-agent': 'design',
  'docs-agent': 'doc',
  'refactor-agent': 'refactor',
  'test-agent': 'code',
};

export const changedMeanwhile = (whatHappened: string): Failure =>
  failure('busy', `${whatHappened} after the conductor last checked.`, 'The next pass decides again.');

export async function runTicket(
  { project, services }: ConductorContext,
  { ref, run: job }: JobStart,
  label: WorkLabel,
): Promise<Result<RunView>> {
  const { settings } = project;
  const tracker = await services.tracker();
  if (failed(tracker)) return tracker;
  const board = await tracker.board();
  if (failed(board)) return board;
  const lists = workingLists(board, settings.tracker.lists);
  if (failed(lists)) return lists;
  const ticket = board.cards.find(({ key }) => key === ref.key);
  if (!ticket) return changedMeanwhile('It was closed');
  const type = typeByLabel[label] ?? detectType(ticket);
  const roles = rolesIn(playbookFor(settings, type, ticket.labels));
  const defaultBase = await preflight(project, services, { roles, needsForge: true });
  if (failed(defaultBase)) return defaultBase;
  const base =
    job.stackOn === undefined
      ? { ...defaultBase, stackedOn: undefined }
      : await stackBase(services, job.stackOn);
  if (failed(base)) return base;

  return claimAndRun(project, services, {
    ...{ tracker, board, listed: ticket, lists },
    preview: previewOf(project, ticket, { branches: defaultBase.branches, branch: base.branch }, type),
    baseCommit: base.commit,
    job: {
      claimId: job.marker,
      // The ledger stores the digest of an outsider's issue text under `words`.
      textDigest: job.words,
      stackedOn: base.stackedOn,
      isTestsOnly: label === 'test-agent' || undefined,
    },
  });
}

async function stackBase(
  services: Services,
  parentNumber: number,
): Promise<Result<{ branch: string; commit: string } & Pick<RunSpec, 'stackedOn'>>> {
  const pulls = await requirePulls(services);
  const parent = failed(pulls) ? pulls : await pulls.get(parentNumber);
  if (failed(parent)) return parent;
  if (parent.state !== 'open') return changedMeanwhile(`Pull request #${parentNumber} was ${parent.state}`);
  // `trunk` is the stored key for the parent pull request's own base.
  const stackedOn = { pull: parentNumber, trunk: parent.base };
  const problem = await fetchHead(services.repository, parent);
  return problem ?? { branch: parent.branch, commit: parent.head, stackedOn };
}
