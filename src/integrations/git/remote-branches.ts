// Lists, fetches and deletes branches on the remote, including the base branch.
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Remote, Repository } from '../../model/ports/repository.ts';
import { nearest, oneLine } from '../../support/text.ts';
import { checkBranchName, commitId, currentBranch, findCommit } from './branches.ts';
import type { GitContext } from './context.ts';
import {
  connect,
  exactFetchArgs,
  exactPushArgs,
  listTimeoutMs,
  refsBelow,
  transferTimeoutMs,
  type Connection,
} from './network.ts';
import { withRepositoryLock } from './repository-lock.ts';

export async function fetchBranch(context: GitContext, branch: string): Promise<Result<string | undefined>> {
  const { git, remote } = context;
  const badName = checkBranchName(branch);
  if (badName || !remote) return badName;
  const connection = await connect(context, git, remote, 'fetch');
  const [commit, lastSeenHead] = await Promise.all([
    readRemoteHead(connection, remote, branch),
    pushedHead(context, branch),
  ]);
  if (commit === undefined || failed(commit) || commit === lastSeenHead) return commit;
  return (await fetchHead(context, connection, remote, { branch, commit })) ?? commit;
}

export async function deleteRemoteBranch(context: GitContext, branch: string, name: string): Promise<Result> {
  const { git, remote } = context;
  const badName = checkBranchName(branch);
  if (badName || !remote) return badName;
  const commit = await commitId(git, name);
  if (failed(commit)) return commit;
  const connection = await connect(context, git, remote, 'push');
  const ref = `refs/heads/${branch}`;
  const args = [...exactPushArgs, `--force-with-lease=${ref}:${commit}`, '--', remote.name, `:${ref}`];
  const pushed = await connection(args, transferTimeoutMs);
  if (failed(pushed)) {
    // Git says "stale info" both for a branch that has moved and for one that is gone.
    const head = await readRemoteHead(await connect(context, git, remote, 'fetch'), remote, branch);
    if (failed(head) || head === commit) return pushed;
    if (head !== undefined) {
      const cause = `The branch ${branch} has moved on ${remote.name}, so tflo kept it.`;
      return failure('refused', cause, 'Delete it there if you do not need its new commits.');
    }
  }
  const deleteTracking = ['update-ref', '--no-deref', '-d', trackingRef(remote, branch)];
  // A failure is ignored, since a leftover tracking branch does no harm.
  void (await withRepositoryLock(context, () => git.do(deleteTracking)));
  return undefined;
}

/** Looks the branch up by its exact name. A fetch would also match a tag or branch named `refs/heads/NAME`. */
async function readRemoteHead(
  connection: Connection,
  remote: Remote,
  branch: string,
): Promise<Result<string | undefined>> {
  const args = ['ls-remote', '--heads', '--', remote.name, `refs/heads/${branch}`];
  const listed = await connection(args, listTimeoutMs);
  return failed(listed) ? listed : refsBelow('refs/heads/', listed).get(branch);
}

async function fetchHead(
  context: GitContext,
  connection: Connection,
  remote: Remote,
  { branch, commit }: { branch: string; commit: string },
): Promise<Result> {
  const refspec = `+refs/heads/${branch}:refs/remotes/${remote.name}/${branch}`;
  const args = [...exactFetchArgs, '--', remote.name, refspec];
  const fetched = await withRepositoryLock(context, () => connection(args, transferTimeoutMs));
  // If git only failed to lock the tracking branch, the commits have still arrived, which is all that matters.
  if (failed(fetched) && fetched.kind !== 'busy') return fetched;
  if (await findCommit(context.git, commit)) return undefined;
  if (failed(fetched)) return fetched;
  return failure('network', `The branch ${branch} was rewritten while tflo fetched it.`, 'Try again.');
}

export async function pushedHead({ git, remote }: GitContext, branch: string): Promise<string | undefined> {
  return remote && (await git.find(['show-ref', '--verify', '--hash', trackingRef(remote, branch)]));
}

export function trackingRef(remote: Remote, branch: string): string {
  return `refs/remotes/${remote.name}/${branch}`;
}

type Base = Exclude<Awaited<ReturnType<Repository['freshBase']>>, Failure>;

/** Finds the newest commit of the base branch, and fetches it if there is a remote. */
export function freshBase(context: GitContext, baseName: string | undefined): Promise<Result<Base>> {
  return context.remote ? remoteBase(context, context.remote, baseName) : localBase(context, baseName);
}

async function localBase({ git }: GitContext, baseName: string | undefined): Promise<Result<Base>> {
  const listed = await git.read(listRefsArgs('refs/heads/'));
  if (failed(listed)) return listed;
  const heads = refsBelow('refs/heads/', listed);
  return chooseBase(heads, baseName ?? guessDefault(heads) ?? (await currentBranch(git)), 'The repository');
}

async function remoteBase(
  context: GitContext,
  remote: Remote,
  baseName: string | undefined,
): Promise<Result<Base>> {
  const connection = await connect(context, context.git, remote, 'fetch');
  const tracking = `refs/remotes/${remote.name}/`;
  const queryArgs =
    baseName === undefined
      ? ['--symref', '--', remote.name, 'HEAD', 'refs/heads/*']
      : ['--heads', '--', remote.name];
  const [remoteRefs, localRefs] = await Promise.all([
    connection(['ls-remote', ...queryArgs], listTimeoutMs),
    context.git.read(listRefsArgs('refs/heads/', tracking)),
  ]);
  if (failed(remoteRefs)) return remoteRefs;
  if (failed(localRefs)) return localRefs;
  const heads = refsBelow('refs/heads/', remoteRefs);
  if (heads.size === 0) {
    const fix = `Push your main branch first: \`git push -u ${remote.name} HEAD\`.`;
    return failure('settings', `The remote ${remote.name} has no branches yet.`, fix);
  }
  const remoteDefault = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(remoteRefs)?.[1];
  const base = chooseBase(
    heads,
    baseName ?? remoteDefault ?? guessDefault(heads),
    `The remote ${remote.name}`,
  );
  if (failed(base)) return base;
  const isFetched = refsBelow(tracking, localRefs).get(base.branch) === base.commit;
  const fetched = isFetched ? undefined : await fetchHead(context, connection, remote, base);
  const branches = new Set([...refsBelow('refs/heads/', localRefs).keys(), ...heads.keys()]);
  return fetched ?? { ...base, branches: [...branches] };
}

function chooseBase(heads: Map<string, string>, branch: string | undefined, subject: string): Result<Base> {
  const branches = [...heads.keys()];
  const commit = branch === undefined ? undefined : heads.get(branch);
  if (branch !== undefined && commit !== undefined) return { branch, commit, branches };
  const example = nearest(branch ?? 'main', branches);
  const missing = branch === undefined ? 'default branch' : `branch "${oneLine(branch)}"`;
  const fix = `Set \`base\` in tflo.json to the branch that work should start from${example ? `, such as "${example}"` : ''}.`;
  return failure('settings', `${subject} has no ${missing}.`, fix);
}

function guessDefault(heads: Map<string, string>): string | undefined {
  return heads.size === 1 ? [...heads.keys()][0] : ['main', 'master'].find((name) => heads.has(name));
}

/** Lists local refs in the form that `ls-remote` prints. */
function listRefsArgs(...prefixes: string[]): string[] {
  return ['for-each-ref', '--format=%(objectname)%09%(refname)', ...prefixes];
}
