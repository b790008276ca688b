import { failed, type Result } from '../../model/failure.ts';
import type { PastCommit } from '../../model/ports/git.ts';
import { commitId, findCommit } from './branches.ts';
import type { Context } from './context.ts';
import type { Git } from './git.ts';

export async function resolve(git: Git, ref: string): Promise<string | undefined> {
  if (/^[-^]|\0/.test(ref)) return undefined;
  return /^[0-9a-f]+$/.exec((await findCommit(git, ref)) ?? '')?.[0];
}

/** `commit` is a full id. */
export function treeOf({ git, facts }: Context, commit: string): Promise<Result<string>> {
  return facts.trees(commit, () => git.read(['rev-parse', '--verify', `${commit}^{tree}`]));
}

export async function mergeBase(git: Git, a: string, b: string): Promise<string | undefined> {
  const [first, second] = await Promise.all([resolve(git, a), resolve(git, b)]);
  return first && second && git.find(['merge-base', first, second]);
}

export async function history(
  git: Git,
  commit: string,
  known: readonly string[],
): Promise<Result<PastCommit[]>> {
  const range: string[] = [];
  for (const name of [commit, ...known]) {
    const id = await commitId(git, name);
    if (failed(id)) return id;
    range.push(range.length === 0 ? id : `^${id}`);
  }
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
  const input = `${[...commits.keys()].join('\n')}\n`;
  const options = ['--stdin', '-r', '-z', '-c', '--root', '--raw', '--no-renames'];
  const fields = await git.with({ input }).list(['diff-tree', ...options]);
  if (failed(fields)) return fields;
  let current: PastCommit | undefined;
  // A commit's id, and then a raw record and a path for each of its files.
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? '';
    if (!field.startsWith(':')) current = commits.get(field);
    else if (/ D+$/.test(field)) index++;
    else current?.paths.push(fields[++index] ?? '');
  }
  return undefined;
}
