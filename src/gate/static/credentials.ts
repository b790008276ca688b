// Finds the credentials in files of commits, whatever their size or type.
import { StringDecoder } from 'node:string_decoder';
import type { Result } from '../../model/failure.ts';
import type { FileAt, Repository } from '../../model/ports/git.ts';
import { credentialsIn, type Credential } from '../../support/credentials/scan.ts';
import { lineFinder } from '../lines.ts';

export interface FileCredential extends FileAt, Pick<Credential, 'kind' | 'pieces'> {
  /** Absent in a binary file. */
  line?: number;
}

const windowLength = 2 ** 20;
/** The overlap is longer than any credential, so one that a window cuts in two is whole in the next window. */
const overlapLength = 16_384;

/** Matches tests, CI jobs, sample data, documents and translations, where made-up passwords are usual. */
const samplePath =
  /(^|[/._-])(tests?|testing|testdata|specs?|e2e|cypress|fixtures?|mocks?|fakes?|stubs?|seeds?|seeders?|factor(y|ies)|stories|snap(shots)?|examples?|samples?|templates?|demos?|docs?|locales?|i18n|vendor|workflows)([/._-]|$)|\.(mdx?|rst|adoc|po|lock|map|svg|min\.js)$/i;
const testClass = /[a-z](Tests?|Spec|IT)\.\w+$/;

/** Scans files of any size or type, by streaming each one through a sliding window. */
export async function credentialsInFiles(
  repository: Repository,
  files: readonly FileAt[],
): Promise<Result<FileCredential[]>> {
  const found: FileCredential[] = [];
  const scanners = new Map<number, ReturnType<typeof scannerFor>>();
  const problem = await repository.streamFiles(files, (index, bytes) => {
    const file = files[index];
    if (file && !scanners.has(index)) {
      for (const finished of scanners.values()) finished.end();
      scanners.clear();
      scanners.set(index, scannerFor(file, found));
    }
    scanners.get(index)?.write(bytes);
  });
  for (const last of scanners.values()) last.end();
  return problem ?? found;
}

function scannerFor(file: FileAt, found: FileCredential[]) {
  const decoder = new StringDecoder('utf8');
  const isSample = samplePath.test(file.path) || testClass.test(file.path);
  let [text, linesBefore, isBinary] = ['', 0, false];

  /** Reports the credentials that begin before `end`. The rest is scanned again with the next window. */
  function scan(end: number): void {
    isBinary ||= text.includes('\0');
    if (isBinary) {
      // UTF-16 has a zero byte beside each ASCII character.
      const wide = text.match(/(?:[ -~\r\n]\0){6,}[ -~]?/g)?.join('\n') ?? '';
      for (const { kind, pieces } of credentialsIn(`${text}\n${wide.replaceAll('\0', '')}`, {
        isSample: true,
      }))
        found.push({ ...file, kind, pieces });
    } else {
      const here = credentialsIn(text, { isSample }).filter(({ index }) => index < end);
      if (here.length === 0 && end === text.length) return;
      const lineAt = lineFinder(text);
      for (const { kind, pieces, index } of here)
        found.push({ ...file, kind, pieces, line: linesBefore + lineAt(index) });
      linesBefore += lineAt(end) - 1;
    }
    text = text.slice(end);
  }

  return {
    write(bytes: Buffer) {
      text += decoder.write(bytes);
      if (text.length >= windowLength) scan(text.length - overlapLength);
    },
    end: () => scan(text.length),
  };
}
