// Reads TAP, as node:test, mocha, vitest and tape print it. In TAP, a point is one `ok` or `not ok` line, and
// the plan (`1..N`) says how many points there are.
import { lineTypes, Parser, Result } from 'tap-parser';
import { copyString, loadFailure, noTotals, separator, type TestCase, type Totals } from '../cases.ts';
import { Excerpt, indentOf, RecentLines } from '../collector.ts';
import type { Reader, ResultCollector, TestRun } from '../collector.ts';
import { isFilePlaceholder } from '../paths.ts';

const maxDepth = 50;

interface TapDocument {
  run: TestRun;
  /** The points at each depth that have no parent yet. Depth 0 holds the document's own. */
  levels: Point[][];
  /** The points that opened a brace, whose subtests follow them instead of coming first. */
  braces: Point[];
  plan?: number;
  count: number;
  isBailedOut?: boolean;
  /** tape names a test in a comment above its assertions. */
  title?: string;
}

/**
 * tap-parser reads each point, but this function follows the nesting itself. The library's stream keeps every
 * comment in memory, and mistakes mocha's stack traces for subtests.
 */
export const readTap: Reader = (collector) => {
  const context = new Parser();
  const details = new Excerpt();
  const comments = new RecentLines();
  let document: TapDocument | undefined;
  let last: Point | undefined;
  let isAfterPoint = false;
  let yamlIndent: number | undefined;

  function closePoint(): void {
    const text = details.take();
    if (last && !last.isOk && collector.canKeepPendingText(text.length)) last.details = copyString(text);
    last = undefined;
  }

  function close(): void {
    closePoint();
    if (document?.run.state === 'open') {
      const { run, levels, plan, count, braces, isBailedOut } = document;
      const totals = readPoints(collector, run, levels.flat());
      if (plan === count && braces.length === 0 && !isBailedOut) collector.end(run, totals);
    }
    document = undefined;
  }

  function open(isTentative: boolean): TapDocument {
    close();
    comments.take();
    const run = collector.begin({ source: 'tap', isTentative });
    return (document = { run, levels: [[]], braces: [], count: 0 });
  }

  function onPoint(body: string, depth: number): boolean {
    const match = lineTypes.testPoint.exec(`${body}\n`);
    if (!match || (!match[2] && document?.plan === undefined)) return false;
    // mocha gives a hook that failed the number of the next test.
    const isFirst = depth === 0 && match[2] === '1' && !last?.name.includes('" hook');
    // mocha prints no version line, so its document starts with its first point.
    const current = isFirst && (!document || document.count > 0) ? open(true) : document;
    if (!current) return false;
    closePoint();
    const result = new Result(match, context);
    const isTape =
      current.title !== undefined && !current.run.isTentative && !/^(?:not )?ok \d+ - /.test(body);
    last = {
      name: copyString(result.name),
      isOk: result.ok,
      isSkipped: Boolean(result.skip) || Boolean(result.todo),
      children: current.levels.splice(depth + 1).flat(),
      ...(isTape && { title: current.title }),
    };
    const printed = comments.take();
    if (!result.ok && collector.canKeepPendingText(printed.length)) last.printed = copyString(printed);
    while (current.levels.length <= depth) current.levels.push([]);
    if (collector.canKeepName(body.length)) current.levels[depth]?.push(last);
    if (result.buffered && current.braces.length === depth) current.braces.push(last);
    if (depth === 0) current.count++;
    return true;
  }

  function onStructure(body: string, depth: number): boolean {
    if (depth === 0 && /^TAP version \d+$/.test(body)) return Boolean(open(false));
    const plan = depth === 0 ? /^1\.\.(\d+)(?: +#.*)?$/.exec(body) : null;
    if (plan) {
      const current = document && document.plan === undefined ? document : open(true);
      current.plan = Number(plan[1]);
      if (current.count > 0 || (current.plan === 0 && !current.run.isTentative)) close();
      return true;
    }
    if (!document) return false;
    if (body.startsWith('Bail out!')) return (document.isBailedOut = true);
    if (body === '}' && document.braces.length === depth + 1) {
      closePoint();
      const parent = document.braces.pop();
      if (parent) parent.children = document.levels.splice(depth + 1).flat();
      return true;
    }
    if (!body.startsWith('#')) return /^1\.\.\d+$/.test(body);
    if (!body.startsWith('# Subtest')) {
      document.title = copyString(body.slice(1).trim());
      comments.add(body.slice(2));
    }
    return true;
  }

  function onYaml(text: string, body: string, indent: number): boolean {
    if (yamlIndent === undefined) {
      if (isAfterPoint && body === '---') yamlIndent = indent;
      return yamlIndent !== undefined;
    }
    const isInside = body === '' || indent >= yamlIndent;
    if (!isInside || (body === '...' && indent === yamlIndent)) yamlIndent = undefined;
    else if (last && indent === yamlIndent && body === "type: 'suite'") last.isSuite = true;
    else if (last?.isOk === false) details.add(text.slice(yamlIndent));
    return isInside;
  }

  /** When the plan (`1..N`) comes first, the document ends with its Nth point. */
  const hasAllPoints = () => document?.plan === document?.count && document?.braces.length === 0;

  return {
    onLine(text, stream) {
      if (stream === 'stderr' || (!document && !/^(?:TAP|ok 1|not ok 1|1\.\.[1-9])/.test(text))) return;
      if (document?.run.state === 'dropped') close();
      const indent = indentOf(text);
      const body = text.slice(indent);
      const wasYaml = onYaml(text, body, indent);
      isAfterPoint = false;
      if (wasYaml) return;
      if (indent === 0 && hasAllPoints() && (body !== '' || !document?.run.isTentative)) close();
      const depth = indent / 4;
      if (Number.isInteger(depth) && depth < maxDepth) {
        isAfterPoint = onPoint(body, depth);
        if (isAfterPoint || onStructure(body, depth)) return;
      }
      if (last?.isOk === false && (indent > 0 || body === '')) details.add(text.slice(2));
    },
    finish: close,
  };
};

interface Point {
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
function readPoints(collector: ResultCollector, run: TestRun, points: Point[]): Totals {
  const totals = noTotals();

  function walk(point: Point, suites: string[], file: string | undefined, isParentSkipped: boolean): void {
    const failedBefore = totals.failed;
    const names = [...suites, point.name];
    const isSkipped = isParentSkipped || point.isSkipped;
    for (const child of point.children) walk(child, names, file, isSkipped && !child.isOk);
    const status = isSkipped ? 'skipped' : point.isOk ? 'passed' : 'failed';
    // A parent counts only if it failed while its children passed, as when a hook throws.
    const isParent = point.children.length > 0 || point.isSuite;
    if (isParent && (status !== 'failed' || totals.failed > failedBefore)) return;
    totals[status]++;
    // node-tap reports an exception as an assertion named after its message, which no passing run has.
    const isThrown = /^tapCaught: /m.test(point.details ?? '');
    const name = (isThrown ? suites : names).filter(Boolean).join(separator) || (file ?? '');
    const test = collector.add(run, { name, file, status });
    if (status === 'failed') explain(collector, test, point.details ?? '');
  }

  for (const point of points) {
    const [first = '', ...rest] = point.name.split(separator);
    const isFile = isFilePlaceholder(collector.paths, first, collector.hint);
    const file = isFile ? collector.resolve(first) : undefined;
    if (isFile && rest.length === 0 && point.children.length === 0) {
      if (point.isOk) continue;
      const failure = collector.add(run, loadFailure(collector.paths.relative(first), file));
      explain(collector, failure, point.details ?? '', point.printed);
    } else if (file) walk({ ...point, name: rest.join(separator) }, [], file, false);
    else walk(point, point.title ? [point.title] : [], undefined, false);
  }
  return totals;
}

function explain(collector: ResultCollector, test: TestCase, details: string, printed = ''): void {
  const location = /^location: ['"](.+):(\d+):\d+['"]$/m.exec(details);
  const file = location?.[1] && collector.resolve(location[1]);
  if (file && !test.isLoadFailure) Object.assign(test, { file, line: Number(location[2]) });
  // Apart from its `error` field, node:test's YAML holds only timings and the runner's own stack.
  const error = location && /^error: (?:\|-?\n)?(.*(?:\n(?: .*)?$)*)/m.exec(details)?.[1];
  const message = error?.replace(/^ {2}/gm, '').replace(/^(['"`])(.*)\1\n*$/, '$2') ?? details;
  collector.setMessage(test, `${printed}\n${message}`);
}
