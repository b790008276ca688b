// Reads the snapshot for one pass. An unreadable issue or pull request is left out, and delays no other.
import { effectiveConductorSettings } from '../../model/conductor-views.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { commentLabels, workLabels } from '../../model/labels.ts';
import { agentOf, isManual, type Settings } from '../../model/settings.ts';
import { playbookFor } from '../../playbooks/catalogue.ts';
import { commentJobPlaybook } from '../../playbooks/comment-jobs.ts';
import { readBoard } from '../../runtime/skip-tickets.ts';
import { readAnswerFromTracker } from '../../runtime/tracker-answers.ts';
import { lastEntryOf, recentJournals } from '../../store/journal-index.ts';
import { newRandomId } from '../../support/process-tags.ts';
import { journalReader } from '../access.ts';
import { keyOf, type Ledger } from '../decide/ledger.ts';
import type { Snapshot } from '../decide/snapshot.ts';
import type { ConductorContext } from '../ledger-store.ts';
import type { ReadContext } from './context.ts';
import { ticketsInLists, readIssues } from './issues.ts';
import { readPulls } from './pulls.ts';

interface SnapshotRead {
  snapshot: Snapshot;
  problems: Failure[];
}

/** Returns an empty snapshot, and the context in which to fill it. */
export async function beginReading(
  context: ConductorContext,
  ledger: Ledger,
): Promise<Result<SnapshotRead & { reading: ReadContext }>> {
  const { project, services } = context;
  const [journal, reopened] = await Promise.all([journalReader(project, services), project.reopen()]);
  if (failed(journal)) return journal;
  const latestSettings = failed(reopened) ? undefined : reopened.settings.conductor;
  const settings = effectiveConductorSettings(project.settings.conductor, latestSettings);
  const unavailable = findUnavailableJobs(project.settings);
  const [now, seed] = [new Date().toISOString(), newRandomId()];
  const snapshot: Snapshot = { now, seed, settings, runs: {}, running: [], unreadable: [], unavailable };
  const problems: Failure[] = [];
  function reportUnreadable(problem: Failure, key?: string): void {
    if (!problems.some(({ cause }) => cause === problem.cause)) problems.push(problem);
    if (key !== undefined) snapshot.unreadable.push(key);
  }
  return { snapshot, problems, reading: { ...context, ledger, journal, reportUnreadable } };
}

/** `running` has the keys of the subjects whose jobs this process is running. */
export async function readSnapshot(
  context: ConductorContext,
  ledger: Ledger,
  running: readonly string[],
): Promise<Result<SnapshotRead>> {
  const begun = await beginReading(context, ledger);
  if (failed(begun)) return begun;
  const { snapshot, problems, reading } = begun;
  const { services, project } = context;
  // The journals are read first, so that the tracker and the forge already show what a finished job has done.
  await readRuns(reading, snapshot);
  snapshot.running.push(...running);

  const [tracker, forge] = await Promise.all([services.tracker(), services.forge()]);
  if (failed(tracker)) return tracker;
  if (failed(forge)) return forge;
  const [board, recent] = await Promise.all([readBoard(tracker), recentJournals(project.layout)]);
  const inReview = failed(board) ? [] : ticketsInLists(board, reading, (role) => role === 'review');
  const recentRuns = recent.readable.map((entries) => lastEntryOf(entries).state.work);
  const ticketIds = [...inReview, ...recentRuns].map(({ id }) => id);
  const pulls = forge.pulls ? await readPulls(reading, forge.pulls, [...new Set(ticketIds)]) : [];

  if (failed(board) && (failed(pulls) || !forge.pulls)) return board;
  if (failed(board)) reading.reportUnreadable(board);
  else snapshot.board = await readIssues(reading, tracker, board);
  if (failed(pulls)) reading.reportUnreadable(pulls);
  else snapshot.forge = { repo: forge.repo?.toLowerCase() ?? '', pulls };
  return { snapshot, problems };
}

async function readRuns({ ledger, services, journal, reportUnreadable }: ReadContext, snapshot: Snapshot) {
  for (const { ref, run } of Object.values(ledger.items)) {
    const key = keyOf(ref);
    const found = run?.workId === undefined ? undefined : await journal(run.workId);
    if (failed(found)) reportUnreadable(found, key);
    const entry =
      found && !failed(found) && found.entries.findLast(({ state }) => state.work.marker === run?.marker);
    if (!entry) continue;
    const isLive = found.isOwned && entry === found.entries.at(-1);
    const answer = isLive ? undefined : await readAnswerFromTracker(services, entry.state);
    snapshot.runs[key] = { state: entry.state, at: entry.at, hasAnswer: answer && 'type' in answer };
    if (isLive) snapshot.running.push(key);
  }
}

function findUnavailableJobs(settings: Settings): Snapshot['unavailable'] {
  const manualJobs = [
    ...commentLabels.filter(
      (label) => agentOf(settings, commentJobPlaybook(label).steps[0]?.role).kind === 'manual',
    ),
    ...(isManual(settings, playbookFor(settings, 'code')) ? workLabels : []),
  ];
  const why = 'That needs an agent, and the agent is "manual". Set "agent" in tflo.json.';
  return Object.fromEntries(manualJobs.map((job) => [job, why]));
}
