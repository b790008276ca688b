// Collects what the readers in runners/ find in a command's output, within a fixed memory budget.
import { copyString, maxMessageLength, cleanText, type TestCase, type Totals } from './cases.ts';
import { locateFailure, type PackageHint, type Paths } from './paths.ts';

export type Stream = 'stdout' | 'stderr';
type FoundTest = Omit<TestCase, 'group'> & { group?: string };

/** One run of one test runner. A command may start several. */
export interface TestRun {
  source: 'tap' | 'totals';
  tests: TestCase[];
  /** Most runners print a failure more than once, so failures are also kept by the id that the runner prints. */
  failures: Map<string, TestCase>;
  totals?: Totals;
  /** The line that began it could be any program's text, so it is trusted only once its totals appear. */
  isTentative: boolean;
  /** A run is `dropped` when it turns out to be text that another run's tests printed. */
  state: 'open' | 'ended' | 'dropped';
}

/** Makes a reader, which picks one runner's lines out of everything that a package prints. */
export type Reader = (collector: ResultCollector) => {
  onLine(text: string, stream: Stream): void;
  finish(): void;
};

/** How many more characters one command's output may keep in memory. */
export interface Budget {
  names: number;
  messages: number;
  /** Text that is held until the reader knows which test it belongs to. */
  pendingText: number;
}

const maxRuns = 20_000;
const overheadPerTest = 100;

/** Holds the test runs of one workspace package, or of the whole output if its lines have no package prefix. */
export class ResultCollector {
  readonly runs: TestRun[] = [];
  readonly paths: Paths;
  /** The group of a test whose file is not known. */
  readonly group: string;
  hint: PackageHint;
  readonly #budget: Budget;

  constructor(paths: Paths, budget: Budget, group: string, hint: PackageHint) {
    this.paths = paths;
    this.#budget = budget;
    this.group = group;
    this.hint = hint;
  }

  resolve(printed: string): string | undefined {
    return this.paths.resolve(printed, this.hint);
  }

  begin({ source = 'totals', isTentative = false }: Partial<TestRun> = {}): TestRun {
    const run: TestRun = { source, tests: [], failures: new Map(), isTentative, state: 'open' };
    if (this.runs.length < maxRuns) this.runs.push(run);
    else {
      // This run cannot be kept or counted. An unfinished run is left behind, so that there are no totals.
      run.state = 'dropped';
      this.runs[maxRuns - 1] = { ...run, tests: [], isTentative: false };
    }
    return run;
  }

  /** Ends a run. Any run that seemed to start during it was printed by its tests, and is dropped. */
  end(run: TestRun, totals: Totals | undefined): void {
    if (run.state === 'dropped') return;
    // A negative count means that the totals contradict the rest of the output, so they are ignored.
    const isPlausible = totals && Math.min(totals.passed, totals.failed, totals.skipped) >= 0;
    Object.assign(run, { totals: isPlausible ? totals : undefined, state: 'ended', isTentative: false });
    const index = this.runs.lastIndexOf(run);
    if (index >= 0) for (const inner of this.runs.splice(index + 1)) inner.state = 'dropped';
  }

  /** Called when a new package script starts. Drops the runs that never got their totals. */
  dropTentative(): void {
    for (const run of this.runs.slice(-20))
      if (run.isTentative && run.source !== 'tap') run.state = 'dropped';
  }

  /** Charges text that is not yet a test's message to the budget, and returns whether there is room for it. */
  canKeepPendingText(length = maxMessageLength): boolean {
    this.#budget.pendingText -= length;
    return this.#budget.pendingText > 0;
  }

  /** Charges a test's name to the budget, and returns whether there is room to keep it. */
  canKeepName(length: number): boolean {
    this.#budget.names -= length + overheadPerTest;
    return this.#budget.names > 0;
  }

  add(run: TestRun, { file, ...test }: FoundTest, id?: string): TestCase {
    const group = test.group ?? file ?? this.group;
    const kept = { ...test, ...(file && { file }), name: cleanText(this.paths, test.name), group };
    const isIndexed = id !== undefined && test.status === 'failed';
    if (!this.canKeepName(kept.name.length + (isIndexed ? id.length : 0))) return kept;
    run.tests.push(kept);
    if (isIndexed) run.failures.set(copyString(id), kept);
    return kept;
  }

  /** Sets a failure's message, and its file and line if the message has them. */
  setMessage(test: TestCase, text: string): void {
    if (this.#budget.messages <= 0 || text.trim() === '') return;
    if (!test.isLoadFailure) locateFailure(this.paths, test, text, this.hint);
    test.message ??= cleanText(this.paths, text, maxMessageLength);
    this.#budget.messages -= test.message.length;
  }
}

/** Keeps the start of a long message, and then only stack frames, which say where the failure was. */
export class Excerpt {
  #text = '';

  add(line: string): void {
    const limit = /^\s*(?:at|❯) /.test(line) ? 3 * maxMessageLength : maxMessageLength;
    if (this.#text.length < limit) this.#text += `${copyString(line)}\n`;
  }

  take(): string {
    const text = this.#text;
    this.#text = '';
    return text;
  }
}

/** Follows one runner through the output: its latest run, and the failures whose message is being read. */
export class RunTracker {
  run: TestRun | undefined;
  readonly #collector: ResultCollector;
  readonly #onBegin?: () => void;
  readonly #message = new Excerpt();
  #described: TestCase[] = [];

  constructor(collector: ResultCollector, onBegin?: () => void) {
    this.#collector = collector;
    this.#onBegin = onBegin;
  }

  /** Returns the open run. If there is none, begins one, which counts only once its totals appear. */
  open(): TestRun {
    if (this.run?.state === 'open') return this.run;
    this.#onBegin?.();
    return (this.run = this.#collector.begin({ isTentative: true }));
  }

  add = (test: FoundTest, id?: string) => this.#collector.add(this.open(), test, id);
  end = (totals: Totals) => this.#collector.end(this.open(), totals);
  isOpen = () => this.run?.state === 'open';
  isInMessage = () => this.#described.length > 0;

  /** The lines that follow are the message of these failures. */
  beginMessage(...tests: TestCase[]): void {
    const text = this.#message.take();
    for (const test of this.#described) this.#collector.setMessage(test, text);
    this.#described = tests;
  }

  addToMessage(line: string): void {
    if (this.isInMessage()) this.#message.add(line);
  }

  endMessage = () => this.beginMessage();
}

/** Keeps the last few lines, for a crash that is recognised only after it has been printed. */
export class RecentLines {
  #lines: string[] = [];

  add(line: string): void {
    if (this.#lines.push(line) > 80) this.#lines = this.#lines.slice(-40);
  }

  take(): string {
    return this.#lines.splice(0).slice(-40).join('\n');
  }
}

export const indentOf = (text: string) => text.length - text.trimStart().length;
