// Reads TAP, as node:test, mocha, vitest and tape print it.
import { lineTypes, Parser, Result } from 'tap-parser';
import { detached } from '../cases.ts';
import { Excerpt, indentOf, type Lane, Recent, type Run, type RunnerReader } from '../lane.ts';
import { type Point, readPoints } from './tap-points.ts';

const maxDepth = 50;

interface TapDocument {
  run: Run;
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
export function readTap(lane: Lane): RunnerReader {
  const context = new Parser();
  const details = new Excerpt();
  const comments = new Recent();
  let document: TapDocument | undefined;
  let last: Point | undefined;
  let isAfterPoint = false;
  let yamlIndent: number | undefined;

  function closePoint(): void {
    const text = details.take();
    if (last && !last.isOk && lane.affordsDraft(text.length)) last.details = detached(text);
    last = undefined;
  }

  function close(): void {
    closePoint();
    if (document?.run.state === 'open') {
      const { run, levels, plan, count, braces, isBailedOut } = document;
      const totals = readPoints(lane, run, levels.flat());
      if (plan === count && braces.length === 0 && !isBailedOut) lane.end(run, totals);
    }
    document = undefined;
  }

  function open(isTentative: boolean): TapDocument {
    close();
    comments.take();
    return (document = {
      run: lane.begin({ source: 'tap', isTentative }),
      levels: [[]],
      braces: [],
      count: 0,
    });
  }

  function onPoint(body: string, depth: number): boolean {
    const match = lineTypes.testPoint.exec(`${body}\n`);
    if (!match || (!match[2] && document?.plan === undefined)) return false;
    // mocha gives a hook that failed the number of the next test.
    const isFirst = depth === 0 && match[2] === '1' && !last?.name.includes('" hook');
    // mocha prints no version line, so its document starts with its first point.
    const into = isFirst && (!document || document.count > 0) ? open(true) : document;
    if (!into) return false;
    closePoint();
    const result = new Result(match, context);
    const isTape = into.title !== undefined && !into.run.isTentative && !/^(?:not )?ok \d+ - /.test(body);
    last = {
      name: detached(result.name),
      isOk: result.ok,
      isSkipped: Boolean(result.skip) || Boolean(result.todo),
      children: into.levels.splice(depth + 1).flat(),
      ...(isTape && { title: into.title }),
    };
    const printed = comments.take();
    if (!result.ok && lane.affordsDraft(printed.length)) last.printed = detached(printed);
    while (into.levels.length <= depth) into.levels.push([]);
    if (lane.affords(body.length)) into.levels[depth]?.push(last);
    if (result.buffered && into.braces.length === depth) into.braces.push(last);
    if (depth === 0) into.count++;
    return true;
  }

  function onStructure(body: string, depth: number): boolean {
    if (depth === 0 && /^TAP version \d+$/.test(body)) return Boolean(open(false));
    const plan = depth === 0 ? /^1\.\.(\d+)(?: +#.*)?$/.exec(body) : null;
    if (plan) {
      const into = document && document.plan === undefined ? document : open(true);
      into.plan = Number(plan[1]);
      if (into.count > 0 || (into.plan === 0 && !into.run.isTentative)) close();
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
      document.title = detached(body.slice(1).trim());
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
  const isFull = () => document?.plan === document?.count && document?.braces.length === 0;

  return {
    onLine(text, stream) {
      if (stream === 'stderr' || (!document && !/^(?:TAP|ok 1|not ok 1|1\.\.[1-9])/.test(text))) return;
      if (document?.run.state === 'dropped') close();
      const indent = indentOf(text);
      const body = text.slice(indent);
      const wasYaml = onYaml(text, body, indent);
      isAfterPoint = false;
      if (wasYaml) return;
      if (indent === 0 && isFull() && (body !== '' || !document?.run.isTentative)) close();
      const depth = indent / 4;
      if (Number.isInteger(depth) && depth < maxDepth) {
        isAfterPoint = onPoint(body, depth);
        if (isAfterPoint || onStructure(body, depth)) return;
      }
      if (last?.isOk === false && (indent > 0 || body === '')) details.add(text.slice(2));
    },
    finish: close,
  };
}
