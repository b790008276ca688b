// Reads jest's console output: a heading for each file, its tests if verbose, its failures, and the totals.
import { countWords, loadFailure, separator, type Status } from '../cases.ts';
import { indentOf, RunTracker, type Reader, type Stream } from '../collector.ts';

const fileHeading = /^ ?(?:PASS|FAIL) {1,2}(\S.*\.\w+)(?: \([^()]*\))?$/;
const testLine = /^(?:([✓√])|([✕×])|○ skipped|✎ todo) (.*)$/;
const statusWords = { passed: ['passed'], failed: ['failed'], skipped: ['skipped', 'todo'] };

export const readJest: Reader = (collector) => {
  let section: { stream: Stream; group: string; file?: string } | undefined;
  /** Defined while the file's tests are being listed. */
  let suites: string[] | undefined;
  let isInSummary = false;
  let isAfterSuiteTotals = false;
  const runs = new RunTracker(collector, () => (isInSummary = false));

  function onFile(printed: string, stream: Stream): void {
    runs.endMessage();
    // A project's display name may come before the path.
    const file = collector.resolve(printed) ?? collector.resolve(printed.slice(printed.lastIndexOf(' ') + 1));
    const run = runs.open();
    if (file) run.isTentative = false;
    run.failures.clear();
    const group = file ?? collector.paths.relative(printed);
    section = isInSummary ? undefined : { stream, group, file };
    suites = [];
  }

  const add = (name: string, status: Status) =>
    runs.add({ name, group: section?.group, file: section?.file, status }, name);

  function onListing(text: string, stack: string[]): void {
    const depth = Math.max(0, Math.floor(indentOf(text) / 2) - 1);
    const [, tick, cross, title] = testLine.exec(text.trimStart()) ?? [];
    if (title === undefined) return void stack.splice(Math.min(depth, 50), Infinity, text.trim());
    const name = [...stack.slice(0, depth), title.replace(/ \([\d.]+ ?m?s\)$/, '')].join(separator);
    add(name, tick ? 'passed' : cross ? 'failed' : 'skipped');
  }

  function onFailure(title: string, { group, file }: NonNullable<typeof section>): void {
    const name = title.replaceAll(' › ', separator);
    if (title === 'Console' || title.startsWith(' ')) runs.endMessage();
    else if (title === 'Test suite failed to run') runs.beginMessage(runs.add(loadFailure(group, file)));
    else runs.beginMessage(runs.open().failures.get(name) ?? add(name, 'failed'));
  }

  return {
    onLine(text, stream) {
      const heading = fileHeading.exec(text)?.[1];
      if (heading && !/ > | \[ /.test(heading)) return onFile(heading, stream);
      if (text === 'Summary of all failing tests') isInSummary = true;
      if (/^Test Suites: .*\d+ total$/.test(text)) {
        runs.endMessage();
        [section, isAfterSuiteTotals] = [undefined, true];
      } else if (isAfterSuiteTotals && /^Tests: +.*\d+ total$/.test(text)) {
        runs.end(countWords(text, statusWords));
        isAfterSuiteTotals = false;
      }
      if (stream !== section?.stream || !runs.isOpen()) return;
      if (!text.startsWith('  ') || text.startsWith('  ● ')) suites = undefined;
      if (suites) onListing(text, suites);
      else if (text.startsWith('  ● ')) onFailure(text.slice(4), section);
      else if (/^\S/.test(text)) runs.endMessage();
      else runs.addToMessage(text.slice(4));
    },
    finish: runs.endMessage,
  };
};
