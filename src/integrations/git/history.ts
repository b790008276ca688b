// Answers questions about commits and their history.
import { failed, type Result } from '../../model/failure.ts';
import type { DroppedQuery, PastCommit } from '../../model/ports/repository.ts';
import { commitIds, findCommit } from './branches.ts';
import type { GitContext } from './context.ts';
import type { Git } from './git.ts';
import { joinLines } from './output.ts';

export async function resolve(git: Git, ref: string): Promise<string | undefined> {
  if (/^[-^]|\0/.test(ref)) return undefined;
  return /^[0-9a-f]+$/.exec((await findCommit(git, ref)) ?? '')?.[0];
}

/** `commit` must be a full id, because the answer is cached. */
export function treeOf({ git, cache }: GitContext, commit: string): Promise<Result<string>> {
  return cache.trees(commit, () => git.read(['rev-parse', '--verify', `${commit}^{tree}`]));
}

export async function mergeBase(git: Git, a: string, b: string): Promise<string | undefined> {
  const [first, second] = await Promise.all([resolve(git, a), resolve(git, b)]);
  return first && second && git.find(['merge-base', first, second]);
}

export async function history(
  git: Git,
  commit: string,
  excludedCommits: readonly string[],
): Promise<Result<PastCommit[]>> {
  const ids = await commitIds(git, [commit, ...excludedCommits]);
  if (failed(ids)) return ids;
  const range = ids.map((id, index) => (index === 0 ? id : `^${id}`));
  const format = ['--encoding=UTF-8', '--format=%B%x00'];
  const listed = await git.read(['rev-list', '--reverse', '--topo-order', ...format, ...range, '--']);
  if (failed(listed)) return listed;
  const commits = new Map<string, PastCommit>();
  for (const [, id = '', message = ''] of listed.matchAll(/commit ([0-9a-f]+)\n([^\0]*)\0/g)) {
    commits.set(id, { commit: id, message, paths: [] });
  }
  return (await addPaths(git, commits)) ?? [...commits.values()];
}

async function addPaths(git: Git, commits: ReadonlyMap<string, PastCommit>): Promise<Result> {
  if (commits.size === 0) return undefined;
  const input = joinLines(commits.keys());
  const options = ['--stdin', '-r', '-z', '-c', '--root', '--raw', '--no-renames'];
  const records = await git.with({ input }).list(['diff-tree', ...options]);
  if (failed(records)) return records;
  let current: PastCommit | undefined;
  // The output has a commit's id, and then a raw record and a path for each of its files.
  for (let index = 0; index < records.length; index++) {
    const field = records[index] ?? '';
    if (!field.startsWith(':')) current = commits.get(field);
    else if (/ D+$/.test(field)) index++;
    else current?.paths.push(records[++index] ?? '');
  }
  return undefined;
}

const maxEarlierTips = 200;

/** Finds commits that came from a branch, and that a force-push has since removed from it. */
export async function droppedCommits(
  { git, remote }: GitContext,
  { branch, tip, commit, after, usesReflog }: DroppedQuery,
): Promise<Result<string[]>> {
  const format = ['--topo-order', '--no-show-signature', '--format=%H %P%x09%s'];
  const log = await git.read(['log', ...format, commit, `^${tip}`, ...(after ? [`^${after}`] : []), '--']);
  if (failed(log)) return log;
  const commits = log.split('\n').map((line) => {
    const [ids = '', subject = ''] = line.split('\t');
    const [id = '', , ...merged] = ids.split(' ');
    return { id, merged, subject };
  });
  // Git, GitHub and tflo all name the branch in a merge's message, which is the only evidence in a new clone.
  const namesBranch = (subject: string) =>
    subject.endsWith(`merge ${branch}`) ||
    [branch, `${remote?.name ?? ''}/${branch}`].some((name) => subject.includes(`branch '${name}'`));
  const earlierTips = commits.flatMap(({ merged, subject }) => (namesBranch(subject) ? merged : []));
  if (usesReflog && remote) {
    const ref = `refs/remotes/${remote.name}/${branch}`;
    const reflog = await git.find(['rev-list', '--walk-reflogs', `--max-count=${maxEarlierTips}`, ref, '--']);
    earlierTips.push(...(reflog?.split('\n') ?? []));
  }
  const otherTips = earlierTips.filter((id) => id !== '' && id !== tip);
  if (otherTips.length === 0) return [];
  const listed = await git
    .with({ input: joinLines([...otherTips, `^${tip}`]) })
    .read(['rev-list', '--stdin']);
  if (failed(listed)) return listed;
  const dropped = new Set(listed.split('\n'));
  return commits.map(({ id }) => id).filter((id) => id !== '' && dropped.has(id));
}

/** Reflog messages of the operations that create a commit, as opposed to those that move to an existing one. */
const createsCommit =
  /^(commit|cherry-pick|revert|am)\b|^[^:]*\((pick|reword|edit|squash|fixup|continue)\):|: Merge made by /;

/**
 * Lists the commits made in a worktree, so that tflo can notice work that left it other than by tflo's push.
 * Worktrees are reused, so the worktree's reflog counts only from when the branch's reflog begins.
 */
export async function commitsMadeIn(git: Git, branch: string | undefined): Promise<Result<string[]>> {
  if (branch === undefined) return [];
  const format = ['--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd %gs'];
  const log = await git.read(['log', ...format, '--ignore-missing', 'HEAD', `refs/heads/${branch}`, '--']);
  if (failed(log)) return log;
  const entries = [...log.matchAll(/^(\w+) (\S+)@\{(\d+)\} (.*)$/gm)].map(
    ([, commit = '', ref, time, message = '']) => ({ commit, ref, time: Number(time), message }),
  );
  const branchCreatedAt = Math.min(...entries.filter(({ ref }) => ref !== 'HEAD').map(({ time }) => time));
  const made = entries.filter(
    ({ ref, time, message }) => createsCommit.test(message) && (ref !== 'HEAD' || time >= branchCreatedAt),
  );
  return [...new Set(made.map(({ commit }) => commit))];
}

export async function branchesContaining(
  { git, remote }: GitContext,
  commits: readonly string[],
  names: readonly string[],
): Promise<Result<string[]>> {
  const prefixes = ['refs/heads/', ...(remote ? [`refs/remotes/${remote.name}/`] : [])];
  const refs = names.flatMap((name) => prefixes.map((prefix) => prefix + name));
  const contains = commits.map((commit) => `--contains=${commit}`);
  const listed = await git.read(['for-each-ref', '--format=%(refname)', ...contains, ...refs]);
  if (failed(listed)) return listed;
  return listed
    .split('\n')
    .filter((ref) => refs.includes(ref))
    .map((ref) => ref.replace(/^refs\/\w+\//, ''));
}
