import type { Result } from '../failure.ts';
import type { Scope } from './processes.ts';
import type { Refs, RefUpdate } from './refs.ts';

/** All the files of a commit or a worktree, from the repository's root. */
export interface PathList extends Iterable<string> {
  has(path: string): boolean;
}

export interface Remote {
  name: string;
  /** As configured, before any `insteadOf`, and without a user name or password. */
  url: string;
  /**
   * Where fetches and pushes really go: each address after `insteadOf` or `pushurl`, and then with the host
   * that ssh's config puts in place of an alias. Absent if both go to `url`.
   */
  resolved?: { fetch: string[]; push: string[] };
}

export interface ChangedFile {
  /** From the repository's root, with forward slashes. */
  path: string;
  change: 'added' | 'modified' | 'deleted' | 'renamed';
  previousPath?: string;
  /** Both are 0 for a binary file. */
  added: number;
  removed: number;
  isBinary?: true;
}

export interface SourceLine {
  path: string;
  line: number;
}

export interface FileAt {
  commit: string;
  path: string;
}

/** The lines that a change adds to one file, by their new numbers, and removes, by their old ones. */
export interface ChangedLines {
  /** The new path, or the old one of a deleted file. */
  path: string;
  added: { line: number; text: string }[];
  removed: { line: number; text: string }[];
}

export interface PastCommit {
  commit: string;
  message: string;
  /** What it adds or changes. For a merge, only what differs from every parent. */
  paths: string[];
}

/** `from` takes the path as that commit has it, mode and all, or its absence. `text` keeps the mode. */
export type FileEdit = { path: string } & ({ from: string } | { text: string } | { remove: true });

/** The person's repository. Nothing here changes their branch, index, stash or files. */
export interface Repository {
  /** The top of the person's checkout. */
  readonly root: string;
  /** The project's folder from `root`, with forward slashes. Empty at the top. */
  readonly prefix: string;
  /** `origin`, or the only remote there is. */
  readonly remote: Remote | undefined;
  /** Undefined on a detached head. */
  currentBranch(): Promise<string | undefined>;
  /** Who commits would be by. Fails, with the commands to run, if git does not know. */
  identity(): Promise<Result<{ name: string; email: string }>>;
  /**
   * The base's newest commit: fetched just now where there is a remote, else the local branch's.
   * Without `branch`, the remote is asked for its default. `branches` names every local and remote branch.
   */
  freshBase(
    branch: string | undefined,
  ): Promise<Result<{ branch: string; commit: string; branches: string[] }>>;
  /** Fetches the remote's branch, rewritten or not, and gives its head. Undefined if the remote has none. */
  fetchBranch(branch: string): Promise<Result<string | undefined>>;
  /** Deletes the remote's branch only if it is still at `commit`, else is `refused`. One that is gone is no failure. */
  deleteRemoteBranch(branch: string, commit: string): Promise<Result>;
  /** The commit that a local branch points at. */
  branchHead(branch: string): Promise<string | undefined>;
  /** Deletes a local branch only if it still points at `commit`. One that is gone is no failure. */
  deleteBranch(branch: string, commit: string): Promise<Result>;
  changedFiles(base: string, commit: string): Promise<Result<ChangedFile[]>>;
  /** Where lines that the commit adds begin a conflict. A Markdown underline of `=======` does not. */
  conflictMarkers(base: string, commit: string): Promise<Result<SourceLine[]>>;
  changedLines(base: string, commit: string): Promise<Result<ChangedLines[]>>;
  /** A digest of the change, which a rebase keeps unless the base changed within three lines of it. */
  diffId(base: string, commit: string): Promise<Result<string>>;
  /** A unified diff for reading. Lockfiles and generated files get one line, and the rest share the room. */
  patch(base: string, commit: string, maxLength: number): Promise<Result<string>>;
  /** Undefined if the file is absent, binary or over 5 MB. */
  readFile(commit: string, path: string): Promise<Result<string | undefined>>;
  /** The same for many files, in their order, without a process for each. */
  readFiles(files: readonly FileAt[]): Promise<Result<(string | undefined)[]>>;
  /** Gives the bytes of files of any size or type in pieces, in order. `index` is the file's place in `files`. */
  streamFiles(files: readonly FileAt[], onBytes: (index: number, bytes: Buffer) => void): Promise<Result>;
  listFiles(commit: string): Promise<Result<PathList>>;
  /** Those of the one-line `texts` that stand in some file of the commit. */
  findTexts(commit: string, texts: readonly string[]): Promise<Result<string[]>>;
  /** The id of the commit that `ref` names. */
  resolve(ref: string): Promise<string | undefined>;
  mergeBase(a: string, b: string): Promise<string | undefined>;
  /** Those of the named branches, local or as last fetched, that hold any of the commits. A remote's is `origin/NAME`. */
  branchesContaining(commits: readonly string[], names: readonly string[]): Promise<Result<string[]>>;
  /** Those in the history of `commit` that the remote's branch once had and no longer has, newest first. */
  droppedCommits(query: DroppedQuery): Promise<Result<string[]>>;
  /** The commits that lead to `commit` and to none of `known`, oldest first. */
  history(commit: string, known: readonly string[]): Promise<Result<PastCommit[]>>;
  /**
   * A child of `parent` with the edits made, which no ref names; the same inputs give the same id.
   * Undefined if the edits change nothing. Of two edits to one path, the later counts.
   */
  compose(parent: string, edits: readonly FileEdit[]): Promise<Result<string | undefined>>;
  /** Where the remote's branch was when it was last pushed or fetched from here. */
  pushedHead(branch: string): Promise<string | undefined>;
  /** Whether git tracks any file at or below this absolute path. */
  tracks(path: string): Promise<boolean>;
  /** Whether git would ignore a new file at this absolute path. */
  ignores(path: string): Promise<boolean>;
  /**
   * Runs the `pre-push` hook as for a push of `commit` to `branch`, and makes sure that no file which should be
   * encrypted is sent in the clear. A no is a `refused` failure. `push` does this itself, once for each commit.
   * Work in progress is checked in a worktree of its own, since an agent may be using the ticket's.
   */
  checkPush(
    commit: string,
    branch: string,
    scope: Scope,
    options?: { isInProgress: boolean },
  ): Promise<Result>;
  /** Pushes exactly `commit`, and by force only as `expected` allows. Pushing it again is no failure. */
  push(commit: string, branch: string, scope: Scope, options?: PushOptions): Promise<Result>;
  /** Fails if there is no remote. */
  refs(): Promise<Result<Refs>>;
}

