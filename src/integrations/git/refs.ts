import { failed, failure, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import type { Refs } from '../../model/ports/refs.ts';
import { once } from '../../support/memoize.ts';
import type { Context } from './context.ts';
import { guarded } from './failures.ts';
import type { Git } from './git.ts';
import { connect, exactFetch, listTimeoutMs, transferTimeoutMs, type Connection } from './network.ts';
import { leasedPush, refsFolder } from './push.ts';
import { withSharedFiles } from './shared-files.ts';
import { readParcel, writeParcels } from './state-bundles.ts';

/** Renewals wait behind a push, so one that hangs must end well within the usual lease. */
const updateTimeoutMs = 3 * 60_000;

const lines = (items: readonly string[]) => items.map((item) => `${item}\n`).join('');

export function openRefs(context: Context): Result<Refs> {
  const { git, remote } = context;
  if (!remote)
    return failure(
      'settings',
      '"shared" is on, but the repository has no remote to share through.',
      'Add one with `git remote add origin URL`, or take "shared" out of tflo.json.',
    );
  const reading = once(() => connect(context, git, remote, 'fetch'));
  const writing = once(() => connect(context, git, remote, 'push'));
  return {
    list: async () => list(await reading(), remote),
    fetch: (commits) => guarded(fetchMissing(context, remote, [...new Set(commits)])),
    write: (parcels) => writeParcels(git, parcels),
    read: (commit) => readParcel(git, commit),
    async update(updates) {
      const pushed = await (await writing())(leasedPush(remote, updates), updateTimeoutMs);
      return failed(pushed) ? pushed : undefined;
    },
    async bytesToSend(commit, known) {
      const bytes = await git.read(['rev-list', '--objects', '--disk-usage', commit, `^${known}`, '--']);
      return failed(bytes) ? bytes : Number(bytes);
    },
  };
}

async function list(connection: Connection, remote: Remote): Promise<Result<Map<string, string>>> {
  const listed = await connection(
    ['ls-remote', '--refs', '--', remote.name, `${refsFolder}*`],
    listTimeoutMs,
  );
  if (failed(listed)) return listed;
  const found = new Map<string, string>();
  for (const [, commit = '', ref = ''] of listed.matchAll(/^([0-9a-f]+)\t(.+)$/gm))
    if (ref.startsWith(refsFolder)) found.set(ref.slice(refsFolder.length), commit);
  return found;
}

/** By id, so that processes of one clone have no refs to race over, and nothing to prune. */
async function fetchMissing(context: Context, remote: Remote, commits: string[]): Promise<Result> {
  if (commits.length === 0) return undefined;
  const { git } = context;
  const checked = await git.with({ input: lines(commits) }).read(['cat-file', '--batch-check']);
  if (failed(checked)) return checked;
  const missing = new Set(checked.match(/^\w+(?= missing$)/gm));
  // A fetch that was killed can leave a commit without its files.
  const wanted = (await areWhole(
    git,
    commits.filter((commit) => !missing.has(commit)),
  ))
    ? [...missing]
    : commits;
  if (wanted.length === 0) return undefined;
  const connection = await connect(context, git.with({ input: lines(wanted) }), remote, 'fetch');
  const args = [...exactFetch, '--stdin', '--', remote.name];
  const fetched = await withSharedFiles(context, () => connection(args, transferTimeoutMs));
  return failed(fetched) ? fetched : undefined;
}

async function areWhole(git: Git, commits: string[]): Promise<boolean> {
  const args = ['rev-list', '--objects', '--quiet', '--stdin', '--not', '--all'];
  return commits.length === 0 || (await git.with({ input: lines(commits) }).find(args)) !== undefined;
}
