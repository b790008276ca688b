// Finds commits that came from a branch, and that a force-push has since removed from it.
import { failed, type Result } from '../../model/failure.ts';
import type { DroppedQuery } from '../../model/ports/git.ts';
import type { Context } from './context.ts';

const maxEarlierTips = 200;

export async function droppedCommits(
  { git, remote }: Context,
  { branch, tip, commit, after, usesReflog }: DroppedQuery,
): Promise<Result<string[]>> {
  const log = await git.read([
    'log',
    '--topo-order',
    '--no-show-signature',
    '--format=%H %P%x09%s',
    commit,
    `^${tip}`,
    ...(after ? [`^${after}`] : []),
    '--',
  ]);
  if (failed(log)) return log;
  const commits = log.split('\n').map((line) => {
    const [ids = '', subject = ''] = line.split('\t');
    const [id = '', , ...merged] = ids.split(' ');
    return { id, merged, subject };
  });
  // git, GitHub and tflo all name the branch in a merge's message, which is all that a new clone has to go by.
  const namesBranch = (subject: string) =>
    subject.endsWith(`merge ${branch}`) ||
    [branch, `${remote?.name ?? ''}/${branch}`].some((name) => subject.includes(`branch '${name}'`));
  const earlierTips = commits.flatMap(({ merged, subject }) => (namesBranch(subject) ? merged : []));
  if (usesReflog && remote) {
    const reflog = await git.find([
      'rev-list',
      '--walk-reflogs',
      `--max-count=${maxEarlierTips}`,
      `refs/remotes/${remote.name}/${branch}`,
      '--',
    ]);
    earlierTips.push(...(reflog?.split('\n') ?? []));
  }
  const others = earlierTips.filter((id) => id !== '' && id !== tip);
  if (others.length === 0) return [];
  const listed = await git
    .with({ input: `${[...others, `^${tip}`].join('\n')}\n` })
    .read(['rev-list', '--stdin']);
  if (failed(listed)) return listed;
  const dropped = new Set(listed.split('\n'));
  return commits.map(({ id }) => id).filter((id) => id !== '' && dropped.has(id));
}
