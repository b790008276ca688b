// A commit of the repository holds only the id of a submodule's commit, and none of the work inside it.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { SubmoduleWork } from '../../../model/ports/worktrees.ts';
import { exists, listFolder, writeAtomically } from '../../../support/files.ts';
import { digest } from '../../../support/text.ts';
import type { Git } from '../git.ts';
import { toBytes } from '../output.ts';
import { literal } from '../paths.ts';
import { readExtras } from '../pool/extras.ts';
import type { Site } from '../pool/site.ts';
import { stampOf, type Stamped } from '../pool/untracked.ts';
import { moveToSaved, savedFolder } from './saved-files.ts';

interface Submodule {
  /** From the worktree's top, like `edits`. */
  path: string;
  isCheckedOut: boolean;
  /** Its changed and new files. */
  edits: Stamped[];
  /** Its head, if no remote is known to have that commit. */
  unpushed?: string;
}

const published = ['--not', '--remotes'];

export function hasSubmodules(root: string): Promise<boolean> {
  return exists(path.join(root, '.gitmodules'));
}

/** The paths that `.gitmodules` lists. */
export async function declaredSubmodules(git: Git): Promise<string[]> {
  if (!(await hasSubmodules(git.options.cwd))) return [];
  const entries = await git.list([
    'config',
    '-z',
    '--file=.gitmodules',
    '--get-regexp',
    String.raw`^submodule\..*\.path$`,
  ]);
  // Git also fails if the file lists none.
  return failed(entries)
    ? []
    : entries.map((entry) => entry.slice(entry.indexOf('\n') + 1).replace(/\/$/, ''));
}

/** With the submodules inside them. What `start` points to counts as pushed. */
async function readSubmodules(site: Site, start: string, parent = ''): Promise<Result<Submodule[]>> {
  const git = site.git.with({ cwd: path.join(site.root, parent) });
  const declared = await declaredSubmodules(git);
  if (declared.length === 0) return [];
  const entries = await git.list(['ls-files', '-z', '--stage', '--', ...declared.map(literal)]);
  if (failed(entries)) return entries;
  const found: Submodule[] = [];
  for (const name of new Set(entries.flatMap((entry) => /^160000 [^\t]+\t(.+)$/s.exec(entry)?.[1] ?? []))) {
    const folder = path.posix.join(parent, name);
    const submodule = await readSubmodule(
      site,
      folder,
      await git.find(['rev-parse', '--verify', '--quiet', `${start}:${name}`]),
    );
    if (failed(submodule)) return submodule;
    const inner = submodule.isCheckedOut ? await readSubmodules(site, 'HEAD', folder) : [];
    if (failed(inner)) return inner;
    found.push(...inner, submodule);
  }
  return found;
}

async function readSubmodule(
  { git, root }: Site,
  folder: string,
  known: string | undefined,
): Promise<Result<Submodule>> {
  const inside = git.with({ cwd: path.join(root, folder) });
  const stamped = (names: string[]) =>
    Promise.all(
      names.map(async (name): Promise<Stamped> => [
        `${folder}/${name}`,
        (await stampOf(root, `${folder}/${name}`)) ?? 'gone',
      ]),
    );
  const names = await listFolder(inside.options.cwd);
  if (!names.includes('.git')) return { path: folder, isCheckedOut: false, edits: await stamped(names) };
  const [changes, unpushed] = await Promise.all([
    inside.list([
      'status',
      '-z',
      '--porcelain',
      '--no-renames',
      '--untracked-files=all',
      '--ignore-submodules=dirty',
    ]),
    inside.read([
      'rev-list',
      '--max-count=1',
      '--ignore-missing',
      'HEAD',
      ...published,
      ...(known ? [known] : []),
      '--',
    ]),
  ]);
  if (failed(changes)) return changes;
  if (failed(unpushed)) return unpushed;
  const edits = await stamped(changes.map((entry) => entry.slice('XY '.length)));
  const isPushed = unpushed === '' || (await cameWithTag(inside, unpushed));
  return { path: folder, isCheckedOut: true, edits, ...(!isPushed && { unpushed }) };
}

