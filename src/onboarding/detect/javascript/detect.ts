// Detects the checks of a JavaScript or TypeScript project from the scripts in its package.json.
import { usualChecks, type DetectedChecks } from '../detected-checks.ts';
import type { ProjectFiles } from '../tree.ts';
import { needsBuild } from './needs-build.ts';
import {
  packageAt,
  directCommand,
  installWithoutLockfile,
  scriptCommand,
  withPrePost,
  type Machine,
  type Package,
} from './package.ts';
import { detectPreview } from './preview.ts';
import { callOf, fileTools, purposeOfName, stepsOf, type ScriptStep } from './steps.ts';
import { testCheck } from './test-check.ts';
import { membersOf, membersTestCheck, onlyRunsMembers, runInMembers } from './workspaces.ts';

export function detectJavaScript(tree: ProjectFiles, machine: Machine): DetectedChecks {
  const root = packageAt(tree, machine);
  const members = membersOf(root);
  const commandFor = (name: string) =>
    root.scripts.has(name) ? scriptCommand(root, name) : runInMembers(root, members, name);
  const usual = usualChecks(commandFor);
  const inMembers =
    !root.scripts.has('test') || onlyRunsMembers(root) ? membersTestCheck(root, members) : undefined;
  const { checks, build: ownBuild } =
    inMembers || !root.scripts.has('test')
      ? { checks: { ...usual, ...(inMembers && { test: inMembers }) } }
      : splitTest(root, usual);
  const build = ownBuild ?? (checks.test && needsBuild(root, members) ? commandFor('build') : undefined);
  // Without tests, a build that succeeds is the best sign that there is.
  const buildCheck = checks.test ? undefined : commandFor('build');
  const [setup, preview] = [installWithoutLockfile(root), detectPreview(root)];
  return {
    checks: { ...checks, ...(buildCheck && { build: buildCheck }) },
    ...(build && { build }),
    ...(setup && { setup }),
    ...(preview && { preview }),
  };
}

/**
 * Splits a `test` script that also lints or builds into separate checks. Otherwise a lint error would stop the
 * tests from running, and would look like a failing test.
 */
function splitTest(pkg: Package, usual: DetectedChecks['checks']): DetectedChecks {
  const all = stepsOf(pkg, 'test').map((step) => asScript(pkg, step));
  // A script of no known purpose may prepare for the tests if it comes before them, and can only be a check after.
  const firstTest = all.findIndex(({ purpose }) => purpose === 'test');
  const steps = all.map((step, index): ScriptStep =>
    step.purpose || index > firstTest ? step : { ...step, purpose: 'build' },
  );
  const [test, ...moreTests] = steps.filter(({ purpose }) => purpose === 'test');
  const buildsAfter = test && steps.slice(steps.indexOf(test)).some(({ purpose }) => purpose === 'build');
  const onlyTidies = steps.every(
    (step) => step.purpose === 'test' || ('words' in step && fileTools.includes(callOf(step.words).program)),
  );
  if (!test || buildsAfter || onlyTidies)
    return { checks: { ...usual, test: testCheck(pkg, { script: 'test', purpose: 'test' }) } };

  const command = (step: ScriptStep) =>
    'script' in step ? scriptCommand(pkg, step.script) : directCommand(pkg, step.words);
  const checks: DetectedChecks['checks'] = {
    ...usual,
    test: moreTests.length === 0 ? testCheck(pkg, test) : [test, ...moreTests].map(command).join(' && '),
  };
  for (const step of steps) {
    // An audit fails when somebody publishes an advisory, whatever the change.
    if (
      ['test', 'build', 'audit'].includes(step.purpose ?? '') ||
      Object.values(checks).includes(command(step))
    )
      continue;
    checks[unusedCheckName(checks, step)] = command(step);
  }
  const builds = steps.filter(({ purpose }) => purpose === 'build').map(command);
  return { checks, ...(builds.length > 0 && { build: builds.join(' && ') }) };
}

/** If a command is the whole text of another script, that script is used, because the team keeps it up to date. */
function asScript(pkg: Package, step: ScriptStep): ScriptStep {
  if ('script' in step) return step;
  const text = step.words.join(' ');
  const same = [...pkg.scripts].find(
    ([name, other]) =>
      other.trim() === text &&
      /^\w[\w:.-]*$/.test(name) &&
      withPrePost(pkg, name).length === 1 &&
      // A runner may act on the script's name: `tap` rewrites its snapshots in a script called `snap`.
      (step.purpose !== 'test' || purposeOfName(name) === 'test'),
  );
  return same ? { script: same[0], purpose: step.purpose } : step;
}

function unusedCheckName(checks: DetectedChecks['checks'], step: ScriptStep): string {
  const own = 'script' in step ? step.script : callOf(step.words).program;
  const purpose = step.purpose ?? 'check';
  const name = [purpose, own].find((each) => !(each in checks) && /^\w[\w:.-]*$/.test(each));
  return name ?? `${purpose}-${Object.keys(checks).length}`;
}
