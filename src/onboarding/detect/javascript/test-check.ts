// Writes the `test` check with the flags that make its runner report every test. The check calls the project's
// own script wherever that script passes flags on.
import type { CheckSetting } from '../../../model/settings.ts';
import { splitAtAnd, type Words } from '../../../support/shell.ts';
import { reportFile } from '../detected-checks.ts';
import { dependsOn, directCommand, scriptCommand, withPrePost, type Package } from './package.ts';
import { callOf, innerSteps, isNodeTest, type Call, type ScriptStep } from './steps.ts';

/** Before this release, node:test prints TAP to a pipe without being asked. */
const firstNodeWithoutTap = 23;

export function testCheck(pkg: Package, step: ScriptStep): CheckSetting {
  if ('script' in step) return checkThroughScript(pkg, step.script);
  const { words, from: script } = step;
  const isWholeText = splitAtAnd(pkg.scripts.get(script) ?? '')?.length === 1;
  const reporting = reportingFor(pkg, words);
  const dropsOnlyHooks = isWholeText && withPrePost(pkg, script).length > 1;
  if (pkg.manager !== 'npm' || !dropsOnlyHooks || reporting?.insertAt !== undefined)
    return directCheck(pkg, words);
  // With this flag npm runs the script itself, but not its `pre` and `post`.
  const command = `${scriptCommand(pkg, script)} --ignore-scripts`;
  return reporting ? checkWith(reporting, (args) => `${command} -- ${args}`) : command;
}

/** A script's arguments go to its last command, so that command must be its only test run. */
export function scriptReporting(pkg: Package, script: string): Reporting | undefined {
  const tests = innerSteps(pkg, script)?.filter(({ purpose }) => purpose === 'test');
  const commands = splitAtAnd(pkg.scripts.get(script) ?? '');
  const staysInFolder = commands?.every(([program]) => program !== 'cd' && program !== 'pushd');
  const reporting =
    tests?.length === 1 && staysInFolder ? reportingFor(pkg, commands?.at(-1) ?? []) : undefined;
  // The runner's own command would leave out whatever else the script does first.
  const doesMore = commands?.length !== 1 || withPrePost(pkg, script).length > 1;
  return reporting && doesMore ? { ...reporting, filesCommand: undefined } : reporting;
}

function checkThroughScript(pkg: Package, script: string): CheckSetting {
  const reporting = scriptReporting(pkg, script);
  if (reporting && reporting.insertAt === undefined)
    return checkWith(reporting, (args) => scriptCommand(pkg, script, args));

  const [only, ...more] = innerSteps(pkg, script) ?? [];
  if (only?.purpose !== 'test' || more.length > 0) return scriptCommand(pkg, script);
  const needsFlags = (pkg.machine.nodeMajor ?? 0) >= firstNodeWithoutTap;
  if ('words' in only)
    return reporting && needsFlags
      ? directCheck(pkg, only.words)
      : withFiles(scriptCommand(pkg, script), reporting);
  // A script that only calls another does not pass its arguments on, so the inner one is called directly.
  const inner = scriptReporting(pkg, only.script);
  return inner && (inner.insertAt === undefined || needsFlags)
    ? checkThroughScript(pkg, only.script)
    : scriptCommand(pkg, script);
}

function withFiles(run: string, reporting: Reporting | undefined): CheckSetting {
  return reporting?.filesCommand ? { run, files: reporting.filesCommand } : run;
}

function directCheck(pkg: Package, words: Words): CheckSetting {
  const reporting = reportingFor(pkg, words);
  if (!reporting) return directCommand(pkg, words);
  return checkWith(reporting, (args) =>
    directCommand(pkg, words.toSpliced(reporting.insertAt ?? words.length, 0, args)).trim(),
  );
}

/** How to make a test runner report every test by name. */
interface Reporting {
  flags: string;
  /** Environment variables to put in front of the command. */
  variables?: string;
  report?: string;
  /** The flags that make the runner run only the files that follow. Absent if that might change how they run. */
  fileFlags?: string;
  /** A whole command that runs only `{files}`, for a runner that would add them to those in the script. */
  filesCommand?: string;
  /** The word index at which the flags must go, for a runner that ignores flags at the end of the command. */
  insertAt?: number;
}

