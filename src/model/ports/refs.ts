import type { Result } from '../failure.ts';

/** A compare-and-swap of one ref. Its name is from `refs/tflo/`, and undefined means that it is absent. */
export interface RefUpdate {
  name: string;
  from: string | undefined;
  to: string | undefined;
}

/** A commit that only carries text files. Its parents are the commits that must travel with it. */
export interface StateBundle {
  message: string;
  files: ReadonlyMap<string, string>;
  parents?: readonly string[];
}

export const maxParcelFiles = 2000;
export const maxParcelFileBytes = 4 * 2 ** 20;
export const maxParcelBytes = 64 * 2 ** 20;

/** Whether a parcel may have a file of this name: one that stays in its folder on every platform. */
export function isParcelPath(file: string): boolean {
  const parts = file.split('/');
  const isPlain = (part: string) => /^\w[\w.-]{0,199}$/.test(part) && !part.endsWith('.');
  return parts.length <= 8 && parts.every(isPlain);
}

/** The remote's refs below `refs/tflo/`. The clone gets their objects, and no ref of its own. */
export interface Refs {
  /** Each name's commit. It transfers no object. */
  list(): Promise<Result<Map<string, string>>>;
  /** Gets those of the commits that the clone lacks. If it has them all, the remote is not asked. */
  fetch(commits: readonly string[]): Promise<Result>;
  /** Gives the commits' ids, in order. */
  write(parcels: readonly StateBundle[]): Promise<Result<string[]>>;
  /** A fetched parcel's files. One with a link, an odd path, or too much in it is `damaged`. */
  read(commit: string): Promise<Result<Map<string, string>>>;
  /** All of the updates, or none. After a failure other than `refused`, either may be so. */
  update(updates: readonly RefUpdate[]): Promise<Result>;
  /** About how much a push of `commit` sends to a remote that has `known`. */
  bytesToSend(commit: string, known: string): Promise<Result<number>>;
}
