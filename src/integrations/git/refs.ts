// Reads and writes tflo's own refs on the remote, through which machines share their state. Each ref points to a
// commit that holds a `StateBundle`.
import { failed, failure, type Result } from '../../model/failure.ts';
import {
  isBundlePath,
  maxBundleBytes,
  maxBundleFileBytes,
  maxBundleFiles,
  type Refs,
  type StateBundle,
} from '../../model/ports/refs.ts';
import type { FileAt, Remote } from '../../model/ports/repository.ts';
import { once } from '../../support/memoize.ts';
import { oneLine } from '../../support/text.ts';
import { fixedTime, importCommits, objectFileLine, textFileLine } from './compose.ts';
import { readFiles } from './contents.ts';
import type { GitContext } from './context.ts';
import { catchDiskErrors } from './failures.ts';
import type { Git } from './git.ts';
import { connect, exactFetchArgs, listTimeoutMs, refsBelow, transferTimeoutMs } from './network.ts';
import { joinLines } from './output.ts';
import { leasedPush, refsFolder } from './push.ts';
import { withRepositoryLock } from './repository-lock.ts';

/** A claim's renewal waits behind a push, so a push that hangs must time out well before the claim does. */
const updateTimeoutMs = 3 * 60_000;

export function openRefs(context: GitContext): Result<Refs> {
  const { git, remote } = context;
  if (!remote)
    return failure(
      'settings',
      '"shared" is on, but the repository has no remote to share through.',
      'Add one with `git remote add origin URL`, or take "shared" out of tflo.json.',
    );
  const connectToFetch = once(() => connect(context, git, remote, 'fetch'));
  const connectToPush = once(() => connect(context, git, remote, 'push'));
  return {
    async list() {
      const args = ['ls-remote', '--refs', '--', remote.name, `${refsFolder}*`];
      const listed = await (await connectToFetch())(args, listTimeoutMs);
      return failed(listed) ? listed : refsBelow(refsFolder, listed);
    },
    fetch: (commits) => catchDiskErrors(fetchMissing(context, remote, [...new Set(commits)])),
    write: (bundles) => writeBundles(git, bundles),
    writeFiles: (message, files) => writeFiles(git, message, files),
    read: (commit) => readBundle(git, commit),
    async update(updates) {
      const pushed = await (await connectToPush())(leasedPush(remote, updates), updateTimeoutMs);
      return failed(pushed) ? pushed : undefined;
    },
    async bytesToSend(commit, known) {
      const bytes = await git.read(['rev-list', '--objects', '--disk-usage', commit, `^${known}`, '--']);
      return failed(bytes) ? bytes : Number(bytes);
    },
  };
}

/** Fetches by commit id, so that there are no local refs for processes to race over, and none to prune. */
async function fetchMissing(context: GitContext, remote: Remote, commits: string[]): Promise<Result> {
  if (commits.length === 0) return undefined;
  const { git } = context;
  const checked = await git.with({ input: joinLines(commits) }).read(['cat-file', '--batch-check']);
  if (failed(checked)) return checked;
  const missing = new Set(checked.match(/^\w+(?= missing$)/gm));
  const present = commits.filter((commit) => !missing.has(commit));
  // A fetch that was killed can leave a commit without its files.
  const wanted = (await areComplete(git, present)) ? [...missing] : commits;
  if (wanted.length === 0) return undefined;
  const connection = await connect(context, git.with({ input: joinLines(wanted) }), remote, 'fetch');
  const args = [...exactFetchArgs, '--stdin', '--', remote.name];
  const fetched = await withRepositoryLock(context, () => connection(args, transferTimeoutMs));
  return failed(fetched) ? fetched : undefined;
}

async function areComplete(git: Git, commits: string[]): Promise<boolean> {
  const args = ['rev-list', '--objects', '--quiet', '--stdin', '--not', '--all'];
  return commits.length === 0 || (await git.with({ input: joinLines(commits) }).find(args)) !== undefined;
}

/** Uses one git process for all files and commits, because a bundle is written before every effect. */
async function writeBundles(git: Git, bundles: readonly StateBundle[]): Promise<Result<string[]>> {
  const drafts = bundles.map(({ message, files, parents = [] }) => ({
    time: Math.floor(Date.now() / 1000),
    message,
    lines: [
      // With `merge` and no `from`, a commit gets its parents but none of their files.
      ...[...new Set(parents)].map((parent) => `merge ${parent}`),
      ...[...files].map(([file, text]) => {
        if (!isBundlePath(file)) throw new Error(`A state bundle cannot hold "${file}".`);
        return textFileLine(file, '100644', text);
      }),
    ],
  }));
  return importCommits(git, drafts);
}

async function writeFiles(
  git: Git,
  message: string,
  files: ReadonlyMap<string, string>,
): Promise<Result<string>> {
  const listed = await git.read(['hash-object', '-w', '--no-filters', '--', ...files.values()]);
  if (failed(listed)) return listed;
  const ids = listed.split('\n');
  const lines = [...files.keys()].map((name, index) => objectFileLine(name, '100644', ids[index] ?? ''));
  const commits = await importCommits(git, [{ time: fixedTime, message, lines }]);
  return failed(commits) ? commits : (commits[0] ?? '');
}

async function readBundle(git: Git, commit: string): Promise<Result<Map<string, string>>> {
  const listed = await git.list(['ls-tree', '-r', '-z', '--long', '--full-tree', commit]);
  if (failed(listed)) return listed;
  const refuse = (problem: string) => failure('damaged', `it ${problem}`, 'Delete that ref on the remote.');
  if (listed.length > maxBundleFiles) return refuse('has too many files');
  const files: FileAt[] = [];
  let totalBytes = 0;
  for (const line of listed) {
    const path = line.slice(line.indexOf('\t') + 1);
    const bytes = Number(/^100644 blob \w+ +(\d+)\t/.exec(line)?.[1]);
    totalBytes += bytes;
    if (Number.isNaN(bytes) || !isBundlePath(path))
      return refuse(`has "${oneLine(path, 80)}", which is not a regular file with a simple name`);
    if (bytes > maxBundleFileBytes || totalBytes > maxBundleBytes) return refuse('is too large');
    files.push({ commit, path });
  }
  const texts = await readFiles(git, files);
  if (failed(texts)) return texts;
  if (texts.includes(undefined)) return refuse('has a file that is not text');
  return new Map(files.map(({ path }, index) => [path, texts[index] ?? '']));
}
