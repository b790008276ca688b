import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import { nearest, oneLine } from '../../support/text.ts';
import { currentBranch } from './branches.ts';
import type { Context } from './context.ts';
import { connect, listTimeoutMs } from './network.ts';
import { fetchHead, refsBelow } from './remote-branches.ts';

interface Base {
  branch: string;
  commit: string;
  branches: string[];
}

export function freshBase(context: Context, wanted: string | undefined): Promise<Result<Base>> {
  return context.remote ? remoteBase(context, context.remote, wanted) : localBase(context, wanted);
}

async function localBase({ git }: Context, wanted: string | undefined): Promise<Result<Base>> {
  const listed = await git.read(listRefs('refs/heads/'));
  if (failed(listed)) return listed;
  const heads = refsBelow('refs/heads/', listed);
  return choose(heads, wanted ?? usualDefault(heads) ?? (await currentBranch(git)), 'The repository');
}

async function remoteBase(
  context: Context,
  remote: Remote,
  wanted: string | undefined,
): Promise<Result<Base>> {
  const connection = await connect(context, context.git, remote, 'fetch');
  const tracking = `refs/remotes/${remote.name}/`;
  const question =
    wanted === undefined
      ? ['--symref', '--', remote.name, 'HEAD', 'refs/heads/*']
      : ['--heads', '--', remote.name];
  const [there, here] = await Promise.all([
    connection(['ls-remote', ...question], listTimeoutMs),
    context.git.read(listRefs('refs/heads/', tracking)),
  ]);
  if (failed(there)) return there;
  if (failed(here)) return here;
  const heads = refsBelow('refs/heads/', there);
  if (heads.size === 0) {
    const fix = `Push your main branch first: \`git push -u ${remote.name} HEAD\`.`;
    return failure('settings', `The remote ${remote.name} has no branches yet.`, fix);
  }
  const named = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(there)?.[1];
  const base = choose(heads, wanted ?? named ?? usualDefault(heads), `The remote ${remote.name}`);
  if (failed(base)) return base;
  const isFetched = refsBelow(tracking, here).get(base.branch) === base.commit;
  const fetched = isFetched ? undefined : await fetchHead(context, connection, remote, base);
  return (
    fetched ?? {
      ...base,
      branches: [...new Set([...refsBelow('refs/heads/', here).keys(), ...heads.keys()])],
    }
  );
}

function choose(heads: Map<string, string>, branch: string | undefined, owner: string): Result<Base> {
  const branches = [...heads.keys()];
  const commit = branch === undefined ? undefined : heads.get(branch);
  return branch === undefined || commit === undefined
    ? noBase(branch, branches, owner)
    : { branch, commit, branches };
}

function noBase(branch: string | undefined, branches: string[], owner: string): Failure {
  const example = nearest(branch ?? 'main', branches);
  return failure(
    'settings',
    branch === undefined ? `${owner} has no default branch.` : `${owner} has no branch "${oneLine(branch)}".`,
    `Set \`base\` in tflo.json to the branch that work should start from${example ? `, such as "${example}"` : ''}.`,
  );
}

function usualDefault(heads: Map<string, string>): string | undefined {
  return heads.size === 1 ? [...heads.keys()][0] : ['main', 'master'].find((name) => heads.has(name));
}

/** Lists local refs in the form that `ls-remote` prints. */
function listRefs(...prefixes: string[]): string[] {
  return ['for-each-ref', '--format=%(objectname)%09%(refname)', ...prefixes];
}
