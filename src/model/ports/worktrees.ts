// The port for tflo's worktrees, in which agents and checks run, and for the guard on git's hooks and config. A
// "holder" is the id of whoever is using a worktree, usually a claim's id.
import type { Conflict } from '../conflict.ts';
import type { Result } from '../failure.ts';
import type { Denial } from '../sandbox.ts';
import type { Scope } from './processes.ts';

/** The files of a worktree, committed or not, at one moment. Ignored files are left out. */
export interface WorktreeSnapshot {
  head: string;
  tree: string;
}

export type CommitResult =
  /**
   * The branch's head: a new commit, or the old one if there was nothing to commit. The snapshot is present if it
   * is known without another `git status`.
   */
  | { commit: string; snapshot?: WorktreeSnapshot }
  /** A hook that checks the code, such as `pre-commit`, refused the commit. The edits are still in the worktree. */
  | { refusedBy: string; output: string; denials?: Denial[] };

/** Work inside a submodule, which no commit of the repository can hold. */
export interface SubmoduleWork {
  /** From the repository's root, like `files`. */
  path: string;
  isCheckedOut: boolean;
  /** What is changed or new in it, and not committed there. */
  files: string[];
  /** The submodule's head, if its remote is not known to have that commit. */
  unpushed?: string;
}

export interface CommitOptions {
  scope: Scope;
  /** Skips hooks and signing, so that work can always be saved. */
  rescue?: boolean;
  /** Keeps existing commits as they are, even if one contains a check's report or another generated file. */
  keepsCommits?: boolean;
}

export interface Worktree {
  readonly root: string;
  /** The project's folder in the worktree, where agents, checks and `setup` run. */
  readonly dir: string;
  /** A small number, from 1, that no other worktree in use has. */
  readonly slot: number;
  snapshot(): Promise<Result<WorktreeSnapshot>>;
  restore(snapshot: WorktreeSnapshot): Promise<Result>;
  /**
   * Takes a snapshot and wraps its files in a commit that no ref points to, without changing the worktree. With
   * `isToSend`, it fails if a pinned filter has changed, since the new one may be needed to encrypt a file.
   */
  snapshotAsCommit(options?: { isToSend: boolean }): Promise<Result<WorktreeSnapshot & { commit: string }>>;
  /** Saves the current files on a new branch, and returns its name. */
  saveAside(): Promise<Result<string>>;
  /** Whether everything is committed, apart from ignored and copied files. */
  isClean(): Promise<Result<boolean>>;
  /** The commits that anyone has made in this worktree since its branch began, even if no branch has them now. */
  commitsMadeHere(): Promise<Result<string[]>>;
  submoduleWork(): Promise<Result<SubmoduleWork[]>>;
  /** The tracked files that differ from the head, except the checks' reports. */
  changedTracked(): Promise<Result<string[]>>;
  /** Moves the branch back to `onto` and keeps every file, so that the next commit holds all changes since then. */
  uncommit(onto: string): Promise<Result>;
  /**
   * Commits the work onto the worktree's branch, with the repository's hooks and signing. Copied files, and files that
   * `setup`, checks and hooks wrote, are left out. A rejected message or a failed signature is a `refused` failure.
   */
  commit(message: string, options: CommitOptions): Promise<Result<CommitResult>>;
  /** The digests as this worktree sees them. */
  gitConfigDigests(): Promise<Result<GitConfigDigests>>;
  /**
   * Begins a watch, returns the current digests, and saves ("pins") git's filter settings, which an agent could change.
   * While any pin exists, git uses the settings from the first one in all the holder's worktrees. Pins survive a crash,
   * and end when the holder's last worktree is released. `id.key` names the pin, and must be usable as a file name.
   */
  guardGitConfig(id: WatchId): Promise<Result<GitConfigDigests>>;
}

