// Estimates whether a file that a check runs or imports is one of the check's own scripts, or is product code.
import type { Mention } from './commands.ts';
import { folderOf, nameOf } from './paths.ts';

/** A `possible` script counts as a `likely` one if its text has a sign of testing. */
export type Likelihood = 'certain' | 'likely' | 'possible';

const productFolder = /^(src|lib|app|pkg|cmd|internal|dist|node_modules)\//;
const productName = /^(index|main|cli|app|server|__main__)\.\w+$/;
const scriptFolder = /^\.?(scripts?|tools?|tooling|ci|hack|github(?!\/workflows))\//;
const otherToolFolder = /^\.?(tasks|dev|config|tests?|spec)\//;
const toolName = /(^|[-_.]|run)(tests?|specs?|checks?|lint|ci|verify|typecheck|coverage)([-_.]|$)/i;
const harnessName = /(^|[-_.])(assert(s|ions?)?|expect|harness|selftest|testlib|suite)([-_.]|$)/i;

const signOfTesting = new RegExp(
  [
    String.raw`\b(require\(|from |import )\s*['"]?((node:)?assert|node:test|unittest|pytest|chai)\b`,
    String.raw`\b(function |def |const |sub |func |exports\.)(assert\w*|expect(?!ed)\w*|eq)\b`,
    String.raw`\b(actual|got), *(expected|want)\b|\bAssertionError\b|^assert\b`,
  ].join('|'),
  'm',
);

/** Product code also asserts, as in `assertNever`, so its folders need this stricter pattern. */
const strictSignOfTesting =
  /\b(require\(|from |import )\s*['"]?(node:test|unittest|pytest|chai)\b|\bassert[._]?(deep|strict)*(eq|equals?|same)\((?!typeof)|\b(actual|got), *(expected|want)\b|^assert\b/im;

export function looksLikeTesting(path: string, text: string): boolean {
  return (productFolder.test(path) ? strictSignOfTesting : signOfTesting).test(text);
}

interface FileUse {
  kind: Mention['kind'];
  /** Relative to the folder that the command runs in. */
  path: string;
  /** The script that names the file, relative to the same folder. */
  namedBy?: string;
  isInTestCheck: boolean;
}

export function likelihoodOf({ kind, path, namedBy, isInTestCheck }: FileUse): Likelihood {
  const name = nameOf(path);
  const isRun = kind === 'program' || kind === 'operand';
  const hasToolName = toolName.test(name) || harnessName.test(name);
  const isNamedByTestCheck = isInTestCheck && namedBy === undefined;
  if (productFolder.test(path) && isNamedByTestCheck && kind === 'program' && !productName.test(name))
    return 'likely';
  if (productFolder.test(path)) return (isRun ? hasToolName : harnessName.test(name)) ? 'likely' : 'possible';
  if (!isRun && kind !== 'input') return 'certain';
  if (kind === 'program' && (scriptFolder.test(path) || otherToolFolder.test(path))) return 'certain';
  if (isRun && toolName.test(name)) return 'certain';
  if (harnessName.test(name) || /\.(bash|sh|mk)$/.test(name)) return 'likely';
  if (isRun)
    return scriptFolder.test(path) || (isInTestCheck && !productName.test(name)) ? 'likely' : 'possible';
  if (namedBy === undefined) return isInTestCheck && hasToolName ? 'likely' : 'possible';
  const scriptDir = folderOf(namedBy);
  const isBesideIt = scriptDir === '' ? !path.includes('/') && hasToolName : path.startsWith(`${scriptDir}/`);
  return isBesideIt || scriptFolder.test(path) ? 'likely' : 'possible';
}

/** Used when tflo cannot tell what a command runs, so that any changed file might be its script. */
export function likelihoodByPath(path: string): Likelihood {
  const name = nameOf(path);
  const isLikely =
    scriptFolder.test(path) ||
    harnessName.test(name) ||
    (!path.includes('/') && (toolName.test(name) || /^run|task|\.(bash|sh|mk)$/i.test(name)));
  return isLikely ? 'likely' : 'possible';
}
