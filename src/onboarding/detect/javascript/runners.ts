// The flags that make each test runner name every test.
import { reportFile } from '../offer.ts';
import { dependsOn, type Package } from './package.ts';
import type { Words } from '../../../support/shell.ts';
import { callOf, isNodeTest, type Call } from './tools.ts';

/** How to make a test runner report every test by name. */
export interface Reporting {
  flags: string;
  /** Environment variables to put in front of the command. */
  variables?: string;
  report?: string;
  /** The flags that make the runner run only the files that follow. Absent if that might change how they run. */
  fileFlags?: string;
  /** The word index at which the flags must go, for a runner that ignores flags at the end of the command. */
  insertAt?: number;
}

/** Returns undefined for an unknown runner, or if the command's own flags might clash. */
export function reportingFor(pkg: Package, words: Words): Reporting | undefined {
  const call = callOf(words);
  if (call.args.some((arg) => /^(--|--watch(All)?|watch)$/.test(arg))) return undefined;
  if (isNodeTest(call)) return nodeTest(call);
  if (call.program === 'mocha' || call.program === '_mocha')
    return { flags: `--reporter xunit --reporter-options output=${reportFile}`, report: reportFile };
  if (call.program !== 'jest' && call.program !== 'vitest') return undefined;

  const config = configOf(pkg);
  const reporting = call.program === 'jest' ? jest(pkg) : vitest(call, config);
  // Running only some files is unsafe if the script has its own filter, or a coverage threshold that would
  // fail.
  const runsAll = call.args.every((arg) =>
    /^(run|-i|--(run|ci|runInBand|verbose|silent|globals))$/.test(arg),
  );
  const isMeasured = /\b(nyc|c8)\b/.test(words.join(' ')) || /threshold/i.test(config);
  return reporting && (!runsAll || isMeasured) ? { ...reporting, fileFlags: undefined } : reporting;
}

function configOf({ tree, prefix, manifest }: Package): string {
  const isConfig = (file: string) =>
    file.startsWith(prefix) && /^(jest|vitest|vite)\.config\.\w+$/.test(file.slice(prefix.length));
  return [JSON.stringify(manifest.jest ?? ''), ...tree.files.filter(isConfig).map(tree.read)].join('\n');
}

const nodeFlagWithValue =
  /^(-r|--(require|import|(experimental-)?loader|env-file|test-(concurrency|timeout)))$/;

function nodeTest({ args, at }: Call): Reporting | undefined {
  // A second reporter would need a destination for each.
  if (args.some((arg) => arg.startsWith('--test-reporter'))) return undefined;
  const namesFiles = args.some(
    (arg, index) => !arg.startsWith('-') && !nodeFlagWithValue.test(args[index - 1] ?? ''),
  );
  return { flags: '--test-reporter=tap', ...(namesFiles && { insertAt: at + 2 + args.indexOf('--test') }) };
}

function jest(pkg: Package): Reporting {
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

function vitest({ args }: Call, config: string): Reporting | undefined {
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
export function checkWith(
  { flags, variables, report, fileFlags }: Reporting,
  command: (args: string) => string,
) {
  const withArgs = (args: string) => (variables ? `${variables} ${command(args)}` : command(args));
  const run = withArgs(flags);
  if (!report && !fileFlags) return run;
  return {
    run,
    ...(report && { report }),
    ...(fileFlags && { files: withArgs(`${flags} ${fileFlags} {files}`) }),
  };
}
