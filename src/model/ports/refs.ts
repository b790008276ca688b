// Access to the refs below `refs/tflo/` on the git remote, through which several machines share their state, and pull
// requests get their screenshots.
import type { Result } from '../failure.ts';

/** A compare-and-swap of one ref. `name` is relative to `refs/tflo/`, and undefined stands for a missing ref. */
export interface RefUpdate {
  name: string;
  from: string | undefined;
  to: string | undefined;
}

/** A commit that only carries text files. Its parents are the commits that must be sent with it. */
export interface StateBundle {
  message: string;
  files: ReadonlyMap<string, string>;
  parents?: readonly string[];
}

export const maxBundleFiles = 2000;
export const maxBundleFileBytes = 4 * 2 ** 20;
export const maxBundleBytes = 64 * 2 ** 20;

/** Whether a bundle may hold a file with this name. The name must stay inside its folder on every platform. */
export function isBundlePath(file: string): boolean {
  const parts = file.split('/');
  const isPlain = (part: string) => /^\w[\w.-]{0,199}$/.test(part) && !part.endsWith('.');
  return parts.length <= 8 && parts.every(isPlain);
}

/** The clone receives the refs' objects, but creates no local refs for them. */
export interface Refs {
  /** Maps each ref to its commit, without transferring any objects. */
  list(): Promise<Result<Map<string, string>>>;
  /** Fetches the commits that the clone lacks. If it has them all, no request is made. */
  fetch(commits: readonly string[]): Promise<Result>;
  /** Creates a local commit for each bundle, and returns their ids in order. */
  write(bundles: readonly StateBundle[]): Promise<Result<string[]>>;
  /** Creates a local commit with files of any type, given as their names and where they are. The same files give the same id. */
  writeFiles(message: string, files: ReadonlyMap<string, string>): Promise<Result<string>>;
  /** Reads a fetched bundle. It fails as `damaged` if that has a link or an invalid path, or is too large. */
  read(commit: string): Promise<Result<Map<string, string>>>;
  /** Applies all of the updates or none. After a failure other than `refused`, it is unknown which happened. */
  update(updates: readonly RefUpdate[]): Promise<Result>;
  /** Estimates the size of a push of `commit` to a remote that already has `known`. */
  bytesToSend(commit: string, known: string): Promise<Result<number>>;
}
