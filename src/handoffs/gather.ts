// Collects what a ticket's handoff tells, from the artifacts and from git. It changes no file of the work.
import { allAssumptions, answerOf, changeBase, proofFile } from '../effects/stored-artifacts.ts';
import { storedTicket, ticketFile } from '../effects/ticket/read.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Services } from '../model/services.ts';
import { checksOf } from '../model/settings.ts';
import type { State } from '../model/state.ts';
import { stepsOf } from '../model/steps.ts';
import { asPeopleSeeIt } from '../playbooks/envelope.ts';
import { clarifier } from '../playbooks/roles/clarifier.ts';
import { criteriaOf } from '../playbooks/story.ts';
import type { Artifacts } from '../store/artifacts.ts';
import { isFile } from './store.ts';
import type { ChangeSoFar, TicketFacts } from './ticket-facts.ts';

export async function gatherFacts(
  services: Services,
  artifacts: Artifacts,
  state: State,
  isOwned: boolean,
): Promise<TicketFacts> {
  const [ticket, brief, assumptions, changes] = await Promise.all([
    storedTicket({ artifacts }),
    answerOf(clarifier, state, artifacts),
    allAssumptions(state, artifacts),
    changesSoFar(services, state, await changeBase(state, artifacts, services.repository)),
  ]);
  return {
    state,
    isOwned,
    description: asPeopleSeeIt(ticket?.description ?? ''),
    criteria: (ticket ? criteriaOf(ticket, brief) : (brief?.criteria ?? [])).map(asPeopleSeeIt),
    assumptions,
    checks: checksOf(services.settings).map(({ run }) => run),
    changes: failed(changes) ? { unknown: changes.cause } : changes,
    artifacts: await worthReading(artifacts, state),
  };
}

async function changesSoFar(
  { repository, worktrees }: Services,
  state: State,
  base: string,
): Promise<Result<ChangeSoFar[]>> {
  const { marker, branch } = state.work;
  const worktree = await worktrees.held(marker);
  const now = await worktree?.freeze();
  if (failed(now)) return now;
  const isOwnBranch = state.worktree !== undefined || state.isBranchKept;
  const commit = now?.commit ?? (isOwnBranch ? await repository.branchHead(branch) : undefined);
  if (commit === undefined || commit === base) return [];
  const [all, unsaved] = await Promise.all([
    repository.changedFiles(base, commit),
    now && now.head !== commit ? repository.changedFiles(now.head, commit) : [],
  ]);
  if (failed(all)) return all;
  if (failed(unsaved)) return unsaved;
  const unsavedPaths = new Set(unsaved.map(({ path }) => path));
  return all.map((file) => ({ ...file, isCommitted: !unsavedPaths.has(file.path) }));
}

async function worthReading({ pathOf }: Artifacts, state: State): Promise<string[]> {
  const run = state.gateRuns.at(-1)?.run;
  const names = [
    state.escalation && 'escalation.md',
    ...stepsOf(state).map(({ produces }) => produces),
    run === undefined ? undefined : proofFile(run),
    ticketFile,
  ];
  const files = [...new Set(names)].flatMap((name) => (name === undefined ? [] : pathOf(name)));
  const areThere = await Promise.all(files.map(isFile));
  return files.filter((_file, index) => areThere[index]);
}
