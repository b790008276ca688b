// Reads a check's output line by line, and finds the test results and linter errors in it. A JUnit report, if
// the check has one, replaces these test results.
import { stripVTControlCharacters } from 'node:util';
import { noTotals, statuses, tally, type Diagnostic, type TestResults } from './cases.ts';
import { ResultCollector, type Budget, type Stream, type TestRun } from './collector.ts';
import { createDiagnosticReader } from './diagnostics.ts';
import { createPaths, type CommandLocation } from './paths.ts';
import { saysThresholdMissed } from './phrases.ts';
import { packageFromBanner, createPrefixSplitter, packageFromPrefix } from './prefixes.ts';
import { readCargo } from './runners/cargo.ts';
import { readGo } from './runners/go.ts';
import { readJest } from './runners/jest.ts';
import { readMocha, readMochaCrash } from './runners/mocha.ts';
import { readNodeSpec } from './runners/node-spec.ts';
import { readOthers } from './runners/others.ts';
import { readPytest } from './runners/pytest.ts';
import { readMinitest, readTestUnit } from './runners/ruby.ts';
import { readTap } from './runners/tap.ts';
import { readUnittest } from './runners/unittest.ts';
import { readVitest } from './runners/vitest.ts';

const maxLineLength = 4000;
const maxDiagnostics = 100_000;

export function createOutputReader(location: CommandLocation) {
  const paths = createPaths(location);
  const budget: Budget = { names: 60_000_000, messages: 8_000_000, pendingText: 30_000_000 };
  const split = createPrefixSplitter();
  const packageReaders = new Map<string, ReturnType<typeof createPackageReader>>();
  const diagnostics: Diagnostic[] = [];
  const report = (found: Diagnostic) => void (diagnostics.length < maxDiagnostics && diagnostics.push(found));
  let missedThreshold = false;

  return {
    onLine(line: string, stream: Stream) {
      const { prefix, text } = split(clean(line));
      let reader = packageReaders.get(prefix);
      if (!reader) {
        const hint = packageFromPrefix(prefix);
        reader = createPackageReader(new ResultCollector(paths, budget, hint.name ?? '', hint), report);
        packageReaders.set(prefix, reader);
      }
      reader.onLine(text, stream);
      missedThreshold ||= saysThresholdMissed(text);
    },
    finish: () => ({
      tests: combine([...packageReaders.values()].flatMap((reader) => reader.finish())),
      diagnostics,
      missedThreshold,
    }),
  };
}

function createPackageReader(collector: ResultCollector, report: (found: Diagnostic) => void) {
  const readers = runners.map((create) => create(collector));
  const createLinterReader = () => createDiagnosticReader(collector, report);
  const linters = { stdout: createLinterReader(), stderr: createLinterReader() };
  const fromPrefix = collector.hint;
  return {
    onLine(text: string, stream: Stream) {
      const banner = packageFromBanner(text);
      if (banner) {
        collector.hint = { ...fromPrefix, ...banner };
        collector.dropTentative();
      }
      for (const reader of readers) reader.onLine(text, stream);
      linters[stream](text);
    },
    finish() {
      for (const reader of readers) reader.finish();
      return collector.runs;
    },
  };
}

/** Returns the line as a terminal would show it. A long line keeps its end, where a test's status often is. */
function clean(line: string): string {
  const short = line.length > maxLineLength ? line.slice(0, maxLineLength - 200) + line.slice(-200) : line;
  const text = (short.includes('\x1b') ? stripVTControlCharacters(short) : short).trimEnd();
  return text.slice(text.lastIndexOf('\r') + 1).replace(/[\u2028\u2029]/g, ' ');
}

/**
 * Every reader sees every line, because a command does not say which runners it starts. `init` asks for JUnit,
 * TAP or JSON where it can, but no flag reaches a runner behind `make test` or a complex script, and cargo and
 * unittest have no such reporter.
 */
const runners = [
  readTap,
  readNodeSpec,
  readJest,
  readVitest,
  readPytest,
  readUnittest,
  readGo,
  readCargo,
  readMinitest,
  readTestUnit,
  readOthers,
  readMocha,
  readMochaCrash,
];

/** Adds up the test runs in one output. If any of them did not finish, the result has no totals. */
function combine(all: readonly TestRun[]): TestResults {
  const confirmed = all.filter((run) => !run.isTentative);
  // Any program may print a tick or a numbered list, but few print a TAP line by accident.
  const runs = confirmed.length > 0 ? confirmed : all.filter((run) => run.source === 'tap');
  const tests = runs.flatMap((run) => run.tests);
  const allHaveTotals = runs.length > 0 && runs.every((run) => run.totals);
  const isTap = runs.length > 0 && runs.every((run) => run.source === 'tap');
  if (!allHaveTotals) {
    const hasNothing = tests.length === 0 && !isTap;
    return { source: hasNothing ? 'exit-code' : isTap ? 'tap' : 'totals', tests, namesAll: false };
  }
  const totals = noTotals();
  for (const run of runs) for (const status of statuses) totals[status] += run.totals?.[status] ?? 0;
  return { source: isTap ? 'tap' : 'totals', totals, tests, namesAll: runs.every(namesAddUp) };
}

function namesAddUp(run: TestRun): boolean {
  const named = tally(run.tests);
  return statuses.every((status) => named[status] === run.totals?.[status]);
}
