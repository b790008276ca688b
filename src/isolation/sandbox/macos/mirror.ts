// Seatbelt can only allow or deny a path, and cannot put something else there. So each process gets a mirror: a folder
// that looks as the root would with the mounts applied, made of links and files. Its HOME is in there, and so is any
// path in its arguments and variables that the machine's own files cannot serve.
import { lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../../model/sandbox.ts';
import { mountAt, showsRealFiles, traceLinks } from '../mounts.ts';
import { entriesOf } from '../user-paths.ts';

/** Call this before the process starts, while nothing else can change the folder. `mounts` are arranged. */
export function buildMirror(mirror: string, mounts: readonly Mount[]): void {
  for (const [index, mount] of mounts.entries()) {
    // The link to the parent already leads to it, and the profile does the rest.
    const isLinked = showsRealFiles(mount) && showsRealFiles(mountAt(mounts.slice(0, index), mount.path));
    if (mount.kind === 'hidden' || isLinked) continue;
    const file = path.resolve(mirror + mount.path);
    if (file !== mirror) makeFolder(mirror, path.dirname(file));
    rmSync(file, { force: true });
    if (mount.kind === 'temporary') mkdirSync(file);
    else if (mount.kind === 'file') writeFileSync(file, mount.content);
    else if (mount.kind === 'link') symlinkSync(mirror + path.resolve(mount.path, '..', mount.target), file);
    else symlinkSync(mount.source ?? mount.path, file);
  }
}

/** A link on the way becomes a folder of links to its entries, so that nothing is ever created among real files. */
function makeFolder(mirror: string, folder: string): void {
  if (folder !== mirror) makeFolder(mirror, path.dirname(folder));
  const found = lstatSync(folder, { throwIfNoEntry: false });
  if (found?.isDirectory()) return;
  const target = found?.isSymbolicLink() ? readlinkSync(folder) : undefined;
  rmSync(folder, { force: true });
  mkdirSync(folder);
  if (target === undefined) return;
  for (const { name } of entriesOf(target)) symlinkSync(path.join(target, name), path.join(folder, name));
}

/** Returns `text` unchanged, unless it is a path that exists only in the mirror. */
export function relocate(text: string, mirror: string, mounts: readonly Mount[]): string {
  if (!/^\/.*$/.test(text)) return text;
  const mount = mountAt(mounts, traceLinks(text).realPath);
  return !mount || mount.kind === 'hidden' || showsRealFiles(mount) ? text : mirror + text;
}

/** What the mirror's links need of the machine's files. The real files at an imitated path are hidden. */
export function realMounts(mounts: readonly Mount[]): Mount[] {
  const sources = mounts.flatMap((mount): Mount[] =>
    'source' in mount && mount.source !== undefined ? [{ kind: mount.kind, path: mount.source }] : [],
  );
  const own = mounts.map((mount): Mount =>
    mount.kind === 'link' || showsRealFiles(mount) ? mount : { kind: 'hidden', path: mount.path },
  );
  return [...own, ...sources];
}
