// Updates submodules, and finds and saves the work in them. A commit of the repository holds only the id of a
// submodule's commit, and none of that work.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import type { SubmoduleWork } from '../../../model/ports/worktrees.ts';
import { exists, listFolder, writeAtomically } from '../../../support/files.ts';
import { digest } from '../../../support/text.ts';
import { ownCredentials } from '../environment.ts';
import type { Git } from '../git.ts';
import { runRemotely, transferTimeoutMs } from '../network.ts';
import { toBytes } from '../output.ts';
import { literal, moveToSaved, savedFolder } from '../paths.ts';
import { readExtras, stampOf, type Stamped } from '../pool/extras.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

/** `edits` are its changed and new files, from the worktree's root. */
type Submodule = Omit<SubmoduleWork, 'files'> & { edits: Stamped[] };

const published = ['--not', '--remotes'];

export function hasSubmodules(root: string): Promise<boolean> {
  return exists(path.join(root, '.gitmodules'));
}

/** The paths that `.gitmodules` lists. */
export async function declaredSubmodules(git: Git): Promise<string[]> {
  if (!(await hasSubmodules(git.options.cwd))) return [];
  const pathKeys = String.raw`^submodule\..*\.path$`;
  const entries = await git.list(['config', '-z', '--file=.gitmodules', '--get-regexp', pathKeys]);
  // Git also fails if the file lists none.
  return failed(entries)
    ? []
    : entries.map((entry) => entry.slice(entry.indexOf('\n') + 1).replace(/\/$/, ''));
}

/** Includes nested submodules. The commits that `start` points to count as pushed. */
async function readSubmodules(
  worktree: PoolWorktree,
  start: string,
  parent = '',
): Promise<Result<Submodule[]>> {
  const git = worktree.git.with({ cwd: path.join(worktree.root, parent) });
  const declared = await declaredSubmodules(git);
  if (declared.length === 0) return [];
  const entries = await git.list(['ls-files', '-z', '--stage', '--', ...declared.map(literal)]);
  if (failed(entries)) return entries;
  const found: Submodule[] = [];
  for (const name of new Set(entries.flatMap((entry) => /^160000 [^\t]+\t(.+)$/s.exec(entry)?.[1] ?? []))) {
    const folder = path.posix.join(parent, name);
    const known = await git.find(['rev-parse', '--verify', '--quiet', `${start}:${name}`]);
    const submodule = await readSubmodule(worktree, folder, known);
    if (failed(submodule)) return submodule;
    const inner = submodule.isCheckedOut ? await readSubmodules(worktree, 'HEAD', folder) : [];
    if (failed(inner)) return inner;
    found.push(...inner, submodule);
  }
  return found;
}

async function readSubmodule(
  { git, root }: PoolWorktree,
  folder: string,
  known: string | undefined,
): Promise<Result<Submodule>> {
  const inside = git.with({ cwd: path.join(root, folder) });
  const stamp = async (file: string): Promise<Stamped> => [file, (await stampOf(root, file)) ?? 'gone'];
  const stamped = (names: string[]) => Promise.all(names.map((name) => stamp(`${folder}/${name}`)));
  const names = await listFolder(inside.options.cwd);
  if (!names.includes('.git')) return { path: folder, isCheckedOut: false, edits: await stamped(names) };
  const format = ['-z', '--porcelain', '--no-renames'];
  const notPushed = ['HEAD', ...published, ...(known ? [known] : [])];
  const [changes, unpushed] = await Promise.all([
    inside.list(['status', ...format, '--untracked-files=all', '--ignore-submodules=dirty']),
    inside.read(['rev-list', '--max-count=1', '--ignore-missing', ...notPushed, '--']),
  ]);
  if (failed(changes)) return changes;
  if (failed(unpushed)) return unpushed;
  const edits = await stamped(changes.map((entry) => entry.slice('XY '.length)));
  const isPushed = unpushed === '' || (await cameWithTag(inside, unpushed));
  return { path: folder, isCheckedOut: true, edits, ...(!isPushed && { unpushed }) };
}

/** A fetched tag may be on no branch of the remote. But a commit made here can be tagged too, as by `npm version`. */
async function cameWithTag(inside: Git, commit: string): Promise<boolean> {
  const [tags, moves = ''] = await Promise.all([
    inside.find(['tag', '--contains', commit]),
    inside.find(['log', '--walk-reflogs', '--format=%H %gs', 'HEAD', '--']),
  ]);
  const madeHere = new RegExp(`^${commit} (?!checkout|clone|reset|.*: Fast-forward$)\\S`, 'm');
  return Boolean(tags) && !madeHere.test(moves);
}

export async function stampSubmoduleEdits(worktree: PoolWorktree): Promise<Result<Stamped[]>> {
  const submodules = await readSubmodules(worktree, 'HEAD');
  return failed(submodules) ? submodules : submodules.flatMap(({ edits }) => edits);
}

