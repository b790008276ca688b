// Reads a CSV or TSV file of credentials, such as the one that the AWS console gives out with a new access key.

/** A longer table is a data set, in which a column such as `token` means something else. */
const maxRows = 500;

/** Each cell, with its column's heading. */
export function cellsOf(text: string): [heading: string, value: string][] {
  const lines = text.split('\n');
  const separator = /[,;\t]/.exec(lines[0] ?? '')?.[0];
  if (separator === undefined || lines.length > maxRows + 1) return [];
  const cell = new RegExp(` *(?:"((?:[^"]|"")*)" *|([^${separator}]*))${separator}`, 'g');
  const [headings = [], ...rows] = lines.map((line) =>
    Array.from((line + separator).matchAll(cell), ([, quoted, bare = '']) =>
      (quoted?.replaceAll('""', '"') ?? bare).trim(),
    ),
  );
  return rows.flatMap((row) => row.map((value, column): [string, string] => [headings[column] ?? '', value]));
}
