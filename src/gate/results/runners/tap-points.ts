import { parse } from 'yaml';
import { loadFailure, noTotals, separator, standsForFile } from '../cases.ts';
import type { Lane, Run } from '../lane.ts';
import type { TestCase, Totals } from '../types.ts';

/** One `ok` or `not ok` line, which TAP calls a test point. */
export interface Point {
  name: string;
  isOk: boolean;
  isSkipped: boolean;
  children: Point[];
  /** node:test marks its suites, which tells an empty suite from a test. */
  isSuite?: boolean;
  /** tape's name for the test that this assertion belongs to. */
  title?: string;
  /** The YAML or the text below a failure. */
  details?: string;
  /** The comments above a failure, where node:test puts the error of a file that did not load. */
  printed?: string;
}

/** Adds the leaves of a TAP document to its run, and counts them. */
export function readPoints(lane: Lane, run: Run, points: Point[]): Totals {
  const totals = noTotals();

  function walk(point: Point, suites: string[], file: string | undefined, isExcused: boolean): void {
    const failedBefore = totals.failed;
    const names = [...suites, point.name];
    const isSkipped = isExcused || point.isSkipped;
    for (const child of point.children) walk(child, names, file, isSkipped && !child.isOk);
    const status = isSkipped ? 'skipped' : point.isOk ? 'passed' : 'failed';
    // A parent counts only if it failed while its children passed, as when a hook throws.
    const isParent = point.children.length > 0 || point.isSuite;
    if (isParent && (status !== 'failed' || totals.failed > failedBefore)) return;
    totals[status]++;
    const test = lane.add(run, { name: names.filter(Boolean).join(separator) || (file ?? ''), file, status });
    if (status === 'failed') explain(lane, test, point.details ?? '');
  }

  for (const point of points) {
    const [first = '', ...rest] = point.name.split(separator);
    const isFile = standsForFile(lane.paths, first, lane.hint);
    const file = isFile ? lane.resolve(first) : undefined;
    if (isFile && rest.length === 0 && point.children.length === 0) {
      if (point.isOk) continue;
      const failure = lane.add(run, loadFailure(lane.paths.relative(first), file));
      explain(lane, failure, point.details ?? '', point.printed);
    } else if (file) walk({ ...point, name: rest.join(separator) }, [], file, false);
    else walk(point, point.title ? [point.title] : [], undefined, false);
  }
  return totals;
}

function explain(lane: Lane, test: TestCase, details: string, printed = ''): void {
  const location = /^location: ['"](.+):(\d+):\d+['"]$/m.exec(details);
  const file = location?.[1] && lane.resolve(location[1]);
  if (file && !test.isLoadFailure) Object.assign(test, { file, line: Number(location[2]) });
  lane.explain(test, `${printed}\n${location ? errorIn(details) : details}`);
}

/** Extracts the `error` field. The rest of node:test's YAML is timings and its own stack. */
function errorIn(details: string): string {
  const field = /^error:.*(?:\n(?: .*)?$)*/m.exec(details)?.[0] ?? details;
  try {
    const { error } = parse(field, { logLevel: 'error' }) as { error?: unknown };
    return typeof error === 'string' ? error : field;
  } catch {
    return field;
  }
}
