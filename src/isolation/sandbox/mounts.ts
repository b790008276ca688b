// Turns a list of wanted mounts into one that can be applied in order: every path is a real path, parents come
// before their children, and nothing is mounted that would change nothing. The calls are synchronous because there
// are hundreds of them for each process, and the kernel answers them from memory.
import { lstatSync, readlinkSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../model/sandbox.ts';

const maxLinks = 40;

/** Whether `file` is `folder` or lies below it. This is `isInside` for normalised paths, and many times faster. */
export function covers(folder: string, file: string): boolean {
  return file.startsWith(folder) && (folder === '/' || (file[folder.length] ?? '/') === '/');
}

/** Returns undefined for a path that is missing, or that this user may not look at. */
export function statOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/**
 * Follows the links in a path as far as it exists, and returns each link that it passed. Paths that are traced
 * together can share `targets`, so that their common folders are examined once.
 */
export function traceLinks(
  file: string,
  targets = new Map<string, string | undefined>(),
): { realPath: string; links: Mount[] } {
  const links: Mount[] = [];
  const remaining = file.split('/');
  let realPath = '/';
  for (let name = remaining.shift(); name !== undefined; name = remaining.shift()) {
    const next = path.join(realPath, name);
    if (!targets.has(next)) targets.set(next, linkTarget(next));
    const target = links.length < maxLinks ? targets.get(next) : undefined;
    if (target === undefined) {
      realPath = next;
      continue;
    }
    links.push({ kind: 'link', path: next, target });
    remaining.unshift(...target.split('/'));
    if (path.isAbsolute(target)) realPath = '/';
  }
  return { realPath, links };
}

export const isLink = (file: string) => linkTarget(file) !== undefined;

function linkTarget(file: string): string | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(file) : undefined;
  } catch {
    return undefined;
  }
}

/** Finds the mount that decides what a real path looks like. `mounts` is a result of `arrangeMounts`. */
export function mountAt(mounts: readonly Mount[], realPath: string): Mount | undefined {
  return mounts.findLast((mount) => mount.kind !== 'link' && covers(mount.path, realPath));
}

/** Whether the mount shows the machine's own files at their own paths. */
export function showsRealFiles(mount: Mount | undefined): boolean {
  return (mount?.kind === 'read' || mount?.kind === 'write') && mount.source === undefined;
}

/** If two mounts have the same real path, the later one wins. */
export function arrangeMounts(wanted: readonly Mount[]): Mount[] {
  const byPath = new Map<string, Mount>();
  const targets = new Map<string, string | undefined>();
  for (const mount of wanted) {
    if (mount.kind === 'link') {
      byPath.set(mount.path, mount);
      continue;
    }
    const isShared = mount.kind === 'read' || mount.kind === 'write';
    if (isShared && !statOf(mount.source ?? mount.path)) continue;
    const { realPath, links } = traceLinks(mount.path, targets);
    if (mount.kind !== 'hidden') for (const link of links) byPath.set(link.path, link);
    byPath.set(realPath, { ...mount, path: realPath });
  }
  const arranged: Mount[] = [];
  for (const mount of [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1)))
    if (isNeeded(mount, mountAt(arranged, mount.path))) arranged.push(mount);
  return arranged;
}

function isNeeded(mount: Mount, parent: Mount | undefined): boolean {
  if (parent?.kind !== 'read' && parent?.kind !== 'write')
    return (
      mount.kind !== 'hidden' || (parent?.kind !== 'hidden' && statOf(mount.path)?.isDirectory() === true)
    );
  if (mount.kind === 'link') return false;
  if (mount.kind === parent.kind && showsRealFiles(mount) && showsRealFiles(parent)) return false;
  // A mount point that does not exist would have to be created in a real folder, and would stay there.
  const mountPoint = path.join(parent.source ?? parent.path, path.relative(parent.path, mount.path));
  return statOf(mountPoint) !== undefined;
}