/** Lists the submodules with work in them, ignoring what `setup` changed and the files that `isOutput` matches. */
async function withWork(
  worktree: PoolWorktree,
  start: string,
  isOutput?: (file: string) => boolean,
): Promise<Result<Submodule[]>> {
  const submodules = await readSubmodules(worktree, start);
  if (failed(submodules) || submodules.length === 0) return submodules;
  const bySetup = new Map((await readExtras(worktree)).inSubmodules);
  const isWork = ([file, stamp]: Stamped) => bySetup.get(file) !== stamp && !isOutput?.(file);
  return submodules
    .map((submodule) => ({ ...submodule, edits: submodule.edits.filter(isWork) }))
    .filter(({ edits, unpushed }) => edits.length > 0 || unpushed !== undefined);
}

export async function findSubmoduleWork(
  worktree: PoolWorktree,
  start: string,
  isOutput: (file: string) => boolean,
): Promise<Result<SubmoduleWork[]>> {
  const found = await withWork(worktree, start, isOutput);
  return failed(found)
    ? found
    : found.map(({ edits, ...rest }) => ({ ...rest, files: edits.map(([file]) => file) }));
}

/** This changes the submodules' indexes, so call it only on a worktree that is being released or reset. */
export async function saveSubmoduleWork(worktree: PoolWorktree, start: string): Promise<Result> {
  const found = await withWork(worktree, start);
  if (failed(found)) return found;
  for (const submodule of found) {
    for (const [what, save] of [
      ['commits', saveCommits],
      ['edits', saveEdits],
    ] as const) {
      const place = await save(worktree, submodule);
      if (failed(place)) return place;
      if (place !== undefined)
        worktree.context.options.notify?.(
          `A freed worktree had ${what} in the submodule ${submodule.path}. They are saved in ${place}.`,
        );
    }
  }
  return undefined;
}

/** Saves unpushed commits as a git bundle. Returns its path, unless it existed already. */
async function saveCommits(
  { context, git, root }: PoolWorktree,
  { path: folder, unpushed }: Submodule,
): Promise<Result<string | undefined>> {
  const file = path.join(savedFolder(context), `${unpushed ?? ''}.bundle`);
  if (unpushed === undefined || (await exists(file))) return undefined;
  await mkdir(savedFolder(context), { recursive: true });
  const inside = git.with({ cwd: path.join(root, folder) });
  return (await inside.do(['bundle', 'create', '--quiet', file, 'HEAD', ...published])) ?? file;
}

/** Saves uncommitted edits as a patch. Returns its path, unless it existed already. */
async function saveEdits(
  { context, git, root }: PoolWorktree,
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
  // The file is named by its content, so that the same edits are saved once.
  const file = path.join(savedFolder(context), `${digest(patch)}.patch`);
  if (patch === '' || (await exists(file))) return undefined;
  await writeAtomically(file, toBytes(`${patch}\n`));
  return file;
}

/**
 * A merge of the base can move a submodule's pointer and leave its folder at the old commit, so that the next
 * commit would move the pointer back. This checks out the new commit. `start` is the worktree's first commit.
 */
export async function followMovedSubmodules(worktree: PoolWorktree, start: string): Promise<Result> {
  for (const folder of await declaredSubmodules(worktree.git)) {
    if (!(await isLeftBehind(worktree, start, folder))) continue;
    const args = ['update', '--checkout', '--', literal(folder)];
    const problem = await runSubmoduleCommand(worktree, `the remote of the submodule ${folder}`, args);
    if (problem) return problem;
  }
  return undefined;
}

/** Checks out the submodules that the user has initialised. Initialising others would write to the user's config. */
export async function updateSubmodules(worktree: PoolWorktree, scope: Scope): Promise<Result> {
  const scoped = { ...worktree, git: worktree.git.with({ scope }) };
  const run = (args: string[]) => runSubmoduleCommand(scoped, 'the remote of a submodule', args);
  const update = ['update', '--force', '--checkout'];
  const nested = `git submodule --quiet ${update.join(' ')} --init --recursive && git clean -ffdq`;
  return (await run(update)) ?? run(['foreach', nested]);
}

async function runSubmoduleCommand({ context, git }: PoolWorktree, address: string, args: string[]) {
  const online = git.with({ env: ownCredentials(context.options.env, false) });
  const output = await runRemotely(online, address, ['submodule', '--quiet', ...args], transferTimeoutMs);
  return failed(output) ? output : undefined;
}

async function isLeftBehind({ git, root }: PoolWorktree, start: string, folder: string): Promise<boolean> {
  if (!(await exists(path.join(root, folder, '.git')))) return false;
  const [here, pointers] = await Promise.all([
    git.with({ cwd: path.join(root, folder) }).find(['rev-parse', 'HEAD']),
    git.find(['rev-parse', `HEAD:${folder}`, `${start}:${folder}`]),
  ]);
  const [wanted, first] = pointers?.split('\n') ?? [];
  if (here === undefined || wanted === undefined || here === wanted) return false;
  const log = (...range: string[]) =>
    git.find(['log', '--format=', '--raw', '--no-abbrev', '--no-merges', ...range, '--', literal(folder)]);
  const [sinceStart, byTicket] = await Promise.all([
    log(`${start}..HEAD`),
    log('HEAD', '--not', start, '--remotes'),
  ]);
  // If the ticket moved the pointer itself, the difference may be a step undoing that.
  return byTicket === '' && (here === first || sinceStart?.includes(here) === true);
}
