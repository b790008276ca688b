// Pushes an exact commit to a branch of the remote.
import path from 'node:path';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { RefUpdate } from '../../model/ports/refs.ts';
import type { PushOptions, Remote } from '../../model/ports/repository.ts';
import { listFolder } from '../../support/files.ts';
import { checkBranchName, findCommit, noCommit } from './branches.ts';
import type { GitContext } from './context.ts';
import { connect, exactPushArgs, refsBelow, transferTimeoutMs } from './network.ts';
import { checkPush } from './pre-push.ts';
import { trackingRef } from './remote-branches.ts';

export const refsFolder = 'refs/tflo/';

/** `expected` is the remote head that may be overwritten. `along` are tflo's refs to update in the same atomic push. */
export async function push(
  context: GitContext,
  name: string,
  branch: string,
  scope: Scope,
  { expected, along = [] }: PushOptions = {},
): Promise<Result> {
  const { remote } = context;
  if (!remote) {
    const fix = 'Add one with `git remote add origin URL`.';
    return failure('settings', 'The repository has no remote to push to.', fix);
  }
  const badName = checkBranchName(branch);
  if (badName) return badName;
  const commit = await findCommit(context.git, name);
  if (commit === undefined) return noCommit(name);
  const refusal = await checkPush(context, { commit, branch, scope });
  if (refusal) return refusal;
  const connection = await connect(context, context.git.with({ scope }), remote, 'push');
  // Git LFS normally uploads from its pre-push hook. tflo runs that hook without the token, so it uploads here instead.
  if (context.hasLfsFilter && (await listFolder(path.join(context.commonDir, 'lfs', 'objects'))).length > 0) {
    const uploaded = await connection(['lfs', 'push', '--', remote.name, commit], transferTimeoutMs);
    if (failed(uploaded)) return uploaded;
  }
  const ref = `refs/heads/${branch}`;
  const forceOption = expected === undefined ? [] : [`--force-with-lease=${ref}:${expected}`];
  const args = [...leasedPush(remote, along, forceOption), `${commit}:${ref}`];
  const pushed = await connection(args, transferTimeoutMs);
  if (failed(pushed)) {
    if (expected === undefined || !['refused', 'busy'].includes(pushed.kind)) return pushed;
    // Servers describe a lost race in many ways, so tflo checks the branch itself.
    const listed = await connection(['ls-remote', '--', remote.name, ref], transferTimeoutMs);
    if (failed(listed)) return listed;
    const head = refsBelow('refs/heads/', listed).get(branch);
    if (head !== commit && head !== expected) {
      const what = head === undefined ? 'deleted' : 'pushed to';
      const cause = `Someone has ${what} the branch ${branch} meanwhile, so nothing was pushed.`;
      return failure('busy', cause, 'Look at the branch, then try again.');
    }
    if (head !== commit || along.length > 0) return pushed;
  }
  // Git updates the tracking branch only for branches that it fetches, and a single-branch clone fetches just one.
  const problem = await context.git.do(['update-ref', '--no-deref', trackingRef(remote, branch), commit]);
  return problem?.kind === 'busy' ? problem : undefined;
}

/** The arguments of an atomic push of tflo's own refs. More refspecs may follow them. */
export function leasedPush(remote: Remote, updates: readonly RefUpdate[], options: string[] = []): string[] {
  return [
    ...[...exactPushArgs, ...options],
    ...(updates.length > 0 ? ['--atomic'] : []),
    ...updates.map(({ name, from = '' }) => `--force-with-lease=${refsFolder}${name}:${from}`),
    ...['--', remote.name],
    ...updates.map(({ name, to = '' }) => `${to}:${refsFolder}${name}`),
  ];
}
