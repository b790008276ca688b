export type JsonObject = Record<string, unknown>;

/**
 * Finds the last JSON object in a text, whatever surrounds it: fences, prose, or stray braces and quotes. Each
 * `{` is tried in turn. A failed try also rules out every `{` that it left open, since those would fail at the
 * same place. That keeps the time linear, even for a megabyte of `{"a":{"a":`.
 */
export function lastJsonObject(text: string): JsonObject | undefined {
  const ruledOut = new Uint8Array(text.length);
  let last: string | undefined;
  for (let start = text.indexOf('{'); start >= 0;) {
    const end = ruledOut[start] ? undefined : endOfObject(text, start, ruledOut);
    if (end !== undefined) last = text.slice(start, end);
    start = text.indexOf('{', end ?? start + 1);
  }
  return last === undefined ? undefined : (JSON.parse(last) as JsonObject);
}

type Expected = 'value' | 'key' | 'colon' | 'comma';

const space = /[ \t\r\n]*/y;
const literal = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const escape = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

function endOfObject(text: string, start: number, ruledOut: Uint8Array): number | undefined {
  const openBrackets: number[] = [];
  let expected: Expected = 'value';
  let previous = '';
  for (let position: number | undefined = start; position !== undefined;) {
    position = endOfMatch(space, text, position) ?? position;
    const char = text.charAt(position);
    const inObject = text[openBrackets.at(-1) ?? -1] === '{';
    const mayClose = expected === 'comma' || previous === '{' || previous === '[';
    let next: number | undefined = position + 1;
    if (mayClose && char === (inObject ? '}' : ']')) {
      openBrackets.pop();
      if (openBrackets.length === 0) return next;
      expected = 'comma';
    } else if (expected === 'value' && (char === '{' || char === '[')) {
      openBrackets.push(position);
      expected = char === '{' ? 'key' : 'value';
    } else if (expected === 'value' || expected === 'key') {
      const isLiteral = expected === 'value' && char !== '"';
      next = isLiteral ? endOfMatch(literal, text, position) : endOfString(text, position);
      expected = expected === 'key' ? 'colon' : 'comma';
    } else {
      if (char !== (expected === 'colon' ? ':' : ',')) break;
      expected = char === ',' && inObject ? 'key' : 'value';
    }
    previous = char;
    position = next;
  }
  for (const index of openBrackets) ruledOut[index] = 1;
  return undefined;
}

function endOfString(text: string, start: number): number | undefined {
  if (text[start] !== '"') return undefined;
  let position: number | undefined = start + 1;
  while (position !== undefined && text.charCodeAt(position) >= 0x20) {
    if (text[position] === '"') return position + 1;
    position = text[position] === '\\' ? endOfMatch(escape, text, position) : position + 1;
  }
  return undefined;
}

function endOfMatch(pattern: RegExp, text: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}