export interface WorktreeRequest {
  /**
   * The gate has a pool of its own, in which no agent works. In the pool `base` no ticket's code ever runs: in place
   * of `commit`, its worktree has the newest commit that `commit` shares with the project's base branch.
   */
  pool: 'work' | 'gate' | 'base';
  /** Asking again with the same holder returns the same worktree. */
  holder: string;
  /** The main holder, if this worktree is for a part of its work, such as a parallel step. */
  partOf?: string;
  /** The id of the ticket. The folder is named after it, and no other ticket ever gets that path. */
  ticket?: string;
  commit: string;
  /**
   * For the work pool: the branch to create at `commit`. If the holder already has its worktree, the files are
   * left as they are. If that worktree was deleted, it is created again from the branch.
   */
  branch?: string;
  /** For roles that only read and comment: a worktree that has never held a `copy` file, and where `setup` is not run. */
  isPlain?: boolean;
  scope: Scope;
  /** Receives the output of `setup`. */
  logFile: string;
  /** Called before `setup` runs. If it fails, `setup` does not run. */
  onSetup?: (command: string) => Promise<Result> | undefined;
}

/** `setup` failed. The worktree stays with its holder, and asking again runs `setup` again. */
export interface SetupFailure {
  command: string;
  output: string;
  /** Absent if it ran out of time. */
  exitCode?: number;
  denials?: Denial[];
}

export interface CombineRequest {
  /** `rebase` replays `from..commit` on `onto`, dropping empty commits. `merge` merges `onto` into `commit`. */
  kind: 'rebase' | 'merge';
  commit: string;
  onto: string;
  /** Where the commit's own work begins, if not at its common ancestor with `onto`. */
  from?: string;
  /** For a merge. */
  message?: string;
  /** A merge that conflicts is committed anyway, as `Conflict` describes. */
  keepsConflicts?: boolean;
  /** The holder's own worktrees are not touched. */
  holder: string;
  scope: Scope;
  /** A trial is never pushed, so it is unsigned and needs no identity. The same inputs give the same id. */
  isTrial?: boolean;
}

export type Combined = { commit: string } | { conflicts: string[]; kept?: Conflict };

export interface Worktrees {
  readonly gitConfigGuard: GitConfigGuard;
  /**
   * Returns a worktree with the `copy` files in place and `setup` run. A gate worktree is always reset to `commit`.
   * The snapshot is present if it is known without another `git status`.
   */
  acquire(
    request: WorktreeRequest,
  ): Promise<Result<{ worktree: Worktree; setupFailure?: SetupFailure; snapshot?: WorktreeSnapshot }>>;
  /** Returns the holder's worktree in the work pool as it is, without running anything in it. */
  findHeld(holder: string): Promise<Worktree | undefined>;
  /** Returns the holder's worktree to its pool, and detaches it from its branch. It is fine if the holder has none. */
  release(pool: WorktreeRequest['pool'], holder: string): Promise<Result>;
  /** The digests as the user's checkout sees them. */
  gitConfigDigests(): Promise<Result<GitConfigDigests>>;
  /** Begins a watch that belongs to no worktree, and returns those digests. */
  guardGitConfig(id: WatchId): Promise<Result<GitConfigDigests>>;
  /** Removes those of the holder's pins for which `isOver` returns true. */
  unpinFilters(holder: string, isOver: (key: string) => boolean): Promise<Result>;
  /** Rebases or merges in a temporary worktree. No hook runs and no ref moves. Commits are signed if git is set to. */
  combine(request: CombineRequest): Promise<Result<Combined>>;
}

/**
 * A digest of each hook, and of each config entry that names a program or a remote. The keys are safe to show:
 * `hook pre-commit`, `config remote.origin.url`. An agent can change these, so tflo compares them.
 */
export type GitConfigDigests = Record<string, string>;

/** `key` distinguishes the watches of one holder. */
export interface WatchId {
  holder: string;
  key: string;
}

/**
 * A watch is a saved copy of the repository's hooks and config. It lasts until they are found unchanged, or until
 * a person accepts or undoes the change.
 */
export interface GitConfigGuard {
  /** Call this before anything untrusted runs. An existing watch with this id is kept. */
  begin(id: WatchId, worktree?: Pick<Worktree, 'root'>): Promise<Result>;
  /** Call this after finding that nothing has changed. */
  end(id: WatchId): Promise<Result>;
  /** Lists what differs from any open watch, by names such as `hook pre-commit`. */
  changes(except?: WatchId): Promise<Result<string[]>>;
  /** Accepts or undoes all those changes, and ends the watches that are over. Returns a backup folder, if it made one. */
  settle(answer: 'accept' | 'restore', isOver: (id: WatchId) => boolean): Promise<Result<string | undefined>>;
}
