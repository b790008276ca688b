// Reads the output of `cargo test`, which has one run for each test binary.
import { countWords, loadFailure, type Status, type TestCase } from '../cases.ts';
import { Excerpt, RunTracker, type Reader, type TestRun } from '../collector.ts';

const statusWords = { passed: ['passed'], failed: ['failed'], skipped: ['ignored'] };
const statuses: Record<string, Status> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
/** cargo prints this line before it starts a test binary. */
const announcement =
  /^ +(?:Running (?:unittests )?(.+\.rs) \(.*[\\/]([\w-]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$/;
const maxBinaries = 10_000;

interface Binary {
  /** The binary's main source file, relative to its crate. */
  source?: string;
  name: string;
}

export const readCargo: Reader = (collector) => {
  const runs = new RunTracker(collector);
  const compilerErrors = new Excerpt();
  const binaries: Binary[] = [];
  const blocks: { run: TestRun; announced?: Binary }[] = [];
  let isInError = false;

  function add(title: string, status: Status): TestCase {
    const name = title.replace(/ - (?:should panic|compile(?: fail)?)$/, '').replace(/ ?\(line \d+\)$/, '');
    return runs.open().failures.get(title) ?? runs.add({ name, status }, title);
  }

  function onTests(text: string): void {
    const [, name, word = ''] = /^test (.+?) \.\.\. (ok|FAILED|ignored)\b/.exec(text) ?? [];
    const failedTitle = /^---- (.+) stdout ----$/.exec(text)?.[1];
    if (failedTitle) runs.beginMessage(add(failedTitle, 'failed'));
    else if (text === 'failures:') runs.endMessage();
    else if (/^test result: (?:ok|FAILED)\. \d+ passed; /.test(text)) {
      runs.endMessage();
      runs.end(countWords(text, statusWords));
    } else if (name && !runs.isInMessage())
      add(name.replace(/ - should panic$/, ''), statuses[word] ?? 'failed');
    else if (!text.startsWith('note: run with'))
      runs.addToMessage(text.replace(/^(thread '.*') \(\d+\)/, '$1'));
  }

  function onCargo(text: string): void {
    const [, source, name, docTestCrate] = announcement.exec(text) ?? [];
    if ((name ?? docTestCrate) && binaries.length < maxBinaries)
      binaries.push({ source, name: name ?? docTestCrate ?? '' });
    const [, crate, target] = /^error: could not compile `([^`]+)`(?: \((.+?)\))?/.exec(text) ?? [];
    if (crate) {
      const errors = compilerErrors.take();
      const own = /^test "(.+)"$/.exec(target ?? '')?.[1];
      const file = own && collector.paths.resolve(`tests/${own}.rs`, { name: crate });
      return collector.setMessage(collector.add(collector.begin(), loadFailure(crate, file)), errors);
    }
    if (/^(?:error|warning)[[:]|^$/.test(text)) isInError = text.startsWith('error');
    if (isInError) compilerErrors.add(text);
  }

  function locateTest(test: TestCase, { source, name }: Binary, crate: string | undefined): void {
    const find = (path: string) => collector.paths.resolve(path, { name: crate });
    const own = source ?? /^(\S+\.rs) - /.exec(test.name)?.[1];
    const isUnit = source?.startsWith('src');
    const modules = isUnit ? test.name.split('::').slice(0, -1) : [];
    const moduleFiles = modules.flatMap((_, index) => {
      const path = `src/${modules.slice(0, modules.length - index).join('/')}`;
      return [`${path}.rs`, `${path}/mod.rs`];
    });
    const file = [...moduleFiles, own ?? ''].map(find).find(Boolean);
    // Unit tests are grouped by crate, because they keep their names when their module moves to another file.
    test.group = (isUnit ? undefined : file) ?? name;
    if (file && file !== test.file) delete test.line;
    if (file) test.file = file;
  }

  return {
    onLine(text, stream) {
      if (stream === 'stdout' && /^running \d+ tests?$/.test(text) && !runs.isInMessage()) {
        runs.run = collector.begin();
        if (blocks.length < maxBinaries) blocks.push({ run: runs.run, announced: binaries.at(-1) });
      } else if (stream === 'stdout' && runs.isOpen()) onTests(text);
      onCargo(text);
    },
    finish() {
      runs.endMessage();
      // cargo announces binaries on stderr, whose timing is unreliable, so they are paired with runs by order.
      // That fails only if a binary with a custom harness printed no run.
      const isPaired = blocks.length >= binaries.length;
      let crate: string | undefined;
      for (const [index, block] of blocks.entries()) {
        const binary = isPaired ? (binaries[index] ?? binaries.at(-1)) : block.announced;
        if (!binary) continue;
        if (!binary.source || binary.source.startsWith('src')) crate = binary.name;
        for (const test of block.run.tests) locateTest(test, binary, crate);
      }
    },
  };
};
