// Signs the commits that were made in the sandbox, where there is no signing key. No hook runs meanwhile.
import { appendFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { readIfExists } from '../../../support/files.ts';
import { commitFailure } from '../failures.ts';
import type { Git } from '../git.ts';
import { joinLines } from '../output.ts';
import { remove } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

const unsignedFile = ({ gitDir }: PoolWorktree) => path.join(gitDir, 'unsigned-commits');

/** Signing may wait for a passphrase, or for a touch of the key. */
const signingTimeoutMs = 20 * 60_000;

export function recordUnsigned(worktree: PoolWorktree, commits: Iterable<string>): Promise<void> {
  return appendFile(unsignedFile(worktree), joinLines(commits));
}

export function forgetUnsigned(worktree: PoolWorktree): Promise<void> {
  return remove(unsignedFile(worktree));
}

/** If git is set to sign, this replaces the recorded commits and those after them. Pushed commits stay as they are. */
export async function signCommits(worktree: PoolWorktree, startCommit: string): Promise<Result> {
  const { git } = worktree;
  const unsigned = (await readIfExists(unsignedFile(worktree)))?.match(/\w+/g);
  if (!unsigned) return undefined;
  const isSigning = (await git.find(['config', '--type=bool', 'commit.gpgSign'])) === 'true';
  const problem = isSigning ? await replaceWithSigned(git, new Set(unsigned), startCommit) : undefined;
  if (!problem) await forgetUnsigned(worktree);
  return problem;
}

async function replaceWithSigned(
  git: Git,
  unsigned: ReadonlySet<string>,
  startCommit: string,
): Promise<Result> {
  const order = ['--topo-order', '--reverse', '--parents'];
  const listed = await git.read(['rev-list', ...order, 'HEAD', '--not', startCommit, '--remotes', '--']);
  if (failed(listed)) return listed;
  const signed = new Map<string, string>();
  let head = '';
  for (const [commit = '', ...parents] of listed.split('\n').map((line) => line.split(' '))) {
    head = commit;
    if (!unsigned.has(commit) && !parents.some((parent) => signed.has(parent))) continue;
    const copy = await signedCopy(
      git,
      commit,
      parents.map((parent) => signed.get(parent) ?? parent),
    );
    if (failed(copy)) return copy;
    signed.set(commit, copy);
  }
  const newHead = signed.get(head);
  return newHead
    ? git.do(['update-ref', '-m', 'commit (sign): outside the sandbox', 'HEAD', newHead, head])
    : undefined;
}

async function signedCopy(git: Git, commit: string, parents: string[]): Promise<Result<string>> {
  const format = [
    '--no-show-signature',
    '--encoding=UTF-8',
    '--date=raw',
    '--format=%T%x00%an%x00%ae%x00%ad%x00%B',
  ];
  const fields = await git.read(['log', '--max-count=1', ...format, commit, '--']);
  if (failed(fields)) return fields;
  const [tree = '', name = '', email = '', date = '', message] = fields.split('\0');
  const args = ['commit-tree', '--gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  const output = await git
    .with({
      env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` },
      config: ['i18n.commitEncoding=UTF-8'],
      input: message,
      timeoutMs: signingTimeoutMs,
      mayLeaveChildren: true,
    })
    .run(args);
  if (failed(output)) return output;
  return output.exitCode === 0 ? output.stdout.trim() : commitFailure(args, git.options.cwd, output);
}
