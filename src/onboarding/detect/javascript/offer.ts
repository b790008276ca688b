// Detects the checks of a JavaScript or TypeScript project from the scripts in its package.json.
import { usualChecks, type Offer } from '../offer.ts';
import type { Tree } from '../tree.ts';
import { needsBuild } from './needs-build.ts';
import { packageAt, runAlone, runScript, withHooks, type Machine, type Package } from './package.ts';
import { stepsOf, type Step } from './steps.ts';
import { testCheck } from './test-check.ts';
import { callOf, fileTools } from './tools.ts';
import { membersOf, membersTestCheck, onlyPassesOn, runInMembers } from './workspaces.ts';

export function javaScriptOffer(tree: Tree, machine: Machine): Offer {
  const root = packageAt(tree, machine);
  const members = membersOf(root);
  const commandFor = (name: string) =>
    root.scripts.has(name) ? runScript(root, name) : runInMembers(root, members, name);
  const usual = usualChecks(commandFor);
  const inMembers =
    !root.scripts.has('test') || onlyPassesOn(root) ? membersTestCheck(root, members) : undefined;
  const { checks, build: ownBuild } =
    inMembers || !root.scripts.has('test')
      ? { checks: { ...usual, ...(inMembers && { test: inMembers }) } }
      : splitTest(root, usual);
  const build = ownBuild ?? (checks.test && needsBuild(root, members) ? commandFor('build') : undefined);
  return { checks, ...(build && { build }) };
}

/**
 * Splits a `test` script that also lints or builds into separate checks. Otherwise a lint error would stop the
 * tests from running, and would look like a failing test.
 */
function splitTest(pkg: Package, usual: Offer['checks']): Offer {
  const steps = stepsOf(pkg, 'test').map((step) => asScript(pkg, step));
  const [test, ...moreTests] = steps.filter(({ role }) => role === 'test');
  const buildsAfter = test && steps.slice(steps.indexOf(test)).some(({ role }) => role === 'build');
  const onlyTidies = steps.every(
    (step) => step.role === 'test' || ('words' in step && fileTools.includes(callOf(step.words).program)),
  );
  if (!test || buildsAfter || onlyTidies)
    return { checks: { ...usual, test: testCheck(pkg, { script: 'test', role: 'test' }) } };

  const command = (step: Step) =>
    'script' in step ? runScript(pkg, step.script) : runAlone(pkg, step.words);
  const checks: Offer['checks'] = {
    ...usual,
    test: moreTests.length === 0 ? testCheck(pkg, test) : [test, ...moreTests].map(command).join(' && '),
  };
  for (const step of steps) {
    if (step.role === 'test' || step.role === 'build' || Object.values(checks).includes(command(step)))
      continue;
    checks[freeName(checks, step)] = command(step);
  }
  const builds = steps.filter(({ role }) => role === 'build').map(command);
  return { checks, ...(builds.length > 0 && { build: builds.join(' && ') }) };
}

/** If a command is the whole text of another script, that script is used, because the team keeps it up to date. */
function asScript(pkg: Package, step: Step): Step {
  if ('script' in step) return step;
  const text = step.words.join(' ');
  const same = [...pkg.scripts].find(
    ([name, other]) =>
      other.trim() === text && /^\w[\w:.-]*$/.test(name) && withHooks(pkg, name).length === 1,
  );
  return same ? { script: same[0], role: step.role } : step;
}

function freeName(checks: Offer['checks'], step: Step): string {
  const own = 'script' in step ? step.script : callOf(step.words).program;
  const role = step.role ?? 'check';
  const name = [role, own].find((each) => !(each in checks) && /^\w[\w:.-]*$/.test(each));
  return name ?? `${role}-${Object.keys(checks).length}`;
}
