// Reads the world for one pass. Whatever cannot be read is left out, and delays only itself.
import type { ConductorSettings } from '../../model/conductor-settings.ts';
import { switchesInForce } from '../../model/conductor-views.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { commentLabels, workLabels } from '../../model/labels.ts';
import { agentOf, isByHand, type Settings } from '../../model/settings.ts';
import { playbookFor } from '../../playbooks/catalogue.ts';
import { dispatchPlaybook } from '../../playbooks/dispatches.ts';
import { answerOnCard } from '../../runtime/card-answers.ts';
import { readBoard } from '../../runtime/ranked-board.ts';
import { lastOf, recentJournals } from '../../store/journal-index.ts';
import { newMarker } from '../../support/markers.ts';
import { journalReader } from '../access.ts';
import { keyOf, type Ledger } from '../decide/ledger.ts';
import type { Snapshot } from '../decide/snapshot.ts';
import type { Stage } from '../ledger-store.ts';
import type { Reading } from './context.ts';
import { cardsIn, readIssues } from './issues.ts';
import { readPulls } from './pulls.ts';

export interface Read {
  scene: Snapshot;
  problems: Failure[];
}

export async function beginReading(
  stage: Stage,
  ledger: Ledger,
): Promise<Result<Read & { reading: Reading }>> {
  const [journal, settings] = await Promise.all([
    journalReader(stage.project, stage.services),
    switchesNow(stage),
  ]);
  if (failed(journal)) return journal;
  const unable = unableJobs(stage.project.settings);
  const scene: Snapshot = {
    now: new Date().toISOString(),
    seed: newMarker(),
    settings,
    work: {},
    live: [],
    unread: [],
    unable,
  };
  const problems: Failure[] = [];
  function miss(problem: Failure, key?: string): void {
    if (!problems.some(({ cause }) => cause === problem.cause)) problems.push(problem);
    if (key !== undefined) scene.unread.push(key);
  }
  return { scene, problems, reading: { ...stage, ledger, journal, miss } };
}

/** `live` are the items whose runs this process is at work on. */
export async function readScene(
  stage: Stage,
  ledger: Ledger,
  live: readonly string[],
): Promise<Result<Read>> {
  const begun = await beginReading(stage, ledger);
  if (failed(begun)) return begun;
  const { scene, problems, reading } = begun;
  const { services, project } = stage;
  // The journals come first: what a finished run has done must show in whatever is read after it.
  await readWork(reading, scene);
  scene.live.push(...live);

  const [tracker, forge] = await Promise.all([services.tracker(), services.forge()]);
  if (failed(tracker)) return tracker;
  if (failed(forge)) return forge;
  const [board, recent] = await Promise.all([readBoard(tracker), recentJournals(project.layout)]);
  const inReview = failed(board) ? [] : cardsIn(board, reading, (role) => role === 'review');
  const tickets = [...inReview, ...recent.readable.map((entries) => lastOf(entries).state.work)].map(
    ({ id }) => id,
  );
  const pulls = forge.pulls ? await readPulls(reading, forge.pulls, [...new Set(tickets)]) : [];

  if (failed(board) && (failed(pulls) || !forge.pulls)) return board;
  if (failed(board)) reading.miss(board);
  else scene.board = await readIssues(reading, tracker, board);
  if (failed(pulls)) reading.miss(pulls);
  else scene.forge = { repo: forge.repo?.toLowerCase() ?? '', pulls };
  return { scene, problems };
}

async function readWork({ ledger, services, journal, miss }: Reading, scene: Snapshot): Promise<void> {
  for (const { ref, run } of Object.values(ledger.items)) {
    const key = keyOf(ref);
    const found = run?.workId === undefined ? undefined : await journal(run.workId);
    if (failed(found)) miss(found, key);
    const entry =
      found && !failed(found) && found.entries.findLast(({ state }) => state.work.marker === run?.marker);
    if (!entry) continue;
    const isLive = found.isOwned && entry === found.entries.at(-1);
    const answer = isLive ? undefined : await answerOnCard(services, entry.state);
    scene.work[key] = { state: entry.state, at: entry.at, hasAnswer: answer && 'type' in answer };
    if (isLive) scene.live.push(key);
  }
}

async function switchesNow({ project }: Stage): Promise<ConductorSettings> {
  const fresh = await project.reopen();
  return switchesInForce(project.settings.conductor, failed(fresh) ? undefined : fresh.settings.conductor);
}

function unableJobs(settings: Settings): Snapshot['unable'] {
  const byHand = [
    ...commentLabels.filter(
      (label) => agentOf(settings, dispatchPlaybook(label).steps[0]?.role).kind === 'manual',
    ),
    ...(isByHand(settings, playbookFor(settings, 'code')) ? workLabels : []),
  ];
  const why = 'That needs an agent, and the agent is "manual". Set "agent" in tflo.json.';
  return Object.fromEntries(byHand.map((job) => [job, why]));
}
