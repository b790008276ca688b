// Detects the checks of a workspace (a monorepo) whose scripts are in its member packages.
import { isDeepStrictEqual } from 'node:util';
import picomatch from 'picomatch';
import { isScalar, isSeq, parseDocument } from 'yaml';
import type { CheckSetting } from '../../../model/settings.ts';
import { reportFile } from '../detected-checks.ts';
import { packageAt, withPrePost, type Package } from './package.ts';
import { checkWith, scriptReporting } from './test-check.ts';

const maxMembers = 500;

export function membersOf({ tree, machine, manifest, manager }: Package): Package[] {
  const packages = parseDocument(tree.read('pnpm-workspace.yaml')).get('packages');
  const listed = isSeq(packages) ? packages.items.filter(isScalar).map(({ value }) => String(value)) : [];
  const globs = (manager === 'pnpm' ? listed : manifest.workspaces).map((glob) => glob.replace(/\/$/, ''));
  const wanted = globs.filter((glob) => /^[^!]/.test(glob));
  const ignore = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  const isMember = picomatch(wanted, { ignore });
  return tree.files
    .flatMap((file) => /^(.+)\/package\.json$/.exec(file)?.[1] ?? [])
    .filter((folder) => isMember(folder))
    .slice(0, maxMembers)
    .map((folder) => packageAt(tree, machine, `${folder}/`));
}

/** Writes the command that runs a script in every member. Returns undefined if no member has the script. */
export function runInMembers(root: Package, members: Package[], script: string, args = '') {
  const withScript = members.filter(({ scripts }) => scripts.has(script));
  if (withScript.length === 0) return undefined;
  const tail = args && ` ${args}`;
  switch (root.manager) {
    case 'npm':
      return `npm run ${script} --workspaces --if-present${args && ' --'}${tail}`;
    case 'pnpm':
      // When it runs packages in parallel, pnpm mixes their output and prefixes each line.
      return `pnpm -r${script === 'build' ? '' : ' --workspace-concurrency=1 --no-bail'} run ${script}${tail}`;
    case 'bun':
      return `bun run --filter "*" ${script}${tail}`;
    case 'yarn':
      // This is the only form that works in every Yarn and allows a member to lack the script.
      return withScript.every(({ manifest }) => /^[\w@][\w@./-]*$/.test(manifest.name))
        ? inDependencyOrder(withScript)
            .map(({ manifest }) => `yarn workspace ${manifest.name} run ${script}${tail}`)
            .join(' && ')
        : undefined;
  }
}

export function uses({ manifest }: Package, other: Package): boolean {
  return other.manifest.name in { ...manifest.dependencies, ...manifest.devDependencies };
}

/** Sorts the members so that each comes after its dependencies. */
function inDependencyOrder(members: Package[]): Package[] {
  const seen = new Set<Package>();
  const visit = (member: Package): Package[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    return [...members.filter((other) => uses(member, other)).flatMap(visit), member];
  };
  return members.flatMap(visit);
}

/** Whether the root's `test` script does nothing but run every member's. */
export function onlyRunsMembers(root: Package): boolean {
  const runsMembers =
    /^(pnpm (-r|--recursive)( run)? test|pnpm run (-r|--recursive) test|npm( run)? test (-ws|--workspaces)( --if-present)?)$/;
  return withPrePost(root, 'test').length === 1 && runsMembers.test(root.scripts.get('test')?.trim() ?? '');
}

/** The same flags go to every member, so they are added only if all members need the same ones. */
export function membersTestCheck(root: Package, members: Package[]): CheckSetting | undefined {
  const plain = runInMembers(root, members, 'test');
  const [first, ...others] = members
    .filter(({ scripts }) => scripts.has('test'))
    .map((member) => scriptReporting(member, 'test'))
    .map(
      (each) =>
        each && {
          ...each,
          fileFlags: undefined,
          filesCommand: undefined,
          report: each.report && `**/${reportFile}`,
        },
    );
  const isShared =
    first && first.insertAt === undefined && others.every((each) => isDeepStrictEqual(each, first));
  // A variable would reach only the first of Yarn's commands.
  if (!plain || !isShared || (first.variables && root.manager === 'yarn')) return plain;
  return checkWith(first, (args) => runInMembers(root, members, 'test', args) ?? plain);
}
