// Finds settings that make a test runner stop at its first failure. The output seldom says so, and then looks
// as if every test had run.
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import { oneLine } from '../../support/text.ts';
import { stopsAtFirstFailure } from '../results/phrases.ts';
import { readFromCommit, type Change } from './change.ts';
import { testRunner } from './commands.ts';
import { foldersAbove, joinPath } from './paths.ts';
import { findPackages } from './roles.ts';
import { findScripts, type Scripts } from './scripts.ts';

const settingsFiles = [
  ...['package.json', 'bunfig.toml', ...['js', 'ts', 'mjs', 'mts'].map((ending) => `vite.config.${ending}`)],
  ...['spec/support/jasmine.json', 'spec/support/jasmine.mjs', 'test/mocha.opts', 'spec/spec_helper.rb'],
  ...['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini', '.config/nextest.toml', 'CMakePresets.json'],
  ...['pom.xml', 'build.gradle', 'build.gradle.kts', 'xunit.runner.json'],
];

const stopSetting =
  /(?:\b(?:bail|fail[-_]?fast|max[-_]?fail(?:ure)?s?|stopOn(?:Spec)?(?:Fail(?:ure)?|Error|Defect))["']?[ \t]*[:=][ \t]*(?!["']?(?:false|0|null|undefined|no)\b)[^\s=]|<skipAfterFailureCount>[1-9]|\.bail\((?:true)?\))/i;
const runsTests = /\b(npm|pnpm|yarn|bun|make|just)\b.*\btest/;

/** Says why a failing test may keep this check's other tests from running, or returns undefined. */
export async function findEarlyStop(change: Change, check: Check): Promise<Result<string | undefined>> {
  const { repository, commit } = change;
  const files = await repository.listFiles(commit);
  if (failed(files)) return files;
  const changed = change.files.map(({ path }) => path);
  const allPackages = findPackages(files, repository.prefix);
  const packages = [...new Set([repository.prefix, ...changed.flatMap(foldersAbove)])].filter((folder) =>
    allPackages.has(folder),
  );
  const paths = packages
    .flatMap((folder) => settingsFiles.map((name) => joinPath(folder, name)))
    .filter((path) => files.has(path));
  const [scripts, texts] = await Promise.all([
    findScripts({ ...change, base: commit }, { checks: [check], files, changed, packages }),
    readFromCommit(change, paths),
  ]);
  if (failed(scripts)) return scripts;
  if (failed(texts)) return texts;
  const settings = paths.map((path, index) => ({ path, text: texts[index] ?? '', isShell: false }));
  return earlyStopIn([...scripts.texts, ...settings]);
}

export function earlyStopIn(texts: Scripts['texts']): string | undefined {
  for (const { path = 'its command', text: whole, isShell } of texts) {
    const text = whole.replace(/^[ \t]*(#|\/\/|;).*/gm, '');
    // Flags in package.json are ignored here. The scripts that the check really runs are passed in separately.
    const hasFlags = isShell || !path.endsWith('package.json');
    if (stopSetting.test(text) || (hasFlags && stopsAtFirstFailure.test(` ${text.replace(/["'=]/g, ' ')}`)))
      return `${path} tells the runner to stop at the first failure`;
    const skipped = isShell ? commandAfterTests(text) : undefined;
    if (skipped) return `\`${oneLine(skipped, 80)}\` runs only if the tests before it pass`;
  }
  return undefined;
}

/** In `a && b`, a failure of the tests in `a` hides those in `b`. */
function commandAfterTests(text: string): string | undefined {
  const isTestCommand = (command: string) => testRunner.test(command) || runsTests.test(command);
  return text
    .split('\n')
    .map((line) => line.split('&&').filter(isTestCommand)[1])
    .find((command) => command !== undefined);
}
