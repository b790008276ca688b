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