/** A release may be on no branch of the remote. But a commit that was made here can be tagged too, as by `npm version`. */
async function cameWithTag(inside: Git, commit: string): Promise<boolean> {
  const [tags, moves = ''] = await Promise.all([
    inside.find(['tag', '--contains', commit]),
    inside.find(['log', '--walk-reflogs', '--format=%H %gs', 'HEAD', '--']),
  ]);
  const madeHere = new RegExp(`^${commit} (?!checkout|clone|reset|.*: Fast-forward$)\\S`, 'm');
  return Boolean(tags) && !madeHere.test(moves);
}

export async function stampSubmoduleEdits(site: Site): Promise<Result<Stamped[]>> {
  const submodules = await readSubmodules(site, 'HEAD');
  return failed(submodules) ? submodules : submodules.flatMap(({ edits }) => edits);
}

/** Leaves out what `setup` changed, and the files that `isOutput` names. */
async function withWork(
  site: Site,
  start: string,
  isOutput?: (file: string) => boolean,
): Promise<Result<Submodule[]>> {
  const submodules = await readSubmodules(site, start);
  if (failed(submodules) || submodules.length === 0) return submodules;
  const bySetup = new Map((await readExtras(site)).inSubmodules);
  const isWork = ([file, stamp]: Stamped) => bySetup.get(file) !== stamp && !isOutput?.(file);
  return submodules
    .map((submodule) => ({ ...submodule, edits: submodule.edits.filter(isWork) }))
    .filter(({ edits, unpushed }) => edits.length > 0 || unpushed !== undefined);
}

export async function findSubmoduleWork(
  site: Site,
  start: string,
  isOutput: (file: string) => boolean,
): Promise<Result<SubmoduleWork[]>> {
  const found = await withWork(site, start, isOutput);
  return failed(found)
    ? found
    : found.map(({ edits, ...rest }) => ({ ...rest, files: edits.map(([file]) => file) }));
}

/** For a worktree that is given back or about to be reset: it changes the submodules' indexes. */
export async function saveSubmoduleWork(site: Site, start: string): Promise<Result> {
  const found = await withWork(site, start);
  if (failed(found)) return found;
  for (const submodule of found) {
    for (const [what, save] of [
      ['commits', saveCommits],
      ['edits', saveEdits],
    ] as const) {
      const place = await save(site, submodule);
      if (failed(place)) return place;
      if (place !== undefined)
        site.context.options.notify?.(
          `A freed worktree had ${what} in the submodule ${submodule.path}. They are saved in ${place}.`,
        );
    }
  }
  return undefined;
}

/** Gives the place, if it is a new one. `git fetch` reads a bundle. */
async function saveCommits(
  { context, git, root }: Site,
  { path: folder, unpushed }: Submodule,
): Promise<Result<string | undefined>> {
  const file = path.join(savedFolder(context), `${unpushed ?? ''}.bundle`);
  if (unpushed === undefined || (await exists(file))) return undefined;
  await mkdir(savedFolder(context), { recursive: true });
  const inside = git.with({ cwd: path.join(root, folder) });
  return (await inside.do(['bundle', 'create', '--quiet', file, 'HEAD', ...published])) ?? file;
}

/** Gives the place, if it is a new one. */
async function saveEdits(
  { context, git, root }: Site,
  { path: folder, isCheckedOut, edits }: Submodule,
): Promise<Result<string | undefined>> {
  if (edits.length === 0) return undefined;
  const inside = git.with({ cwd: path.join(root, folder) });
  const patch = isCheckedOut
    ? ((await inside.do(['add', '--all'])) ??
      (await inside.read(['diff-index', '--cached', '--patch', '--binary', 'HEAD', '--'])))
    : undefined;
  if (failed(patch) && patch.kind === 'disk') return patch;
  // A patch cannot hold a repository inside the submodule, so then the whole folder is kept.
  if (typeof patch !== 'string' || edits.some(([file]) => file.endsWith('/'))) {
    const place = await moveToSaved(context, inside.options.cwd);
    await mkdir(inside.options.cwd);
    return place;
  }
  // Named by what it holds, so that the same edits are kept once.
  const file = path.join(savedFolder(context), `${digest(patch)}.patch`);
  if (patch === '' || (await exists(file))) return undefined;
  await writeAtomically(file, toBytes(`${patch}\n`));
  return file;
}