/** Returns undefined for an unknown runner, or if the command's own flags might clash. */
function reportingFor(pkg: Package, words: Words): Reporting | undefined {
  const call = callOf(words);
  if (call.args.some((arg) => /^(--|--watch(All)?|watch)$/.test(arg))) return undefined;
  const filesCommand = (flags: string, takesValue: RegExp) =>
    directCommand(pkg, [...withoutFileNames(words, call, takesValue), `${flags} {files}`.trim()]);
  if (isNodeTest(call)) {
    const reporting = nodeTestReporting(call);
    return reporting && { ...reporting, filesCommand: filesCommand(reporting.flags, nodeFlagWithValue) };
  }
  if (call.program === 'mocha' || call.program === '_mocha') {
    const flags = `--reporter xunit --reporter-options output=${reportFile}`;
    return { flags, report: reportFile, filesCommand: filesCommand(flags, mochaFlagWithValue) };
  }
  if (call.program === 'ava' || call.program === 'tape')
    return {
      flags: '',
      filesCommand: filesCommand('', /^(-[rmcT]|--(require|match|config|timeout|concurrency))$/),
    };
  if (call.program !== 'jest' && call.program !== 'vitest') return undefined;

  const config = configOf(pkg);
  const reporting = call.program === 'jest' ? jestReporting(pkg) : vitestReporting(call, config);
  // Running only some files is unsafe if the script has its own filter, or a coverage threshold.
  const runsAll = call.args.every(
    (arg, index) =>
      /^(run$|-(?!-coverage))/.test(arg) || /^(-c|--config|--maxWorkers)$/.test(call.args[index - 1] ?? ''),
  );
  const measuresCoverage = /\b(nyc|c8)\b/.test(words.join(' ')) || /threshold/i.test(config);
  return reporting && (!runsAll || measuresCoverage) ? { ...reporting, fileFlags: undefined } : reporting;
}

function configOf({ tree, prefix, manifest }: Package): string {
  const isConfig = (file: string) =>
    file.startsWith(prefix) && /^(jest|vitest|vite)\.config\.\w+$/.test(file.slice(prefix.length));
  return [JSON.stringify(manifest.jest ?? ''), ...tree.files.filter(isConfig).map(tree.read)].join('\n');
}

const nodeFlagWithValue =
  /^(-r|--(require|import|(experimental-)?loader|env-file|conditions|test-(concurrency|timeout|name-pattern|coverage-\w+)))$/;

const mochaFlagWithValue =
  /^(-[rRtugfsOnj]|--(require|reporter(-options?)?|timeout|ui|f?grep|file|config|opts|ignore|exclude|extension|slow|retries|loader|import|node-option|jobs|globals?|compilers))$/;

/** Leaves out the files that the command names, and a coverage tool, whose limits a few files would miss. */
function withoutFileNames(words: Words, { programIndex }: Call, takesValue: RegExp): Words {
  const coverageAt = words.findIndex((word) => word === 'nyc' || word === 'c8');
  return words.filter((word, index) =>
    index <= programIndex
      ? coverageAt < 0 || index < coverageAt || index === programIndex
      : (word.startsWith('-') && word !== '--spec') || takesValue.test(words[index - 1] ?? ''),
  );
}

function nodeTestReporting({ args, programIndex }: Call): Reporting | undefined {
  // A second reporter would need a destination for each.
  if (args.some((arg) => arg.startsWith('--test-reporter'))) return undefined;
  const namesFiles = args.some(
    (arg, index) => !arg.startsWith('-') && !nodeFlagWithValue.test(args[index - 1] ?? ''),
  );
  return {
    flags: '--test-reporter=tap',
    ...(namesFiles && { insertAt: programIndex + 2 + args.indexOf('--test') }),
  };
}

function jestReporting(pkg: Package): Reporting {
  const fileFlags = '--passWithNoTests --runTestsByPath';
  // jest-junit takes no flags, and Windows' shell cannot set a variable in front of a command.
  if (pkg.machine.isWindows || !dependsOn(pkg, 'jest-junit')) return { flags: '--verbose', fileFlags };
  return {
    variables: `JEST_JUNIT_OUTPUT_FILE=${reportFile} JEST_JUNIT_ADD_FILE_ATTRIBUTE=true JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true`,
    flags: '--reporters=default --reporters=jest-junit',
    report: reportFile,
    fileFlags,
  };
}

function vitestReporting({ args }: Call, config: string): Reporting | undefined {
  if (args.some((arg) => arg.startsWith('--outputFile'))) return undefined;
  const once = args.includes('run') || args.includes('--run') ? '' : '--run ';
  const flags = `${once}--reporter=default --reporter=junit --outputFile.junit=${reportFile}`;
  // The report is written in vitest's root.
  const hasOwnRoot =
    /\broot\s*[:,]/.test(config) || args.some((arg) => /^(-r|-c|--root|--config)\b/.test(arg));
  return hasOwnRoot
    ? { flags, report: `**/${reportFile}` }
    : { flags, report: reportFile, fileFlags: '--passWithNoTests' };
}

/** Builds the check's setting. `command` writes the command line for the given flags. */
export function checkWith(reporting: Reporting, command: (args: string) => string) {
  const { flags, variables, report, fileFlags, filesCommand } = reporting;
  const withArgs = (args: string) => (variables ? `${variables} ${command(args)}` : command(args));
  const run = withArgs(flags);
  const files = fileFlags ? withArgs(`${flags} ${fileFlags} {files}`) : filesCommand;
  return report || files ? { run, ...(report && { report }), ...(files && { files }) } : run;
}
