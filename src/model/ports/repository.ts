// The port for the user's git repository: its commits, its branches and its remote. worktrees.ts has the worktrees.
import type { Result } from '../failure.ts';
import type { Scope } from './processes.ts';
import type { Refs, RefUpdate } from './refs.ts';

/** The paths of all files in a commit or a worktree, relative to the repository's root. */
export interface PathList extends Iterable<string> {
  has(path: string): boolean;
}

export interface Remote {
  name: string;
  /** As configured, before any `insteadOf`, and without a user name or password. */
  url: string;
  /**
   * Where fetches and pushes really go: the address after `insteadOf` or `pushurl`, and that address with an ssh
   * alias resolved. Absent if both go to `url`.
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
  /** The paths that it adds or changes. For a merge, only those that differ from every parent. */
  paths: string[];
}

/** `from` copies the path from that commit, with its mode, or deletes it if it is absent there. `text` keeps the mode. */
export type FileEdit = { path: string } & ({ from: string } | { text: string } | { remove: true });

/** No method changes the user's current branch, index, stash or files. */
export interface Repository {
  /** The root of the user's checkout. */
  readonly root: string;
  /** The project's folder relative to `root`, with forward slashes. It is empty if they are the same. */
  readonly prefix: string;
  /** `origin`, or the only remote there is. */
  readonly remote: Remote | undefined;
  /** Undefined on a detached head. */
  currentBranch(): Promise<string | undefined>;
  /** The author of new commits. If git has none, the failure names the commands to run. */
  identity(): Promise<Result<{ name: string; email: string }>>;
  /**
   * Finds the base's newest commit: fetched from the remote if there is one, and otherwise the local branch's.
   * Without `branch`, the remote's default branch is used. `branches` lists every local and remote branch.
   */
  freshBase(
    branch: string | undefined,
  ): Promise<Result<{ branch: string; commit: string; branches: string[] }>>;
  /** Fetches the remote's branch, even if it was rewritten, and returns its head. Returns undefined if there is none. */
  fetchBranch(branch: string): Promise<Result<string | undefined>>;
  /** Deletes the remote's branch, or fails as `refused` if it is no longer at `commit`. A missing branch is fine. */
  deleteRemoteBranch(branch: string, commit: string): Promise<Result>;
  /** The commit that a local branch points at. */
  branchHead(branch: string): Promise<string | undefined>;
  /** Deletes a local branch only if it still points at `commit`. A missing branch is fine. */
  deleteBranch(branch: string, commit: string): Promise<Result>;
  /** Fails if the local branch is checked out anywhere, so that it must not be moved. */
  checkBranchIsFree(branch: string): Promise<Result>;
  /** Creates or moves a local branch, unless it is checked out, or has commits that both `commit` and `replaced` lack. */
  advanceBranch(branch: string, commit: string, replaced: string): Promise<Result>;
  changedFiles(base: string, commit: string): Promise<Result<ChangedFile[]>>;
  /** Finds the conflict markers (`<<<<<<<`) that the commit adds. */
  conflictMarkers(base: string, commit: string): Promise<Result<SourceLine[]>>;
  changedLines(base: string, commit: string): Promise<Result<ChangedLines[]>>;
  /** A digest of the change. A rebase keeps it, unless the base changed within three lines of the change. */
  diffId(base: string, commit: string): Promise<Result<string>>;
  /** A unified diff for reading. Lockfiles and generated files get one line each, and the rest share `maxLength`. */
  patch(base: string, commit: string, maxLength: number): Promise<Result<string>>;
  /** The whole unified diff, as git prints it. */
  fullPatch(base: string, commit: string): Promise<Result<string>>;
  /** Undefined if the file is absent, binary or over 5 MB. */
  readFile(commit: string, path: string): Promise<Result<string | undefined>>;
  /** Like `readFile` for many files, in their order, without a git process for each. */
  readFiles(files: readonly FileAt[]): Promise<Result<(string | undefined)[]>>;
  /**
   * Streams files of any size or type in chunks. `index` is the file's position in `files`. A Git LFS file comes
   * twice: as its pointer, and later as its content, with `isLfs`.
   */
  streamFiles(
    files: readonly FileAt[],
    onBytes: (index: number, bytes: Buffer, isLfs?: true) => void,
  ): Promise<Result>;
  /** Brings the known secrets up to date, including those of large files, which opening does not read. */
  learnSecrets(): Promise<Result>;
  listFiles(commit: string): Promise<Result<PathList>>;
  /** Returns those of the one-line `texts` that occur in some file of the commit. */
  findTexts(commit: string, texts: readonly string[]): Promise<Result<string[]>>;
  /** Returns those of `words` that are a whole word in some file of the commit that matches no glob in `except`. */
  findWords(commit: string, words: readonly string[], except: readonly string[]): Promise<Result<string[]>>;
  /** The id of the commit that `ref` names. */
  resolve(ref: string): Promise<string | undefined>;
  mergeBase(a: string, b: string): Promise<string | undefined>;
  /** Returns the named branches, local or as last fetched (`origin/NAME`), that contain any of the commits. */
  branchesContaining(commits: readonly string[], names: readonly string[]): Promise<Result<string[]>>;
  /** Returns the ancestors of `commit` that a force-push has removed from the remote's branch, newest first. */
  droppedCommits(query: DroppedQuery): Promise<Result<string[]>>;
  /** Lists the commits reachable from `commit` and from none of `known`, oldest first. */
  history(commit: string, known: readonly string[]): Promise<Result<PastCommit[]>>;
  /**
   * Creates a child of `parent` with the edits, which no ref points to. The same inputs give the same id. Returns
   * undefined if the edits change nothing. If two edits have the same path, the later one wins.
   */
  compose(parent: string, edits: readonly FileEdit[]): Promise<Result<string | undefined>>;
  /** Where the remote's branch was when it was last pushed or fetched from here. */
  pushedHead(branch: string): Promise<string | undefined>;
  /** Whether git tracks any file at or below this absolute path. */
  tracks(path: string): Promise<boolean>;
  /** Whether git would ignore a new file at this absolute path. */
  ignores(path: string): Promise<boolean>;
  /**
   * Runs the `pre-push` hook as for a push of `commit` to `branch`, and checks that no file which should be
   * encrypted is in plain text. Either can fail as `refused`. `push` calls this itself, once for each commit.
   * Work in progress is checked in a separate worktree, since an agent may be using the ticket's.
   */
  checkPush(
    commit: string,
    branch: string,
    scope: Scope,
    options?: { isInProgress: boolean },
  ): Promise<Result>;
  /** Pushes exactly `commit`, by force only as `expected` allows. It is safe to repeat. */
  push(commit: string, branch: string, scope: Scope, options?: PushOptions): Promise<Result>;
  /** Fails if there is no remote. */
  refs(): Promise<Result<Refs>>;
}

/** The arguments of `droppedCommits`. All commits are full ids. */
export interface DroppedQuery {
  branch: string;
  /** Where the branch is now. */
  tip: string;
  commit: string;
  /** This commit and its history are left out. */
  after?: string;
  /** Merge commits always show where the branch once was. With this, the clone's reflog is used too. */
  usesReflog?: boolean;
}

export interface PushOptions {
  /** The head that may be replaced. If the branch is elsewhere or gone, that is a `busy` failure. */
  expected?: string;
  /** These refs are updated atomically with the branch. */
  along?: readonly RefUpdate[];
}
