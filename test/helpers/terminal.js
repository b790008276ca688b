// Runs the built CLI with streams that claim to be a terminal, and answers its questions.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { cli } from './project.js';
import { eventually } from './scratch.js';

export const keys = { enter: '\r', next: 'j\r', cancel: '\u0003' };

const asTerminal = `
  for (const stream of [process.stdin, process.stdout, process.stderr]) stream.isTTY = true;
  process.stdin.setRawMode = () => {};
  process.stdout.columns = process.stderr.columns = Number(process.env.COLUMNS ?? 200);`;

/** Each of `answers` is `[part of a question, keys to press]`. The input is closed after the last one. */
export async function runInTerminal({ dir, env }, args, answers) {
  const child = spawn(
    process.execPath,
    ['--import', `data:text/javascript,${encodeURIComponent(asTerminal)}`, cli, ...args.split(' ')],
    { cwd: dir, env },
  );
  let printed = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (printed += text));
  const closed = once(child, 'close');
  try {
    for (const [question, pressed] of answers) {
      await eventually(`"${question}"`, () => printed.includes(question) || child.exitCode !== null);
      if (!printed.includes(question)) throw new Error(`tflo did not ask "${question}":\n${printed}`);
      child.stdin.write(pressed);
    }
  } finally {
    child.stdin.end();
  }
  const [code] = await closed;
  return { code, printed: stripVTControlCharacters(printed), raw: printed };
}

/** Returns the text that stays on the screen, without the lines that were later redrawn. */
export function screenOf(raw) {
  const [first, ...rest] = raw.split(/\r.\[(\d+)A.\[J/);
  let text = first;
  for (let index = 0; index < rest.length; index += 2) {
    const kept = text.split('\n').slice(0, -1 - Number(rest[index]));
    text = kept.map((line) => `${line}\n`).join('') + rest[index + 1];
  }
  return stripVTControlCharacters(text.replaceAll('\u001B\\', '\u0007'));
}
