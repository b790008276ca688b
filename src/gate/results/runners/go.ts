// Reads the output of `go test`: plain, with -v, and with -json.
import { parseJsonObject } from '../../../support/json.ts';
import { copyString, loadFailure, tally, type Status, type TestCase } from '../cases.ts';
import { Excerpt, type Reader, type TestRun } from '../collector.ts';
import { locateGoParents, resolveInGoPackage } from '../paths.ts';

const statuses: Record<string, Status | undefined> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const packageLine = /^(ok {2}|FAIL)\t(\S+)(?:[\t ](.*))?$/;
const maxPackages = 10_000;
const charactersPerOutput = 300;

/** What one package has printed. A test with no status has started and not ended. */
interface Package {
  tests: Map<string, { status?: Status; output?: Excerpt; hasPassLine?: boolean }>;
  output: Excerpt;
  isVerbose: boolean;
  run?: TestRun;
}

const newPackage = (): Package => ({ tests: new Map(), output: new Excerpt(), isVerbose: false });

/** A test with subtests counts too, as in Go's own tools, because it may fail before it starts any. */
export const readGo: Reader = (collector) => {
  const jsonPackages = new Map<string, Package>();
  const compilerErrors = new Map<string, Excerpt>();
  const unloaded: { test: TestCase; text: string }[] = [];
  let compiling: Excerpt | undefined;
  let textPackage = newPackage();
  let currentTest = '';

  function testIn({ tests }: Package, name: string) {
    if (!tests.has(name) && collector.canKeepName(name.length)) tests.set(copyString(name), {});
    return tests.get(name) ?? {};
  }

  function addOutput(pkg: Package, name: string, text: string): void {
    const test = pkg.tests.get(name);
    if (test && text.includes('--- PASS: ')) test.hasPassLine = true;
    if (/^ *(?:=== [A-Z]+|--- [A-Z]+:) |^(?:FAIL|PASS)(?:\t|$)/.test(text)) return;
    if (test && !test.output && !collector.canKeepPendingText(charactersPerOutput)) return;
    (test ? (test.output ??= new Excerpt()) : pkg.output).add(text.trim());
  }

  function setStatus(pkg: Package, name: string, status: Status): void {
    const test = testIn(pkg, name);
    // With -count a test runs several times, and one failure is enough.
    if (test.status !== 'failed') test.status = status;
    if (test.status !== 'failed') delete test.output;
  }

  function explain(test: TestCase, text: string): void {
    Object.assign(test, resolveInGoPackage(collector.paths, test.group, text));
    collector.setMessage(test, text);
  }

  function close(pkg: Package, group: string, hasFailed: boolean, note: string): void {
    const run = pkg.run?.state === 'open' ? pkg.run : collector.begin();
    const rest = pkg.output.take();
    let hasTotals = pkg.isVerbose || (pkg.tests.size === 0 && note.includes('[no tests to run]'));
    for (const [name, { status, output }] of pkg.tests) {
      if (!status) hasTotals = false;
      if (!status && !hasFailed) continue;
      const test = collector.add(run, { name, group, status: status ?? 'failed' });
      if (test.status === 'failed') explain(test, output?.take() ?? '');
    }
    locateGoParents(run.tests);
    if (hasFailed && pkg.tests.size === 0) {
      const test = collector.add(run, loadFailure(group, undefined));
      if (unloaded.length < maxPackages) unloaded.push({ test, text: rest || note });
      hasTotals = false;
    }
    // With -json the packages' runs overlap, so ending one must not drop the others, as `end` would.
    const totals = hasTotals ? tally(run.tests) : undefined;
    Object.assign(run, { state: 'ended', isTentative: false, totals });
    if (pkg.run) collector.end(run, run.totals);
  }

  function onCompiler(text: string): void {
    const name = /^# (\S+?)(?:_test)?(?: \[\S+\])?$/.exec(text)?.[1];
    if (name && compilerErrors.size < maxPackages)
      compilerErrors.set(copyString(name), (compiling = new Excerpt()));
    else if (/^\S+\.go:\d|^\t/.test(text)) compiling?.add(text);
    else compiling = undefined;
  }

  function onEvent(event: Record<string, unknown>): void {
    const { Action: action, Package: name, Test: test, Output: output } = event;
    const text = typeof output === 'string' ? output.trimEnd() : '';
    if (action === 'build-output') onCompiler(text);
    if (typeof name !== 'string' || typeof action !== 'string' || jsonPackages.size >= maxPackages) return;
    const pkg = jsonPackages.get(name) ?? { ...newPackage(), isVerbose: true };
    jsonPackages.set(name, pkg);
    const status = statuses[action];
    if (action === 'output') addOutput(pkg, typeof test === 'string' ? test : '', text);
    else if (typeof test !== 'string') {
      if (status && jsonPackages.delete(name)) close(pkg, name, status === 'failed', '');
    } else if (test.startsWith('Benchmark')) return;
    else if (action === 'run') testIn(pkg, test);
    // If a test exits the process, Go credits it with the package's `pass`, but prints no `--- PASS` line.
    else if (status && (status !== 'passed' || testIn(pkg, test).hasPassLine)) setStatus(pkg, test, status);
  }

  function onText(text: string): void {
    const [, verdict, group, note = ''] = packageLine.exec(text) ?? [];
    if (group) {
      close(textPackage, copyString(group), verdict === 'FAIL', note);
      return void ([textPackage, currentTest] = [newPackage(), '']);
    }
    const [, event, started] = /^=== (RUN|CONT|NAME) +(\S+)$/.exec(text) ?? [];
    const [, word = '', ended] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(text) ?? [];
    currentTest = started ?? ended ?? currentTest;
    if (started ?? ended) textPackage.run ??= collector.begin({ isTentative: true });
    if (event === 'RUN') textPackage.isVerbose = Boolean(testIn(textPackage, currentTest));
    else if (ended) setStatus(textPackage, ended, statuses[word.toLowerCase()] ?? 'failed');
    else if (currentTest !== '' || text.startsWith('panic: ')) addOutput(textPackage, currentTest, text);
  }

  return {
    onLine(text, stream) {
      if (/^\{"(?:Time|Action|ImportPath)":/.test(text)) return onEvent(parseJsonObject(text) ?? {});
      onCompiler(text);
      if (stream === 'stdout') onText(text);
    },
    finish() {
      for (const [name, pkg] of jsonPackages) close({ ...pkg, isVerbose: false }, name, false, '');
      if (textPackage.run?.state === 'open')
        close({ ...textPackage, isVerbose: false }, collector.group, false, '');
      // The compiler writes to stderr, so its errors may arrive after the package's result.
      for (const { test, text } of unloaded) explain(test, compilerErrors.get(test.group)?.take() ?? text);
    },
  };
};
