import type { Result } from '../failure.ts';
import type { Scope } from './processes.ts';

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

/**
 * A digest of each hook, and of each config entry that names a program or a remote, by a name fit
 * to show (`hook pre-commit`, `config remote.origin.url`). An agent can write these, so tflo compares.
 */
export type Trusted = Record<string, string>;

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
