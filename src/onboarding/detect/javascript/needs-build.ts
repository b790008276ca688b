// Detects whether the tests use files that only a build makes, and that a new worktree therefore lacks.
import type { Package } from './package.ts';
import { uses } from './workspaces.ts';

const outputFolders = ['dist', 'build', 'lib', 'out'];
const testFile = /((^|\/)(tests?|__tests__|spec)\/.*|(^|[./])(test|spec))\.[cm]?[jt]sx?$/;
const maxFilesRead = 200;

export function needsBuild(root: Package, members: Package[]): boolean {
  const mustBeBuilt = (member: Package) =>
    isEntryBuilt(member) && members.some((other) => uses(other, member));
  return [root, ...members].some(testsUseOutput) || members.some(mustBeBuilt);
}

/** The usual output folders that git ignores, or that are not there. */
function builtFolders({ tree, prefix }: Package): string[] {
  const ignored = [prefix, ...tree.ancestors].map((folder) => tree.read(`${folder}.gitignore`)).join('\n');
  return outputFolders.filter(
    (name) => !tree.has(prefix + name) || new RegExp(`^([^#!\\n]*/)?${name}(/\\**)?\\s*$`, 'm').test(ignored),
  );
}

function isEntryBuilt(pkg: Package): boolean {
  const entries = JSON.stringify([pkg.manifest.main, pkg.manifest.exports]);
  return builtFolders(pkg).some((name) => new RegExp(`"(\\./)?${name}["/]`).test(entries));
}

function testsUseOutput(pkg: Package): boolean {
  const { tree, prefix, scripts, manifest } = pkg;
  const built = builtFolders(pkg);
  if (!scripts.has('build') || built.length === 0) return false;
  const names = `(${built.join('|')})`;
  if (new RegExp(`(^|[\\s"'=])(\\./)?${names}/`).test(scripts.get('test') ?? '')) return true;

  const byPath = new RegExp(`["'](\\.\\.?/)+${names}["'/]`);
  const hasBuiltEntry = isEntryBuilt(pkg);
  const importsEntry = (text: string) =>
    [...text.matchAll(/(?:from |require\(|import\()["']([^"'\n]+)["']/g)].some(
      ([, name = '']) => name === manifest.name || /^\.\.(\/\.\.)*\/?$/.test(name),
    );
  const tests = tree.files.filter((file) => file.startsWith(prefix) && testFile.test(file));
  // For a test inside src/, `..` and `../lib` refer to source files and not to build output.
  const outsideSource = tests.slice(0, maxFilesRead).filter((file) => !file.includes('src/'));
  return outsideSource
    .map(tree.read)
    .some((text) => byPath.test(text) || (hasBuiltEntry && importsEntry(text)));
}
