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
  const open: number[] = [];
  let expected: Expected = 'value';
  let previous = '';
  for (let at: number | undefined = start; at !== undefined;) {
    at = endOf(space, text, at) ?? at;
    const char = text.charAt(at);
    const inObject = text[open.at(-1) ?? -1] === '{';
    const mayClose = expected === 'comma' || previous === '{' || previous === '[';
    let next: number | undefined = at + 1;
    if (mayClose && char === (inObject ? '}' : ']')) {
      open.pop();
      if (open.length === 0) return next;
      expected = 'comma';
    } else if (expected === 'value' && (char === '{' || char === '[')) {
      open.push(at);
      expected = char === '{' ? 'key' : 'value';
    } else if (expected === 'value' || expected === 'key') {
      const isLiteral = expected === 'value' && char !== '"';
      next = isLiteral ? endOf(literal, text, at) : endOfString(text, at);
      expected = expected === 'key' ? 'colon' : 'comma';
    } else {
      if (char !== (expected === 'colon' ? ':' : ',')) break;
      expected = char === ',' && inObject ? 'key' : 'value';
    }
    previous = char;
    at = next;
  }
  for (const index of open) ruledOut[index] = 1;
  return undefined;
}

function endOfString(text: string, start: number): number | undefined {
  if (text[start] !== '"') return undefined;
  let at: number | undefined = start + 1;
  while (at !== undefined && text.charCodeAt(at) >= 0x20) {
    if (text[at] === '"') return at + 1;
    at = text[at] === '\\' ? endOf(escape, text, at) : at + 1;
  }
  return undefined;
}

function endOf(pattern: RegExp, text: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}
