// Finds the credentials in files of commits, whether they are text, binary or compressed.
import { createHash } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import type { Result } from '../model/failure.ts';
import type { FileAt, Repository } from '../model/ports/repository.ts';
import { headLength, isArchive, maxArchiveBytes, unpack, type Entry } from '../support/archives.ts';
import { findCredentials, type Credential } from '../support/credentials/scan.ts';
import { findKnownSecrets } from '../support/secrets.ts';
import { lineFinder } from './lines.ts';

interface Match extends Pick<Credential, 'kind' | 'pieces'> {
  /** Absent in a binary file and in an archive. */
  line?: number;
  /** The path inside an archive. */
  inside?: string;
  /** Set for an archive that could not be opened. Its only piece is its digest, by which the base's are known. */
  isUnread?: true;
}

export type FileCredential = FileAt & Match;

interface Scanner {
  write(bytes: Buffer): void;
  end(): void;
}

const windowLength = 2 ** 20;
/** The overlap is longer than any credential, so one that a window cuts in two is whole in the next window. */
const overlapLength = 16_384;

/** Matches tests, CI jobs, sample data, documents and translations, where made-up passwords are usual. */
const samplePath =
  /(^|[/._-])(tests?|testing|testdata|specs?|e2e|cypress|fixtures?|mocks?|fakes?|stubs?|seeds?|seeders?|factor(y|ies)|stories|snap(shots)?|examples?|samples?|templates?|demos?|docs?|locales?|i18n|vendor|workflows)([/._-]|$)|\.(mdx?|rst|adoc|po|lock|map|svg|min\.js)$/i;
const testClass = /[a-z](Tests?|Spec|IT)\.\w+$/;
const packagedDependency = /(^|\/)(node_modules|site-packages|BOOT-INF\/lib|WEB-INF\/lib)\//;

export const isSamplePath = (path: string) => samplePath.test(path) || testClass.test(path);

/** Scans files of any size or type, by streaming each one through a sliding window. */
export async function credentialsInFiles(
  repository: Repository,
  files: FileAt[],
): Promise<Result<FileCredential[]>> {
  const found: FileCredential[] = [];
  let current: { index: number; isLfs?: true; scanners: Scanner[] } | undefined;
  const end = () => {
    for (const scanner of current?.scanners ?? []) scanner.end();
  };
  const problem = await repository.streamFiles(files, (index, bytes, isLfs) => {
    const file = files[index];
    if (!file) return;
    if (current?.index !== index || current.isLfs !== isLfs) {
      end();
      const report = (match: Match) => void found.push({ ...file, ...match });
      const isSample = isSamplePath(file.path);
      const find: Find = (text, isBinary) => findCredentials(text, { isSample: isSample || isBinary });
      current = { index, isLfs, scanners: [textScanner(find, report), archiveScanner(file.path, report)] };
    }
    for (const scanner of current.scanners) scanner.write(bytes);
  });
  end();
  return problem ?? found;
}

type Find = (text: string, isBinary: boolean) => Credential[];

function textScanner(find: Find, report: (match: Match) => void): Scanner {
  const decoder = new StringDecoder('utf8');
  let [text, linesBefore, isBinary] = ['', 0, false];

  /** Reports the credentials that begin before `end`. The rest is scanned again with the next window. */
  function scan(end: number): void {
    isBinary ||= text.includes('\0');
    if (isBinary) {
      // UTF-16 has a zero byte beside each ASCII character.
      const utf16Text = text.match(/(?:[ -~\r\n]\0){6,}[ -~]?/g)?.join('\n') ?? '';
      for (const { kind, pieces } of find(`${text}\n${utf16Text.replaceAll('\0', '')}`, true))
        report({ kind, pieces });
    } else {
      const matches = find(text, false).filter(({ index }) => index < end);
      if (matches.length === 0 && end === text.length) return;
      const lineAt = lineFinder(text);
      for (const { kind, pieces, index } of matches)
        report({ kind, pieces, line: linesBefore + lineAt(index) });
      linesBefore += lineAt(end) - 1;
    }
    text = text.slice(end);
  }

  return {
    write(bytes) {
      text += decoder.write(bytes);
      if (text.length >= windowLength) scan(text.length - overlapLength);
    },
    end: () => scan(text.length),
  };
}

/** Collects a file if its first bytes show that it is an archive, and then scans what is inside. */
function archiveScanner(path: string, report: (match: Match) => void): Scanner {
  const hash = createHash('sha256');
  let chunks: Buffer[] = [];
  let size = 0;
  let isWanted: boolean | undefined;
  return {
    write(bytes) {
      if (isWanted === false) return;
      hash.update(bytes);
      size += bytes.length;
      if (size > maxArchiveBytes) chunks = [];
      else chunks.push(bytes);
      if (size >= headLength) isWanted ??= isArchive(path, Buffer.concat(chunks));
    },
    end() {
      if (isWanted === false) return;
      const pieces = [hash.digest('hex')];
      const entries: Iterable<Entry> =
        size > maxArchiveBytes ? [{ path: '' }] : unpack(path, Buffer.concat(chunks));
      for (const { path: inside, bytes } of entries) {
        if (bytes) scanEntry(inside, bytes, report);
        else report({ kind: 'a compressed file that tflo cannot scan', pieces, inside, isUnread: true });
      }
    },
  };
}

/** Other people's packages often hold keys for their own tests, so only known secrets count in those. */
function scanEntry(inside: string, bytes: Buffer, report: (match: Match) => void): void {
  const find: Find =
    isSamplePath(inside) || packagedDependency.test(inside)
      ? (text) =>
          findKnownSecrets(text, { isStrict: true }).map((each) => ({ ...each, pieces: [each.value] }))
      : (text) => findCredentials(text, { isSample: true });
  const scanner = textScanner(find, ({ kind, pieces }) => report({ kind, pieces, inside }));
  for (let at = 0; at < bytes.length; at += windowLength)
    scanner.write(bytes.subarray(at, at + windowLength));
  scanner.write(Buffer.from(`\n${inside}`));
  scanner.end();
}
