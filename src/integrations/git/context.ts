// The options for opening a repository, and the state that all the git code shares once it is open.
import type { Environment, Processes } from '../../model/ports/processes.ts';
import type { PathList, Remote } from '../../model/ports/repository.ts';
import type { memoize } from '../../support/memoize.ts';
import type { Git } from './git.ts';
import type { RemoteConfig } from './remote-config.ts';

export interface GitOptions {
  /** The project's folder, which may be a subfolder of the repository, or of a linked worktree. */
  folder: string;
  env: Environment;
  /** TFLO_HOME. Pools, leases and locks go below it, in a folder for each repository. */
  home: string;
  processes: Processes;
  /** The install command. If undefined, it is chosen from the worktree's lockfile. If empty, nothing runs. */
  setup: string | undefined;
  setupTimeoutMs: number;
  /** The `base` setting. */
  base?: string;
  /** Globs, from the project's folder, of ignored files that worktrees need. */
  copy: readonly string[];
  /** Absolute paths in the checkout, whose counterparts in a worktree are left out of every commit. */
  neverCommit: readonly string[];
  /** Globs, from the project's folder, of the reports that the checks write. They are never committed. */
  reports?: readonly string[];
  /** Tells the user about work that tflo saved or left out without being asked. */
  notify?: (text: string) => void;
  /** Supplies a token. It is called only for a fetch or a push over https. */
  credential?: (remote: Remote) => Promise<{ host: string; token: string } | undefined>;
}

export interface GitContext extends RemoteConfig {
  options: GitOptions;
  root: string;
  /** The project's folder, relative to `root`. */
  prefix: string;
  /** The git folder that the checkout shares with every worktree. */
  commonDir: string;
  /** Runs git at the root of the user's checkout. */
  git: Git;
  /** This repository's folder below TFLO_HOME. It may not exist yet. */
  dataDir: string;
  /** Answers that never change for a given commit. */
  cache: { trees: ReturnType<typeof memoize<string>>; files: ReturnType<typeof memoize<PathList>> };
  /** The commit of each gate worktree that this process has finished resetting, by the worktree's name. */
  gateWorktreeCommits: Map<string, string>;
  /** The last commit that passed `checkPush`, by branch. */
  checkedPushes: Map<string, string>;
  /** Set once a worktree has been handed out. Until then, this command cannot have run an agent. */
  hasAcquiredWorktree?: true;
}
