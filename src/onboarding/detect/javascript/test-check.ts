// Writes the `test` check with the flags that make its runner report every test. The check calls the project's
// own script wherever that script passes flags on.
import type { CheckSetting } from '../../../model/settings.ts';
import { runAlone, runScript, withHooks, type Package } from './package.ts';
import { checkWith, reportingFor, type Reporting } from './runners.ts';
import { splitAtAnd, type Words } from '../../../support/shell.ts';
import { innerSteps, type Step } from './steps.ts';

/** Before this release, node:test prints TAP to a pipe without being asked. */
const firstNodeWithoutTap = 23;

export function testCheck(pkg: Package, step: Step): CheckSetting {
  return 'script' in step ? throughScript(pkg, step.script) : outOfScript(pkg, step.words, step.from);
}

/** A script's arguments go to its last command, so that command must be its only test run. */
export function scriptReporting(pkg: Package, script: string): Reporting | undefined {
  const tests = innerSteps(pkg, script)?.filter(({ role }) => role === 'test');
  const last = splitAtAnd(pkg.scripts.get(script) ?? '');
  const staysPut = last?.every(([program]) => program !== 'cd' && program !== 'pushd');
  return tests?.length === 1 && staysPut ? reportingFor(pkg, last?.at(-1) ?? []) : undefined;
}

function throughScript(pkg: Package, script: string): CheckSetting {
  const reporting = scriptReporting(pkg, script);
  if (reporting && reporting.insertAt === undefined)
    return checkWith(reporting, (args) => runScript(pkg, script, args));

  const [only, ...more] = innerSteps(pkg, script) ?? [];
  if (only?.role !== 'test' || more.length > 0) return runScript(pkg, script);
  const needsFlags = (pkg.machine.nodeMajor ?? 0) >= firstNodeWithoutTap;
  if ('words' in only) return reporting && needsFlags ? alone(pkg, only.words) : runScript(pkg, script);
  // A script that only calls another does not pass its arguments on, so the inner one is called directly.
  const inner = scriptReporting(pkg, only.script);
  return inner && (inner.insertAt === undefined || needsFlags)
    ? throughScript(pkg, only.script)
    : runScript(pkg, script);
}

function outOfScript(pkg: Package, words: Words, script: string): CheckSetting {
  const isWholeText = splitAtAnd(pkg.scripts.get(script) ?? '')?.length === 1;
  const reporting = reportingFor(pkg, words);
  const onlyHooksGo = isWholeText && withHooks(pkg, script).length > 1;
  if (pkg.manager !== 'npm' || !onlyHooksGo || reporting?.insertAt !== undefined) return alone(pkg, words);
  // With this flag npm runs the script itself, but not its `pre` and `post`.
  const command = `${runScript(pkg, script)} --ignore-scripts`;
  return reporting ? checkWith(reporting, (args) => `${command} -- ${args}`) : command;
}

function alone(pkg: Package, words: Words): CheckSetting {
  const reporting = reportingFor(pkg, words);
  if (!reporting) return runAlone(pkg, words);
  return checkWith(reporting, (args) =>
    runAlone(pkg, words.toSpliced(reporting.insertAt ?? words.length, 0, args)),
  );
}
