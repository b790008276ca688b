// Reads the totals and the failed tests' names of less common runners, from one table of patterns.
import { countWords, type Totals } from '../cases.ts';
import type { TestRun, Reader } from '../collector.ts';

interface Format {
  /** The runner's first line, if it has one that nothing else prints. */
  opening?: RegExp;
  /** Captures the `name` of a failure, and maybe its `path`. */
  failure?: RegExp;
  /** The first line of its totals, and those that may follow it. */
  closing: RegExp;
  more?: RegExp;
  /** Counts from the joined closing lines. Returns undefined if they were not this runner's after all. */
  count: (text: string, tickCount: number) => Totals | undefined;
}

const statusWords = {
  passed: ['passed', 'pass'],
  failed: ['failed', 'fail', 'failure', 'failures', 'error', 'errors', 'timed'],
  skipped: ['skipped', 'skip', 'skips', 'todo', 'pending', 'ignored', 'known', 'incomplete'],
};
const byWords = (text: string) => countWords(text, statusWords);

/** Reads totals whose first number is the count of all tests. */
function fromTotal(text: string): Totals {
  const { failed, skipped } = byWords(text);
  return { passed: Math.max(0, parseInt(text) - failed - skipped), failed, skipped };
}

const formats: Record<string, Format> = {
  ava: {
    // ava prints the message right after the name, with no separator.
    failure: /^ {2}✘ \[fail\]: (?<name>.+)$/,
    closing: /^ {2}\d+ tests? (?:passed|failed)$/,
    more: /^ {2}\d+ (?:tests? (?:passed|skipped|todo)|known failures?)$/,
    // When a test fails, ava does not say how many passed, so the ticks are counted.
    count(text, tickCount) {
      const totals = byWords(text.replace(/ tests? /g, ' '));
      return totals.failed > 0 ? { ...totals, passed: tickCount } : totals;
    },
  },
  uvu: {
    failure: /^ +FAIL +(?:\S.*? +)?"(?<name>.+)"$/,
    closing: /^ {2}Total: +\d+$/,
    more: /^ {2}(?:Passed|Skipped): +\d+$/,
    count(text) {
      const [all = 0, passed = 0, skipped] = text.match(/\d+/g)?.map(Number) ?? [];
      return skipped === undefined ? undefined : { passed, failed: all - passed, skipped };
    },
  },
  jasmine: { closing: /^\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?$/, count: fromTotal },
  bun: {
    opening: /^bun test v\d/,
    failure: /^(?:\(fail\)|✗) (?<name>.+?)(?: \[[\d.]+m?s\])?$/,
    closing: /^ +\d+ pass$/,
    more: /^ +\d+ (?:skip|todo|fail)$/,
    count: (text) => (text.includes('fail') ? byWords(text) : undefined),
  },
  deno: { closing: /^(?:ok|FAILED) \| \d+ passed.* \| \d+ failed/, count: byWords },
  rspec: {
    failure: /^rspec '?(?<path>[^\s:[]+)\S* # (?<name>.+)$/,
    closing: /^\d+ examples?, \d+ failures?(?:, \d+ pending)?(?=,|$)/,
    count: (text) => fromTotal(text.replace(/, \d+ errors? occurred.*/, '')),
  },
  phpunit: {
    opening: /^PHPUnit \d+\.\d+/,
    failure: /^\d+\) (?<name>[\w\\]+::.+)$/,
    closing: /^OK \(\d+ tests?, |^Tests: \d+, Assertions: \d+/,
    count: (text) =>
      fromTotal(
        text
          .replace(/^OK \(/, '')
          .replace(/(\w+): (\d+)/g, '$2 $1')
          .toLowerCase(),
      ),
  },
  ctest: {
    opening: /^Test project \S/,
    failure: /^ *\d+\/\d+ Test +#\d+: (?<name>.+?) \.*\*\*\*(?!Skipped|Not Run \(Disabled)/,
    closing: /^\d+% tests passed(?:, \d+ tests failed)? out of \d+$/,
    count: (text) => fromTotal(`${/\d+$/.exec(text)?.[0] ?? ''} ${text.replace(/^.*?passed|tests /g, '')}`),
  },
  nextest: {
    opening: /^ +Starting \d+ tests? across \d+ binar/,
    failure: /^ +(?:FAIL|TIMEOUT|SIG[A-Z]+) \[[ \d.]+s\] (?:\([ \d/]+\) )?(?<name>.+)$/,
    closing: /^ +Summary \[[ \d.]+s\] [\d/]+ tests? run: /,
    count: byWords,
  },
};

const anyLine = new RegExp(
  Object.values(formats)
    .flatMap(({ opening, failure, closing }) => [opening, failure, closing])
    .flatMap((pattern) => pattern?.source.replace(/\?<\w+>/g, '?:') ?? [])
    .join('|'),
);

export const readOthers: Reader = (collector) => {
  const runs = new Map<Format, TestRun>();
  let tickCount = 0;
  let closing: { format: Format; text: string } | undefined;

  function begin(format: Format, isTentative: boolean): TestRun {
    const run = collector.begin({ isTentative });
    runs.set(format, run);
    return run;
  }

  function close(): void {
    const totals = closing?.format.count(closing.text, tickCount);
    if (closing && totals) {
      tickCount = 0;
      const known = runs.get(closing.format);
      collector.end(known?.state === 'open' ? known : begin(closing.format, true), totals);
    }
    closing = undefined;
  }

  function onFailure(format: Format, text: string, name: string, path = ''): void {
    const known = runs.get(format);
    // rspec and nextest list their failures below their totals.
    const isBelowTotals =
      known?.state === 'ended' &&
      (known.failures.has(text) || known.tests.length < (known.totals?.failed ?? 0));
    if (format.opening && !known) return;
    const run = known && (isBelowTotals || known.state === 'open') ? known : begin(format, true);
    if (!run.failures.has(text))
      collector.add(run, { name, file: collector.resolve(path), status: 'failed' }, text);
  }

  return {
    onLine(text) {
      if (closing?.format.more?.test(text) && closing.text.length < 500) return void (closing.text += text);
      close();
      if (/^ {2}✔ (?!\[expected fail)/.test(text)) tickCount++;
      if (!anyLine.test(text)) return;
      for (const format of Object.values(formats)) {
        const failure = format.failure?.exec(text)?.groups;
        if (failure?.name) onFailure(format, text, failure.name, failure.path);
        else if (format.opening?.test(text)) begin(format, false);
        else if (format.closing.test(text)) closing = { format, text };
      }
    },
    finish: close,
  };
};
