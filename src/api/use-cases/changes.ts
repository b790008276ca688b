// Shows what a ticket has changed. The source is its worktree while it has one, and its commits afterwards.
import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { findChangeBase } from '../../effects/stored-artifacts.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { ChangedFile, Repository } from '../../model/ports/repository.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import { isDelivered, startCommitOf } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { readTicketJournal } from '../../runtime/journals.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { readTail } from '../../store/journal-tail.ts';
import { ifExists, isInside } from '../../support/files.ts';
import { isRepositoryPath } from '../../support/paths.ts';
import { oneLine, shortId } from '../../support/text.ts';
import { refuseTrackedJournals } from '../wiring/git.ts';

export interface Change {
  base: string;
  /** For a worktree, this is a temporary commit of its current files, which no ref points to. */
  commit: string;
  /** The top of the worktree, while there is one. */
  worktree?: string;
  files: ChangedFile[];
}

type FileLocation = { onDisk: string } | { commit: string };

interface TicketCode {
  state: State;
  repository: Repository;
  worktree: Worktree | undefined;
}

export async function readTicketChange(project: Project, id: string): Promise<Result<Change>> {
  const code = await openTicketCode(project, id);
  if (failed(code)) return code;
  const { state, repository, worktree } = code;
  const current = await (worktree ? worktree.snapshotAsCommit() : lastCommit(code));
  if (failed(current)) return current;
  const base = await findChangeBase(state, artifactsIn(project.layout.ticket(state.work.id)), repository);
  const files = await repository.changedFiles(base, current.commit);
  return failed(files) ? files : { base, commit: current.commit, worktree: worktree?.root, files };
}

/** `file` is relative to the repository's root. If the worktree no longer has it, the last commit is tried. */
export async function findFile(project: Project, id: string, file: string): Promise<Result<FileLocation>> {
  if (!isRepositoryPath(file)) return outsideRepository(file);
  const code = await openTicketCode(project, id);
  if (failed(code)) return code;
  const onDisk = code.worktree && (await findFileInside(code.worktree.root, file));
  if (onDisk) return failed(onDisk) ? onDisk : { onDisk };
  const last = await lastCommit(code);
  const text = failed(last) ? last : await code.repository.readFile(last.commit, file);
  if (failed(text)) return text;
  const cause = `Ticket ${id} has no text file "${oneLine(file)}".`;
  return text === undefined ? failure('missing', cause, 'It is deleted, binary or over 5 MB.') : last;
}

/** Returns the file's path, if it exists. It refuses a link out of `root`, which an agent may have made. */
export async function findFileInside(root: string, file: string): Promise<Result<string | undefined>> {
  const [realRoot, realFile] = await Promise.all(
    [root, path.join(root, file)].map((each) => ifExists(realpath(each))),
  );
  if (realRoot === undefined || realFile === undefined) return undefined;
  if (!isInside(realRoot, realFile)) return outsideRepository(file);
  return (await stat(realFile)).isFile() ? path.join(root, file) : undefined;
}

/** Undefined if the file is absent, binary or over 5 MB. */
export async function textAtCommit(project: Project, commit: string, file: string) {
  if (!isRepositoryPath(file)) return outsideRepository(file);
  const git = await adaptersFor(project).git();
  if (failed(git)) return git;
  const text = await git.repository.readFile(commit, file);
  const isGone = typeof text !== 'string' && (await git.repository.resolve(commit)) === undefined;
  return isGone ? commitsGone(`Commit ${shortId(commit)} is`) : text;
}

async function openTicketCode(project: Project, id: string): Promise<Result<TicketCode>> {
  const entries = await readTicketJournal(project, id, readTail);
  if (failed(entries)) return entries;
  const git = await adaptersFor(project).git();
  if (failed(git)) return git;
  const { state } = lastEntryOf(entries);
  const worktree = state.phase === 'idle' ? undefined : await git.worktrees.findHeld(state.work.marker);
  return (await refuseTrackedJournals(project, git)) ?? { state, repository: git.repository, worktree };
}

async function lastCommit(code: TicketCode): Promise<Result<{ commit: string }>> {
  const id = await lastCommitId(code);
  const commit = id === undefined ? undefined : await code.repository.resolve(id);
  return commit === undefined ? commitsGone(`The commits of ticket ${code.state.work.id} are`) : { commit };
}

/** Prefers commit ids from the journal, because the branch may have been deleted, or its name reused. */
export async function lastCommitId({
  state,
  repository,
}: Omit<TicketCode, 'worktree'>): Promise<string | undefined> {
  const { work, outcome, commit, keptCommit, isBranchKept } = state;
  if (isDelivered(outcome)) return commit ?? startCommitOf(work);
  // Unfinished work may have been saved on its branch after the last proof.
  if (keptCommit !== undefined) return keptCommit;
  if (isBranchKept === false || !work.branch) return startCommitOf(work);
  return (
    (await repository.branchHead(work.branch)) ?? commit ?? (isBranchKept ? undefined : startCommitOf(work))
  );
}

export function commitsGone(sentenceStart: string) {
  const fix = 'If the branch is still on the remote, `git fetch` brings it back.';
  return failure('missing', `${sentenceStart} no longer in this clone.`, fix);
}

function outsideRepository(file: string) {
  const cause = `"${oneLine(file)}" leads outside the repository's files.`;
  return failure('refused', cause, "Give a path from the repository's root.");
}
