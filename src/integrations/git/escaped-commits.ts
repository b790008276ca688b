// Finds out whether work has left a ticket's worktree by some other way than tflo's push.
import { failed, type Result } from '../../model/failure.ts';
import type { Context } from './context.ts';
import type { Git } from './git.ts';

/** Reflog messages of the operations that create a commit, as opposed to those that move to an existing one. */
const createsCommit =
  /^(commit|cherry-pick|revert|am)\b|^[^:]*\((pick|reword|edit|squash|fixup|continue)\):|: Merge made by /;

/** A worktree is reused, so its own reflog counts only from the time at which the branch's reflog begins. */
export async function commitsMadeIn(git: Git, branch: string | undefined): Promise<Result<string[]>> {
  if (branch === undefined) return [];
  const format = ['--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd %gs'];
  const log = await git.read(['log', ...format, '--ignore-missing', 'HEAD', `refs/heads/${branch}`, '--']);
  if (failed(log)) return log;
  const entries = [...log.matchAll(/^(\w+) (\S+)@\{(\d+)\} (.*)$/gm)].map(
    ([, commit = '', ref, time, message = '']) => ({ commit, ref, time: Number(time), message }),
  );
  const began = Math.min(...entries.filter(({ ref }) => ref !== 'HEAD').map(({ time }) => time));
  const made = entries.filter(
    ({ ref, time, message }) => createsCommit.test(message) && (ref !== 'HEAD' || time >= began),
  );
  return [...new Set(made.map(({ commit }) => commit))];
}

export async function branchesContaining(
  { git, remote }: Context,
  commits: readonly string[],
  names: readonly string[],
): Promise<Result<string[]>> {
  const refs = names.flatMap((name) => [
    `refs/heads/${name}`,
    ...(remote ? [`refs/remotes/${remote.name}/${name}`] : []),
  ]);
  const listed = await git.read([
    'for-each-ref',
    '--format=%(refname)',
    ...commits.map((commit) => `--contains=${commit}`),
    ...refs,
  ]);
  if (failed(listed)) return listed;
  return listed
    .split('\n')
    .filter((ref) => refs.includes(ref))
    .map((ref) => ref.replace(/^refs\/\w+\//, ''));
}
