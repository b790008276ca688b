import type { Remote } from '../../model/ports/git.ts';
import type { Environment, Processes } from '../../model/ports/processes.ts';
import type { Layout } from './discover.ts';
import type { Facts } from './facts.ts';
import type { Git } from './git.ts';
import type { RemoteConfig } from './remote-config.ts';

export interface GitOptions {
  /** The project's folder, which may be a subfolder of the repository, or of a linked worktree. */
  folder: string;
  env: Environment;
  /** TFLO_HOME. Pools, leases and locks go below it, in a folder for each repository. */
  home: string;
  processes: Processes;
  /** Undefined: chosen from the worktree's lockfile. Empty: nothing runs. */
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
  /** Tells the person of work that was saved without being asked for. */
  notify?: (text: string) => void;
  /** Asked only for a fetch or a push over https. */
  credential?: (remote: Remote) => Promise<{ host: string; token: string } | undefined>;
}

/** What opening the repository found out. */
export interface Context extends Layout, RemoteConfig {
  options: GitOptions;
  /** Runs at the top of the person's checkout. */
  git: Git;
  /** This repository's folder below TFLO_HOME. It may not exist yet. */
  store: string;
  facts: Facts;
  /** The commit of each gate worktree that this process has finished resetting, by the worktree's name. */
  cleanedGates: Map<string, string>;
  /** The last commit that passed `checkPush`, by branch. */
  checkedPushes: Map<string, string>;
  /** Until a worktree has been handed out, nothing of an agent's can have run for this command. */
  hasLentWorktree?: true;
}
