// Updates submodules, and finds and saves the work in them. A commit of the repository holds only the id of a
// submodule's commit, and none of that work.
import { lstat, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import type { SubmoduleWork } from '../../../model/ports/worktrees.ts';
import { exists, ifExists, listFolder, writeAtomically } from '../../../support/files.ts';
import { hasNoLinks, isRepositoryPath } from '../../../support/paths.ts';
import { digest } from '../../../support/text.ts';
import { listConfig } from '../config-guard/settings.ts';
import { userLoginEnv } from '../environment.ts';
import type { Git } from '../git.ts';
import { runRemotely, transferTimeoutMs } from '../network.ts';
import { toBytes } from '../output.ts';
import { literal, moveToSaved, savedFolder } from '../paths.ts';
import { readExtras, stampOf, type StampedPath } from '../pool/extras.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { confirmSubmodule, listGitLinks } from './foreign-repositories.ts';

/** `edits` are the submodule's changed and new files, relative to the worktree's root. */
type Submodule = Omit<SubmoduleWork, 'files'> & { edits: StampedPath[] };

const notOnRemotesArgs = ['--not', '--remotes'];
const updateArgs = ['update', '--force', '--checkout'];

/** Git refuses to track a `.gitmodules` that is a link. */
export async function hasSubmodules(root: string): Promise<boolean> {
  return (await ifExists(lstat(path.join(root, '.gitmodules'))))?.isFile() === true;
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

/** Includes nested submodules. The commits that `startCommit` points to count as pushed. */
async function readSubmodules(
  worktree: PoolWorktree,
  startCommit: string,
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
    // With a link in its place, the submodule counts as deleted.
    if (!(await hasNoLinks(worktree.root, path.join(worktree.root, folder)))) continue;
    const startPointer = await git.find(['rev-parse', '--verify', '--quiet', `${startCommit}:${name}`]);
    const submodule = await readSubmodule(worktree, folder, startPointer);
    if (failed(submodule)) return submodule;
    const inner = submodule.isCheckedOut ? await readSubmodules(worktree, 'HEAD', folder) : [];
    if (failed(inner)) return inner;
    found.push(...inner, submodule);
  }
  return found;
}

async function readSubmodule(
  worktree: PoolWorktree,
  folder: string,
  startPointer: string | undefined,
): Promise<Result<Submodule>> {
  const { git, root } = worktree;
  const submoduleGit = git.with({ cwd: path.join(root, folder) });
  const stamp = async (file: string): Promise<StampedPath> => [file, (await stampOf(root, file)) ?? 'gone'];
  const stamped = (names: string[]) => Promise.all(names.map((name) => stamp(`${folder}/${name}`)));
  const { cwd } = submoduleGit.options;
  if (!(await confirmSubmodule(worktree, cwd)))
    return { path: folder, isCheckedOut: false, edits: await stamped(await listFolder(cwd)) };
  const format = ['-z', '--porcelain', '--no-renames'];
  const notPushed = ['HEAD', ...notOnRemotesArgs, ...(startPointer ? [startPointer] : [])];
  const [changes, unpushed] = await Promise.all([
    submoduleGit.list(['status', ...format, '--untracked-files=all', '--ignore-submodules=dirty']),
    submoduleGit.read(['rev-list', '--max-count=1', '--ignore-missing', ...notPushed, '--']),
  ]);
  if (failed(changes)) return changes;
  if (failed(unpushed)) return unpushed;
  const edits = await stamped(changes.map((entry) => entry.slice('XY '.length)));
  const isPushed = unpushed === '' || (await cameWithTag(submoduleGit, unpushed));
  return { path: folder, isCheckedOut: true, edits, ...(!isPushed && { unpushed }) };
}

/** A fetched tag may be on no branch of the remote. But a commit made here can be tagged too, as by `npm version`. */
async function cameWithTag(submoduleGit: Git, commit: string): Promise<boolean> {
  const [tags, reflog = ''] = await Promise.all([
    submoduleGit.find(['tag', '--contains', commit]),
    submoduleGit.find(['log', '--walk-reflogs', '--format=%H %gs', 'HEAD', '--']),
  ]);
  const madeHere = new RegExp(`^${commit} (?!checkout|clone|reset|.*: Fast-forward$)\\S`, 'm');
  return Boolean(tags) && !madeHere.test(reflog);
}

export async function stampSubmoduleEdits(worktree: PoolWorktree): Promise<Result<StampedPath[]>> {
  const submodules = await readSubmodules(worktree, 'HEAD');
  return failed(submodules) ? submodules : submodules.flatMap(({ edits }) => edits);
}

/** Lists the submodules with work in them, ignoring what `setup` changed and the files that `isOutput` matches. */
async function listSubmodulesWithWork(
  worktree: PoolWorktree,
  startCommit: string,
  isOutput?: (file: string) => boolean,
): Promise<Result<Submodule[]>> {
  const submodules = await readSubmodules(worktree, startCommit);
  if (failed(submodules) || submodules.length === 0) return submodules;
  const bySetup = new Map((await readExtras(worktree)).inSubmodules);
  const isWork = ([file, stamp]: StampedPath) => bySetup.get(file) !== stamp && !isOutput?.(file);
  return submodules
    .map((submodule) => ({ ...submodule, edits: submodule.edits.filter(isWork) }))
    .filter(({ edits, unpushed }) => edits.length > 0 || unpushed !== undefined);
}

export async function findSubmoduleWork(
  worktree: PoolWorktree,
  startCommit: string,
  isOutput: (file: string) => boolean,
): Promise<Result<SubmoduleWork[]>> {
  const found = await listSubmodulesWithWork(worktree, startCommit, isOutput);
  return failed(found)
    ? found
    : found.map(({ edits, ...rest }) => ({ ...rest, files: edits.map(([file]) => file) }));
}

/** This changes the submodules' indexes, so call it only on a worktree that is being released or reset. */
export async function saveSubmoduleWork(worktree: PoolWorktree, startCommit: string): Promise<Result> {
  const found = await listSubmodulesWithWork(worktree, startCommit);
  if (failed(found)) return found;
  for (const submodule of found) {
    for (const [what, save] of [
      ['commits', saveCommits],
      ['edits', saveEdits],
    ] as const) {
      const savedPath = await save(worktree, submodule);
      if (failed(savedPath)) return savedPath;
      if (savedPath !== undefined)
        worktree.context.options.notify?.(
          `A freed worktree had ${what} in the submodule ${submodule.path}. They are saved in ${savedPath}.`,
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
  const submoduleGit = git.with({ cwd: path.join(root, folder) });
  return (await submoduleGit.do(['bundle', 'create', '--quiet', file, 'HEAD', ...notOnRemotesArgs])) ?? file;
}

/** Saves uncommitted edits as a patch. Returns its path, unless it existed already. */
async function saveEdits(
  { context, git, root }: PoolWorktree,
  { path: folder, isCheckedOut, edits }: Submodule,
): Promise<Result<string | undefined>> {
  if (edits.length === 0) return undefined;
  const submoduleGit = git.with({ cwd: path.join(root, folder) });
  const patch = isCheckedOut
    ? ((await submoduleGit.do(['add', '--all'])) ??
      (await submoduleGit.read(['diff-index', '--cached', '--patch', '--binary', 'HEAD', '--'])))
    : undefined;
  if (failed(patch) && patch.kind === 'disk') return patch;
  // A patch cannot hold a repository inside the submodule, so then the whole folder is kept.
  if (typeof patch !== 'string' || edits.some(([file]) => file.endsWith('/'))) {
    const savedPath = await moveToSaved(context, submoduleGit.options.cwd);
    await mkdir(submoduleGit.options.cwd);
    return savedPath;
  }
  // The file is named by its content, so that the same edits are saved once.
  const file = path.join(savedFolder(context), `${digest(patch)}.patch`);
  if (patch === '' || (await exists(file))) return undefined;
  await writeAtomically(file, toBytes(`${patch}\n`));
  return file;
}

/**
 * A merge of the base can move a submodule's pointer and leave its folder at the old commit, so that the next
 * commit would move the pointer back. This checks out the new commit.
 */
export async function followMovedSubmodules(worktree: PoolWorktree, startCommit: string): Promise<Result> {
  for (const folder of await declaredSubmodules(worktree.git)) {
    if (!(await isLeftBehind(worktree, startCommit, folder))) continue;
    const args = ['update', '--checkout', '--', literal(folder)];
    const problem = await runSubmoduleCommand(worktree, `the remote of the submodule ${folder}`, args);
    if (problem) return problem;
  }
  return undefined;
}

/** Checks out the submodules that the user has initialised. Initialising others would write to the user's config. */
export async function updateSubmodules(worktree: PoolWorktree, scope: Scope): Promise<Result> {
  const scoped = { ...worktree, git: worktree.git.with({ scope }) };
  if (worktree.context.options.processes.isSandboxed) return updateKnownSubmodules(scoped, '');
  const run = (args: string[]) => runSubmoduleCommand(scoped, 'the remote of a submodule', args);
  const nested = `git submodule --quiet ${updateArgs.join(' ')} --init --recursive && git clean -ffdq`;
  return (await run(updateArgs)) ?? run(['foreach', nested]);
}

/**
 * Clones only from the addresses in the checkout's config, at every depth. One from `.gitmodules` may be the ticket's,
 * and git would contact it from outside the sandbox, with the user's login.
 */
async function updateKnownSubmodules(worktree: PoolWorktree, parent: string): Promise<Result> {
  const { context, root } = worktree;
  const git = worktree.git.with({ cwd: path.join(root, parent) });
  const inCheckout = path.join(context.root, parent);
  if (!(await hasSubmodules(git.options.cwd)) || !(await exists(path.join(inCheckout, '.git'))))
    return undefined;
  const entries = await listConfig(context.git.with({ cwd: inCheckout }));
  if (failed(entries)) return entries;
  const known = entries.flatMap(({ key, value }) => {
    const section = /^(submodule\..+)\.url$/.exec(key)?.[1];
    const isActive = entries.findLast((each) => each.key === `${section ?? ''}.active`)?.value ?? 'true';
    // The top level reads the addresses from the config that it shares with the checkout.
    return section ? [`${section}.active=${isActive}`, ...(parent === '' ? [] : [`${key}=${value}`])] : [];
  });
  const onlyKnown = git.with({ config: ['submodule.active=:(exclude)*', ...known] });
  const names =
    (await runSubmoduleCommand({ ...worktree, git: onlyKnown }, 'the remote of a submodule', updateArgs)) ??
    (await listGitLinks(git));
  if (failed(names)) return names;
  for (const folder of names.map((name) => path.posix.join(parent, name))) {
    const cwd = path.join(root, folder);
    if (!(await confirmSubmodule(worktree, cwd))) continue;
    const problem =
      (await updateKnownSubmodules(worktree, folder)) ?? (await git.with({ cwd }).do(['clean', '-ffdq']));
    if (problem) return problem;
  }
  return undefined;
}

async function runSubmoduleCommand({ context, git }: PoolWorktree, address: string, args: string[]) {
  const asUser = git.with({ env: userLoginEnv(context.options.env, false) });
  const output = await runRemotely(asUser, address, ['submodule', '--quiet', ...args], transferTimeoutMs);
  return failed(output) ? output : undefined;
}

async function isLeftBehind(worktree: PoolWorktree, startCommit: string, folder: string): Promise<boolean> {
  const { git, root } = worktree;
  // The path comes from `.gitmodules`, and so may be anything.
  if (!isRepositoryPath(folder) || !(await confirmSubmodule(worktree, path.join(root, folder)))) return false;
  const [actual, pointers] = await Promise.all([
    git.with({ cwd: path.join(root, folder) }).find(['rev-parse', 'HEAD']),
    git.find(['rev-parse', `HEAD:${folder}`, `${startCommit}:${folder}`]),
  ]);
  const [currentPointer, startPointer] = pointers?.split('\n') ?? [];
  if (actual === undefined || currentPointer === undefined || actual === currentPointer) return false;
  const log = (...range: string[]) =>
    git.find(['log', '--format=', '--raw', '--no-abbrev', '--no-merges', ...range, '--', literal(folder)]);
  const [sinceStart, byTicket] = await Promise.all([
    log(`${startCommit}..HEAD`),
    log('HEAD', '--not', startCommit, '--remotes'),
  ]);
  // If the ticket moved the pointer itself, the difference may be a step undoing that.
  return byTicket === '' && (actual === startPointer || sinceStart?.includes(actual) === true);
}
