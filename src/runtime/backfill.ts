// `tflo backfill`: claims a ticket for work that the user began by hand, and adopts (continues from) their commits.
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { RunSpec } from '../model/state.ts';
import type { Ticket, TicketType } from '../model/ticket.ts';
import type { RunView } from '../model/views.ts';
import { ticketRoles } from '../playbooks/catalogue.ts';
import { withoutHiddenText } from '../playbooks/envelope.ts';
import { maxDiffLength } from '../playbooks/prompt-limits.ts';
import { assembleStory } from '../playbooks/story.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { diskFailure } from '../support/files.ts';
import { blocks, bullets, code, section } from '../support/markdown.ts';
import { oneLine, shortId } from '../support/text.ts';
import { pickTicket } from '../triage/pick.ts';
import { claimAndRun, previewOf } from './claim.ts';
import { namedCommit } from './named-commit.ts';
import { preflight, workingLists } from './preflight.ts';
import { prepareToClaim } from './start.ts';

interface BackfillOptions {
  ticket: string;
  /** The default is the checked-out branch. */
  branch?: string;
  type?: TicketType;
}

export function backfill(project: Project, options: BackfillOptions): Promise<Result<RunView>> {
  return backfillOrThrow(project, options).catch(diskFailure);
}

async function backfillOrThrow(project: Project, options: BackfillOptions): Promise<Result<RunView>> {
  const { settings, host } = project;
  const servicesOrEscalation = await prepareToClaim(project);
  if (failed(servicesOrEscalation) || 'kind' in servicesOrEscalation) return servicesOrEscalation;
  const { services } = servicesOrEscalation;
  const tracker = await services.tracker();
  if (failed(tracker)) return tracker;
  const [board, base] = await Promise.all([
    tracker.board(),
    preflight(project, services, { roles: ticketRoles(settings), needsForge: true }),
  ]);
  if (failed(board)) return board;
  if (failed(base)) return base;
  const lists = workingLists(board, settings.tracker.lists);
  if (failed(lists)) return lists;
  const listed = pickTicket(board, options.ticket);
  if (failed(listed)) return listed;
  const existingWork = await findCommitsToAdopt(project, services, options.branch, base);
  if (failed(existingWork)) return existingWork;

  const preview = previewOf(project, listed, base, options.type);
  notify(
    host,
    `Adopting ${existingWork.adopted.from} at ${shortId(existingWork.adopted.commit)}, which is left as it is. Uncommitted changes are not included.`,
  );
  const beforeClaim = (run: RunSpec, ticket: Ticket) => writeBrief(project, run, ticket, existingWork);
  const request = { tracker, board, listed, lists, preview, beforeClaim, ...existingWork };
  return claimAndRun(project, services, { ...request, stopAfter: 'implementing' });
}

async function findCommitsToAdopt(
  project: Project,
  { repository }: Services,
  branch: string | undefined,
  base: { branch: string; commit: string },
) {
  const from = oneLine(branch ?? (await repository.currentBranch()) ?? 'HEAD');
  const commit = await namedCommit(project, repository, branch ?? 'HEAD');
  if (failed(commit)) return commit;
  const baseCommit = await repository.mergeBase(base.commit, commit);
  if (baseCommit === undefined || baseCommit === commit)
    return failure(
      'usage',
      baseCommit === undefined
        ? `${from} and ${base.branch} share no history.`
        : `${from} has no commits that ${base.branch} lacks, so there is nothing to adopt.`,
      'Commit your work on a branch of its own, and run `tflo backfill --ticket ID --branch NAME`.',
    );
  const [files, patch] = await Promise.all([
    repository.changedFiles(baseCommit, commit),
    repository.patch(baseCommit, commit, maxDiffLength),
  ]);
  if (failed(files)) return files;
  if (failed(patch)) return patch;
  return { baseCommit, adopted: { from, commit }, paths: files.map(({ path }) => path), patch };
}

/** Writes a first brief from the ticket and the diff. The clarifier role, if it runs, improves it later. */
async function writeBrief(
  { layout }: Project,
  { id, adopted }: RunSpec,
  ticket: Ticket,
  { paths, patch }: { paths: string[]; patch: string },
) {
  const artifacts = artifactsIn(layout.ticket(id));
  const objective = withoutHiddenText(ticket.description).trim() || ticket.title;
  const scope = blocks(
    `Begun by hand on ${code(adopted?.from ?? '')}, in:`,
    bullets(paths.slice(0, 100).map((path) => code(path))),
  );
  await artifacts.write('adopted.diff', patch);
  await artifacts.write(
    'brief.md',
    blocks('# Brief', section('Objective', objective), section('Scope', scope)),
  );
  await artifacts.write('story.md', assembleStory(ticket).text);
}