/** All commits are full ids. */
export interface DroppedQuery {
  branch: string;
  /** Where the branch is now. */
  tip: string;
  commit: string;
  /** This commit and its history are left out. */
  after?: string;
  /** Merges of the branch always count as evidence. With this, so does where this clone has seen it before. */
  usesReflog?: boolean;
}

export interface PushOptions {
  /** The head that may be replaced. If the branch is elsewhere or gone, that is a `busy` failure. */
  expected?: string;
  /** These are made in the same step, or nothing is pushed. */
  along?: readonly RefUpdate[];
}

/** The files of a worktree, committed or not, at one moment. Ignored files are no part of it. */
export interface Snapshot {
  head: string;
  tree: string;
}

export type CommitResult =
  /** The branch's head: a new commit, or the old one if there was nothing to commit. `left` is how that left the worktree, where it is known. */
  | { commit: string; left?: Snapshot }
  /** A hook that judges the code, such as `pre-commit`, said no. The edits are still there. */
  | { refusedBy: string; output: string };

/**
 * A digest of each hook, and of each config entry that names a program or a remote, by a name fit
 * to show (`hook pre-commit`, `config remote.origin.url`). An agent can write these, so tflo compares.
 */
export type Trusted = Record<string, string>;

/** Work inside a submodule, which no commit of the repository can hold. */
export interface SubmoduleWork {
  /** From the repository's root, like `files`. */
  path: string;
  isCheckedOut: boolean;
  /** What is changed or new in it, and not committed there. */
  files: string[];
  /** Its head, if the submodule's remote is not known to have that commit. */
  unpushed?: string;
}

export interface CommitOptions {
  scope: Scope;
  /** No hook runs and nothing is signed, so that work can always be saved. */
  rescue?: boolean;
  /** The commits that are there already stay as they are, even if one holds a report or another byproduct. */
  keepsCommits?: boolean;
}

