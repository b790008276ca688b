// Finds the secret values in a copied file that is large or binary, such as a dump or a database, in bounded memory.
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { secretsInData, type FoundSecrets } from './files.ts';

const windowLength = 2 ** 20;
/** The overlap is longer than any credential, so one that a window cuts in two is whole in the next window. */
const overlapLength = 16_384;
/** Every text is searched for every known secret, so their number has to be bounded. */
const maxValuesPerName = 1000;

export async function secretsInDataFile(file: string): Promise<FoundSecrets> {
  const secrets = new Map<string, string>();
  const counts = new Map<string, number>();
  let headings: string | undefined;
  const learn = (text: string) => {
    headings ??= /\.[ct]sv$/i.test(file) ? text.slice(0, text.indexOf('\n') + 1) : '';
    for (const [value, name] of secretsInData(path.basename(file), headings, text)) {
      const count = counts.get(name) ?? 0;
      if (secrets.has(value) || count >= maxValuesPerName) continue;
      counts.set(name, count + 1);
      secrets.set(value, name);
    }
  };
  let rest = '';
  for await (const chunk of createReadStream(file, { encoding: 'utf8', highWaterMark: windowLength })) {
    // In a binary file, whatever is not text ends a line.
    const text = rest + (chunk as string).replace(/[^\P{Cc}\t]+|\uFFFD+/gu, '\n');
    // Whole lines are read, since part of a value is not the value.
    const end = text.lastIndexOf('\n') + 1 || text.length;
    learn(text.slice(0, end));
    const overlap = Math.max(end - overlapLength, 0);
    rest = text.slice(overlap && (text.indexOf('\n', overlap) + 1 || overlap));
  }
  learn(rest);
  return { secrets, publicValues: [] };
}
