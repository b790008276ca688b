// Describes the private git folder that a sandboxed process finds in place of its worktree's real one. It is a whole
// repository, with copies of the head, the refs and the index, that borrows the real objects and cannot change them.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { UntrustedKind } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import { exists, ifExists, listFolder, readBytes, readIfExists } from '../../../support/files.ts';
import { followLinks } from '../../../support/paths.ts';
import { findCommit } from '../branches.ts';
import { listConfig, type ConfigEntry } from '../config-guard/settings.ts';
import type { Git } from '../git.ts';
import { joinLines, toBytes } from '../output.ts';
import { cryptFolders } from '../pool/folders.ts';
import { submoduleGitDirs, type PoolWorktree } from '../pool/pool-worktree.ts';
import { repositoryConfig } from './config.ts';
import { hooksFor } from './hooks.ts';

export type Entry =
  { content: string | Uint8Array; isProgram?: true; modifiedAtMs?: number } | { target: string };

/** The worktree's repository, or one of its submodules. */
export interface RealRepository {
  /** Its git folder, relative to the worktree's. This is empty except for a submodule. */
  module: string;
  gitDir: string;
  commonDir: string;
  git: Git;
}

export interface PrivateFolder {
  module: string;
  /** The branch that is checked out, as a full name. */
  ref: string | undefined;
  head: string | undefined;
  /** The objects that the head and the refs point to. */
  known: string[];
  config: ConfigEntry[];
  /** By their paths in the git folder. */
  entries: Record<string, Entry>;
  /** What the entries refer to. */
  mounts: Mount[];
}

/** The state of a merge, which the next commit concludes. */
export const mergeFiles = ['MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE'];

/** The stash is the user's, and tflo's own refs hold its journals. */
const copiedRefs = ['refs/heads', 'refs/remotes', 'refs/tags', 'refs/notes'];

export function realRepository({ context, gitDir, git }: PoolWorktree, module: string): RealRepository {
  if (module === '') return { module, gitDir, commonDir: context.commonDir, git };
  const own = path.join(gitDir, module);
  // A submodule's folder may be gone, or have a `.git` file that leads somewhere else.
  const env = { GIT_DIR: own, GIT_WORK_TREE: own };
  return { module, gitDir: own, commonDir: own, git: git.with({ cwd: own, env }) };
}

/** The worktree's own folder comes first, and then those of its submodules. */
export async function describePrivateFolders(
  worktree: PoolWorktree,
  kind: UntrustedKind,
): Promise<Result<PrivateFolder[]>> {
  const gitDirs = [worktree.gitDir, ...(await submoduleGitDirs(worktree.gitDir))];
  const folders: PrivateFolder[] = [];
  for (const gitDir of gitDirs) {
    const real = realRepository(worktree, path.relative(worktree.gitDir, gitDir));
    const folder = await describeFolder(worktree, real, kind);
    if (failed(folder)) return folder;
    folders.push(folder);
  }
  return folders;
}

async function describeFolder(
  worktree: PoolWorktree,
  real: RealRepository,
  kind: UntrustedKind,
): Promise<Result<PrivateFolder>> {
  const { module, git } = real;
  // Roles in the pool `plain` read text from outsiders, so they get no key that decrypts files.
  const hasKeys = worktree.pool !== 'plain';
  const [config, refs, copies, objects, keys] = await Promise.all([
    listConfig(git.with({ keepsHooksPath: true })),
    copyRefs(git),
    copyState(real),
    borrowObjects(worktree, real),
    hasKeys ? linkCryptKeys(real) : undefined,
  ]);
  if (failed(config)) return config;
  if (failed(refs)) return refs;
  const hooks = module === '' ? await hooksFor(worktree, config, kind) : undefined;
  const moreKeys = [...(hasKeys ? [/^transcrypt\./] : []), ...(module === '' ? [] : [/^core\.worktree$/])];
  const entries = {
    ...{ ...refs.entries, ...copies, ...keys?.entries, ...hooks?.entries },
    config: { content: repositoryConfig(config, moreKeys, { 'core.hooksPath': hooks?.hooksPath }) },
    'objects/info/alternates': { content: joinLines([objects.path]) },
    // Git skips files with such names. They are here for their folders.
    'refs/.keep': { content: '' },
    'hooks/.keep': { content: '' },
  };
  const mounts = [...objects.mounts, ...(keys?.mounts ?? []), ...(hooks?.mounts ?? [])];
  return { ...refs, module, config, entries, mounts };
}