export interface Worktree {
  /** The top of the worktree. */
  readonly root: string;
  /** The project's folder in it: where agents, checks and `setup` run. */
  readonly dir: string;
  /** A small number, from 1, that no other worktree in use has. */
  readonly slot: number;
  snapshot(): Promise<Result<Snapshot>>;
  restore(snapshot: Snapshot): Promise<Result>;
  /**
   * A snapshot with a commit of its files, which no ref names. The worktree is left as it is.
   * One that `isToSend` is refused while a pin holds a filter back, since that may be one that encrypts.
   */
  freeze(options?: { isToSend: boolean }): Promise<Result<Snapshot & { commit: string }>>;
  /** Puts the files as they stand on a new branch, and gives its name. */
  saveAside(): Promise<Result<string>>;
  /** Whether nothing is uncommitted, ignored and copied files aside. */
  isClean(): Promise<Result<boolean>>;
  /** The commits that anyone has made in this worktree since its branch began, even if no branch has them now. */
  commitsMadeHere(): Promise<Result<string[]>>;
  submoduleWork(): Promise<Result<SubmoduleWork[]>>;
  /** The tracked files that differ from the head, except the checks' reports. */
  changedTracked(): Promise<Result<string[]>>;
  /** Takes the branch back to `onto` and leaves every file, so that the next commit holds all since then. */
  uncommit(onto: string): Promise<Result>;
  /**
   * Commits the work onto the worktree's branch, with the repository's hooks and signing. Copied files, and
   * what `setup`, checks and hooks wrote, are no work. A refused message or a failed signature is a `refused` failure.
   */
  commit(message: string, options: CommitOptions): Promise<Result<CommitResult>>;
  trusted(): Promise<Result<Trusted>>;
  /**
   * While any pin is left, git runs the filters as they were at the first one, in all the holder's worktrees
   * and its parts'. Pins outlive the process, and end with the last of those. `key` is fit for a file's name.
   */
  pinFilters(key: string): Promise<Result>;
}

export interface WorktreeRequest {
  /** The gate's pool is its own: no agent is pointed at it. */
  pool: 'work' | 'gate';
  /** Unique to one claim. Asking again with the same holder gives the same worktree. */
  holder: string;
  /** The holder for whom this one does a part of the work. */
  partOf?: string;
  /** The id of the ticket that works in it. The folder is named after the ticket, and no other ever gets that path. */
  ticket?: string;
  commit: string;
  /**
   * Work pool only: the branch to make at `commit`. If the holder already has its worktree, the files are
   * left exactly as they are; if that was deleted, it is made again from the branch.
   */
  branch?: string;
  /** Work pool only, for roles that read and comment: it has never held a `copy` file, and `setup` is not run. */
  isPlain?: boolean;
  scope: Scope;
  /** Gets the output of `setup`. */
  logFile: string;
  /** Awaited before `setup` runs, which it does not if this fails. */
  onSetup?: (command: string) => Promise<Result> | undefined;
}

/** `setup` failed. The worktree stays with its holder, and asking again runs `setup` again. */
export interface SetupFailure {
  command: string;
  output: string;
  /** Absent if it ran out of time. */
  exitCode?: number;
}

export interface CombineRequest {
  /** `rebase` replays `from..commit` on `onto`, less what becomes empty. `merge` merges `onto` into `commit`. */
  kind: 'rebase' | 'merge';
  commit: string;
  onto: string;
  /** For a rebase. Without it, all that `onto` lacks is replayed. */
  from?: string;
  /** For a merge. */
  message?: string;
  /** Any worktree that it holds is left alone. */
  holder: string;
  scope: Scope;
  /** Never to be pushed: it is not signed, needs no identity, and the same inputs give the same id. */
  isTrial?: boolean;
}

export type Combined = { commit: string } | { conflicts: string[] };

/** `key` tells one holder's watches apart. */
export interface WatchId {
  holder: string;
  key: string;
}

/** Remembers git's hooks and settings for the whole repository, until they are found unchanged or a person answers. */
export interface GitWatches {
  /** Call before anything untrusted runs. A watch that has not ended stays as it is. */
  begin(id: WatchId, worktree?: Pick<Worktree, 'root'>): Promise<Result>;
  /** Call once nothing is found to have changed. */
  end(id: WatchId): Promise<Result>;
  /** What differs from any watch that has not ended, by names such as `hook pre-commit`. */
  changes(except?: WatchId): Promise<Result<string[]>>;
  /** Accepts or undoes all of those changes, and ends the watches that are over. Gives a folder with a copy of what it undid. */
  settle(answer: 'accept' | 'restore', isOver: (id: WatchId) => boolean): Promise<Result<string | undefined>>;
}

export interface Worktrees {
  readonly watches: GitWatches;
  /** A worktree with `copy` files in place and `setup` run. A gate worktree is always reset to `commit`. `left` is its snapshot, where that is known. */
  acquire(
    request: WorktreeRequest,
  ): Promise<Result<{ worktree: Worktree; setupFailure?: SetupFailure; left?: Snapshot }>>;
  /** The holder's work worktree as it stands, without running anything in it. */
  held(holder: string): Promise<Worktree | undefined>;
  /** Returns the holder's worktree to its pool and lets go of its branch. Having none is no failure. */
  release(pool: 'work' | 'gate', holder: string): Promise<Result>;
  /** As the person's checkout has them. */
  trusted(): Promise<Result<Trusted>>;
  unpinFilters(holder: string, isOver: (key: string) => boolean): Promise<Result>;
  /** Works in a plain worktree of its own. No hook runs and no ref moves. Signs where git is set to. */
  combine(request: CombineRequest): Promise<Result<Combined>>;
}
