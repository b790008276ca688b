import { failed, failure, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import { checkBranchName, commitId, findCommit } from './branches.ts';
import type { Context } from './context.ts';
import {
  connect,
  exactFetch,
  exactPush,
  listTimeoutMs,
  transferTimeoutMs,
  type Connection,
} from './network.ts';
import { withSharedFiles } from './shared-files.ts';

export async function fetchBranch(context: Context, branch: string): Promise<Result<string | undefined>> {
  const { git, remote } = context;
  const badName = checkBranchName(branch);
  if (badName || !remote) return badName;
  const connection = await connect(context, git, remote, 'fetch');
  const [commit, known] = await Promise.all([
    askHead(connection, remote, branch),
    git.find(['show-ref', '--verify', '--hash', `refs/remotes/${remote.name}/${branch}`]),
  ]);
  if (commit === undefined || failed(commit) || commit === known) return commit;
  return (await fetchHead(context, connection, remote, { branch, commit })) ?? commit;
}

export async function deleteRemoteBranch(context: Context, branch: string, name: string): Promise<Result> {
  const { git, remote } = context;
  const badName = checkBranchName(branch);
  if (badName || !remote) return badName;
  const commit = await commitId(git, name);
  if (failed(commit)) return commit;
  const connection = await connect(context, git, remote, 'push');
  const ref = `refs/heads/${branch}`;
  const args = [...exactPush, `--force-with-lease=${ref}:${commit}`, '--', remote.name, `:${ref}`];
  const pushed = await connection(args, transferTimeoutMs);
  if (failed(pushed)) {
    // Git says "stale info" both of a branch that has moved and of one that is gone.
    const head = await askHead(await connect(context, git, remote, 'fetch'), remote, branch);
    if (failed(head) || head === commit) return pushed;
    if (head !== undefined) {
      const cause = `The branch ${branch} has moved on ${remote.name}, so tflo kept it.`;
      return failure('refused', cause, 'Delete it there if you do not need its new commits.');
    }
  }
  const forget = ['update-ref', '--no-deref', '-d', `refs/remotes/${remote.name}/${branch}`];
  // A tracking branch that stays behind does no harm.
  void (await withSharedFiles(context, () => git.do(forget)));
  return undefined;
}

/** By its exact name: a fetch would also take a tag or a branch that is named `refs/heads/NAME`. */
async function askHead(
  connection: Connection,
  remote: Remote,
  branch: string,
): Promise<Result<string | undefined>> {
  const listed = await connection(
    ['ls-remote', '--heads', '--', remote.name, `refs/heads/${branch}`],
    listTimeoutMs,
  );
  return failed(listed) ? listed : refsBelow('refs/heads/', listed).get(branch);
}

export async function fetchHead(
  context: Context,
  connection: Connection,
  remote: Remote,
  { branch, commit }: { branch: string; commit: string },
): Promise<Result> {
  const refspec = `+refs/heads/${branch}:refs/remotes/${remote.name}/${branch}`;
  const args = [...exactFetch, '--', remote.name, refspec];
  const fetched = await withSharedFiles(context, () => connection(args, transferTimeoutMs));
  // The commits have arrived by the time git finds the tracking branch locked, and they are all that counts.
  if (failed(fetched) && fetched.kind !== 'busy') return fetched;
  if (await findCommit(context.git, commit)) return undefined;
  if (failed(fetched)) return fetched;
  return failure('network', `The branch ${branch} was rewritten while tflo fetched it.`, 'Try again.');
}

/** Reads what `ls-remote` prints. */
export function refsBelow(prefix: string, listed: string): Map<string, string> {
  const refs = new Map<string, string>();
  for (const line of listed.split('\n')) {
    const [, commit, ref] = /^([0-9a-f]+)\t(.+)$/s.exec(line) ?? [];
    if (commit && ref?.startsWith(prefix)) refs.set(ref.slice(prefix.length), commit);
  }
  return refs;
}

export async function pushedHead({ git, remote }: Context, branch: string): Promise<string | undefined> {
  return remote && (await git.find(['show-ref', '--verify', '--hash', trackingRef(remote, branch)]));
}

export function trackingRef(remote: Remote, branch: string): string {
  return `refs/remotes/${remote.name}/${branch}`;
}