/** The refs are written as files, even if the real repository keeps them in a reftable. */
async function copyRefs(
  git: Git,
): Promise<Result<Pick<PrivateFolder, 'ref' | 'head' | 'known' | 'entries'>>> {
  const format = '--format=%(objectname) %(refname) %(symref)';
  const [listed, ref, head] = await Promise.all([
    git.read(['for-each-ref', format, ...copiedRefs]),
    git.find(['symbolic-ref', '--quiet', 'HEAD']),
    findCommit(git, 'HEAD'),
  ]);
  if (failed(listed)) return listed;
  const entries: Record<string, Entry> = {
    HEAD: { content: toBytes(`${ref ? `ref: ${ref}` : (head ?? '')}\n`) },
  };
  const packed: string[] = [];
  const known = new Set(head ? [head] : []);
  for (const [, id = '', name = '', target] of listed.matchAll(/^(\w+) ([^ ]+) (.*)$/gm)) {
    known.add(id);
    if (target) entries[name] = { content: toBytes(`ref: ${target}\n`) };
    else packed.push(`${id} ${name}`);
  }
  entries['packed-refs'] = { content: toBytes(joinLines(packed)) };
  return { ref, head, known: [...known], entries };
}

async function copyState({ gitDir, commonDir, git }: RealRepository): Promise<Record<string, Entry>> {
  const maySplitIndex = (await listFolder(gitDir)).some((name) => name.startsWith('sharedindex.'));
  const sharedIndex = maySplitIndex && (await git.find(['rev-parse', '--shared-index-path']));
  const entries: Record<string, Entry> = {};
  const copyFrom = (folder: string) => async (name: string) => {
    // Git rereads files that are as new as the index. A copy with a later time would hide their edits.
    const stats = await ifExists(stat(path.join(folder, name)));
    const content = stats && (await readBytes(path.join(folder, name)));
    if (content) entries[name] = { content, modifiedAtMs: stats.mtimeMs };
  };
  await Promise.all([
    ...['index', ...mergeFiles, ...(sharedIndex ? [path.basename(sharedIndex)] : [])].map(copyFrom(gitDir)),
    ...['shallow', 'info/exclude', 'info/attributes'].map(copyFrom(commonDir)),
  ]);
  return entries;
}

/** Shows the real objects, read-only, at `path`. Git LFS looks for its own objects beside each alternate. */
export async function borrowObjects({ context }: PoolWorktree, { module, commonDir }: RealRepository) {
  // A submodule's objects are inside the worktree's git folder, which the private one covers.
  const shownAt = module === '' ? commonDir : path.join(context.commonDir, 'borrowed', module);
  const own = ['objects', 'lfs/objects'].map((name): Mount => {
    const source = module === '' ? undefined : path.join(commonDir, name);
    return { kind: 'read', path: path.join(shownAt, name), source };
  });
  const folders = new Set([path.join(commonDir, 'objects')]);
  for (const folder of folders)
    for (const line of (await readIfExists(path.join(folder, 'info/alternates')))?.match(/^[^#\n].*/gm) ?? [])
      folders.add(path.resolve(folder, line));
  const alternates = [...folders].slice(1).map((folder): Mount => ({ kind: 'read', path: folder }));
  return { path: path.join(shownAt, 'objects'), mounts: [...own, ...alternates] };
}

/** Without its key, git-crypt's filter fails, and with it `git status`. */
async function linkCryptKeys({ module, gitDir }: RealRepository) {
  const entries: Record<string, Entry> = {};
  const mounts: Mount[] = [];
  for (const name of module === '' ? cryptFolders : []) {
    if (!(await exists(path.join(gitDir, name)))) continue;
    const target = await followLinks(path.join(gitDir, name));
    entries[name] = { target };
    mounts.push({ kind: 'read', path: target });
  }
  return { entries, mounts };
}
