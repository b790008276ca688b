// Reads a private git folder after its process has ended. The folder's config and contents are the process's, so git
// runs on it only in a second sandbox. That writes a report, which tflo checks like data from a stranger.
import { mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import { globalOptions } from '../environment.ts';
import { cleanOutput, fromBytes, joinLines, splitAtNul } from '../output.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { isPlainFile, readPlainFile } from './plain-files.ts';
import { borrowObjects, type RealRepository } from './private-folder.ts';

/** Where one process's files are on disk. `folder` holds `git`, which the process could write. */
export interface Source {
  worktree: PoolWorktree;
  real: RealRepository;
  folder: string;
  processTag: string;
}

export interface Report {
  head: string | undefined;
  /** Object ids by the refs' full names. */
  refs: Map<string, string>;
  /** The entries of the stash, and what an unfinished rebase or merge had stashed. */
  stashes: string[];
  /** The other parents of a merge that is under way. */
  merging: string[];
  /** The entries as `git ls-files --stage` prints them. */
  index: string[];
  /** A pack with the new objects. */
  packFile: string;
}

const timeoutMs = 20 * 60_000;
const objectId = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/gm;

/** In these scripts, `"$@"` is git with its options. */
const reportScript = `
"$@" for-each-ref --format='%(objectname) %(refname)' >refs
"$@" rev-parse --quiet --verify HEAD >head || :
"$@" rev-list --walk-reflogs --ignore-missing refs/stash -- >stashes
"$@" ls-files -z --stage >index
"$@" pack-objects --quiet --revs --all --reflog --indexed-objects --local --missing=allow-any --stdout >pack`;

export const privateGitDir = ({ folder, real }: Source) => path.join(folder, 'git', real.module);

/** `known` are objects that the real repository has, with all that they refer to. */
export async function readReport(source: Source, known: readonly string[]): Promise<Result<Report>> {
  const text = async (folder: string, name: string) =>
    fromBytes((await readPlainFile(path.join(folder, name))) ?? Buffer.alloc(0));
  const ids = async (folder: string, ...names: string[]) =>
    (await Promise.all(names.map((name) => text(folder, name)))).join('\n').match(objectId) ?? [];
  const gitDir = privateGitDir(source);
  const merging = await ids(gitDir, 'MERGE_HEAD');
  const autostashes = await ids(
    gitDir,
    'MERGE_AUTOSTASH',
    'rebase-merge/autostash',
    'rebase-apply/autostash',
  );
  const wanted = [...merging, ...autostashes, ...known.map((id) => `^${id}`)];
  const output = await runScript(source, reportScript, joinLines(wanted));
  if (failed(output)) return output;
  const packFile = path.join(output, 'pack');
  if (!(await isPlainFile(packFile)) || !(await isPlainFile(path.join(output, 'index'))))
    return unreadable('Its report is incomplete.');
  const refs = (await text(output, 'refs')).matchAll(/^([0-9a-f]{40}|[0-9a-f]{64}) (.+)$/gm);
  return {
    head: (await ids(output, 'head'))[0],
    refs: new Map(Array.from(refs, ([, id = '', name = '']) => [name, id])),
    stashes: [...(await ids(output, 'stashes')), ...autostashes],
    merging,
    index: splitAtNul(await text(output, 'index')),
    packFile,
  };
}

/** Returns an empty string if it is not set. */
export async function readHooksPath(source: Source): Promise<Result<string>> {
  const output = await runScript(source, '"$@" config --local core.hooksPath >path || :');
  if (failed(output)) return output;
  return (await readPlainFile(path.join(output, 'path')))?.toString().trim() ?? '';
}

/** Returns the folder that the script ran in. */
async function runScript(
  { worktree, real, folder, processTag }: Source,
  script: string,
  input?: string,
): Promise<Result<string>> {
  const { processes } = worktree.context.options;
  if (!processes.isSandboxed) return unreadable('The sandbox is off.');
  const output = await mkdtemp(path.join(folder, 'report-'));
  const { mounts } = await borrowObjects(worktree, real);
  const result = await processes.runUntrusted({
    kind: 'git-hook',
    command: ['/bin/sh', '-ec', script, 'sh', real.git.options.binary, ...globalOptions([], false)],
    ...{ worktree: output, cwd: output, input, timeoutMs },
    env: { GIT_DIR: real.gitDir, GIT_WORK_TREE: output },
    access: {
      mounts: [...mounts, { kind: 'read', path: worktree.gitDir, source: path.join(folder, 'git') }],
    },
    // The work must be kept even if the process was cancelled.
    scope: { processTag, signal: new AbortController().signal },
  });
  return result.exitCode === 0 ? output : unreadable(cleanOutput(result.output, 500));
}

export function unreadable(reason: string) {
  const cause = `tflo could not take over what was committed or staged in the sandbox. ${reason}`;
  return failure('refused', cause, 'The files are still in the worktree. Run `tflo resume`.');
}
