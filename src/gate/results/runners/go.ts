// Reads the output of `go test`: plain, with -v, and with -json.
import { parseJsonObject } from '../../../support/json.ts';
import { detached, loadFailure, tally, type Status, type TestCase } from '../cases.ts';
import { Excerpt, type Reader, type TestRun } from '../collector.ts';
import { locateGoParents, resolveInGoPackage } from '../paths.ts';

const statuses: Record<string, Status | undefined> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const packageLine = /^(ok {2}|FAIL)\t(\S+)(?:[\t ](.*))?$/;
const maxPackages = 10_000;
const charactersPerOutput = 300;

/** What one package has printed. A test with no status has started and not ended. */
interface Package {
  tests: Map<string, { status?: Status; output?: Excerpt; hasVerdict?: boolean }>;
  output: Excerpt;
  isVerbose: boolean;
  run?: TestRun;
}

const newPackage = (): Package => ({ tests: new Map(), output: new Excerpt(), isVerbose: false });

/** A test with subtests counts too, as in Go's own tools, because it may fail before it starts any. */
export const readGo: Reader = (collector) => {
  const inJson = new Map<string, Package>();
  const compilerErrors = new Map<string, Excerpt>();
  const unloaded: { test: TestCase; text: string }[] = [];
  let compiling: Excerpt | undefined;
  let inText = newPackage();
  let currentTest = '';

  function testIn({ tests }: Package, name: string) {
    if (!tests.has(name) && collector.canKeepName(name.length)) tests.set(detached(name), {});
    return tests.get(name) ?? {};
  }

  function addOutput(owner: Package, name: string, text: string): void {
    const test = owner.tests.get(name);
    if (test && text.includes('--- PASS: ')) test.hasVerdict = true;
    if (/^ *(?:=== [A-Z]+|--- [A-Z]+:) |^(?:FAIL|PASS)(?:\t|$)/.test(text)) return;
    if (test && !test.output && !collector.canKeepDraft(charactersPerOutput)) return;
    (test ? (test.output ??= new Excerpt()) : owner.output).add(text.trim());
  }

  function setStatus(owner: Package, name: string, status: Status): void {
    const test = testIn(owner, name);
    // With -count a test runs several times, and one failure is enough.
    if (test.status !== 'failed') test.status = status;
    if (test.status !== 'failed') delete test.output;
  }

  function explain(test: TestCase, text: string): void {
    Object.assign(test, resolveInGoPackage(collector.paths, test.group, text));
    collector.explain(test, text);
  }

  function close(owner: Package, group: string, hasFailed: boolean, note: string): void {
    const run = owner.run?.state === 'open' ? owner.run : collector.begin();
    const rest = owner.output.take();
    let isWhole = owner.isVerbose || (owner.tests.size === 0 && note.includes('[no tests to run]'));
    for (const [name, { status, output }] of owner.tests) {
      if (!status) isWhole = false;
      if (!status && !hasFailed) continue;
      const test = collector.add(run, { name, group, status: status ?? 'failed' });
      if (test.status === 'failed') explain(test, output?.take() ?? '');
    }
    locateGoParents(run.tests);
    if (hasFailed && owner.tests.size === 0) {
      const test = collector.add(run, loadFailure(group, undefined));
      if (unloaded.length < maxPackages) unloaded.push({ test, text: rest || note });
      isWhole = false;
    }
    // With -json the packages' runs overlap, so ending one must not drop the others, as `end` would.
    const totals = isWhole ? tally(run.tests) : undefined;
    Object.assign(run, { state: 'ended', isTentative: false, totals });
    if (owner.run) collector.end(run, run.totals);
  }

  function onCompiler(text: string): void {
    const name = /^# (\S+?)(?:_test)?(?: \[\S+\])?$/.exec(text)?.[1];
    if (name && compilerErrors.size < maxPackages)
      compilerErrors.set(detached(name), (compiling = new Excerpt()));
    else if (/^\S+\.go:\d|^\t/.test(text)) compiling?.add(text);
    else compiling = undefined;
  }

  function onEvent(event: Record<string, unknown>): void {
    const { Action: action, Package: name, Test: test, Output: output } = event;
    const text = typeof output === 'string' ? output.trimEnd() : '';
    if (action === 'build-output') onCompiler(text);
    if (typeof name !== 'string' || typeof action !== 'string' || inJson.size >= maxPackages) return;
    const owner = inJson.get(name) ?? { ...newPackage(), isVerbose: true };
    inJson.set(name, owner);
    const status = statuses[action];
    if (action === 'output') addOutput(owner, typeof test === 'string' ? test : '', text);
    else if (typeof test !== 'string') {
      if (status && inJson.delete(name)) close(owner, name, status === 'failed', '');
    } else if (test.startsWith('Benchmark')) return;
    else if (action === 'run') testIn(owner, test);
    // If a test exits the process, Go credits it with the package's `pass`, but prints no `--- PASS` line.
    else if (status && (status !== 'passed' || testIn(owner, test).hasVerdict))
      setStatus(owner, test, status);
  }

  function onText(text: string): void {
    const [, verdict, group, note = ''] = packageLine.exec(text) ?? [];
    if (group) {
      close(inText, detached(group), verdict === 'FAIL', note);
      return void ([inText, currentTest] = [newPackage(), '']);
    }
    const [, event, started] = /^=== (RUN|CONT|NAME) +(\S+)$/.exec(text) ?? [];
    const [, word = '', ended] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(text) ?? [];
    currentTest = started ?? ended ?? currentTest;
    if (started ?? ended) inText.run ??= collector.begin({ isTentative: true });
    if (event === 'RUN') inText.isVerbose = Boolean(testIn(inText, currentTest));
    else if (ended) setStatus(inText, ended, statuses[word.toLowerCase()] ?? 'failed');
    else if (currentTest !== '' || text.startsWith('panic: ')) addOutput(inText, currentTest, text);
  }

  return {
    onLine(text, stream) {
      if (/^\{"(?:Time|Action|ImportPath)":/.test(text)) return onEvent(parseJsonObject(text) ?? {});
      onCompiler(text);
      if (stream === 'stdout') onText(text);
    },
    finish() {
      for (const [name, owner] of inJson) close({ ...owner, isVerbose: false }, name, false, '');
      if (inText.run?.state === 'open') close({ ...inText, isVerbose: false }, collector.group, false, '');
      // The compiler writes to stderr, so its errors may arrive after the package's result.
      for (const { test, text } of unloaded) explain(test, compilerErrors.get(test.group)?.take() ?? text);
    },
  };
};
