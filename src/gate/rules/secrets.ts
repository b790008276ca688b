// The `secrets` rule looks for credentials in the files, file names and messages of every new commit.
// Credentials that the base already has are not reported.
import { StringDecoder } from 'node:string_decoder';
import { failed, type Result } from '../../model/failure.ts';
import type { FileAt, Repository } from '../../model/ports/repository.ts';
import type { Finding } from '../../model/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { findCredentials, withoutCredentials, type Credential } from '../../support/credentials/scan.ts';
import { plural, shortId } from '../../support/text.ts';
import type { Change } from '../change/change.ts';
import { globMatcher } from '../change/paths.ts';
import { lineFinder } from '../lines.ts';
import { blocker, type StaticRule, type Verdict } from '../rule.ts';

const rule = 'secrets';
/** A setting such as `copy: [".env*"]` also matches templates, which are meant to be committed. */
const template = /\.(example|sample|template|dist)(\.\w+)?$/;

interface Leak {
  kind: string;
  commit: string;
  /** Absent if it is in the commit's message. */
  path?: string;
  /** Absent in a binary file. */
  line?: number;
}

type FoundCredential = Leak & Pick<Credential, 'pieces'>;

export const secrets: StaticRule = { name: rule, apply: ({ change }) => scan(change, change.base) };

/** Scans the commits after `from`, which is the commit that the remote already has. */
export async function scanHistory(change: Omit<Change, 'files'>, from: string): Promise<Result<Finding[]>> {
  const verdict = await scan(change, from);
  return failed(verdict) ? verdict : verdict.findings;
}

async function scan(change: Omit<Change, 'files'>, from: string): Promise<Result<Verdict>> {
  const { base, commit, settings, repository } = change;
  const pushedCommits = [...new Set([base, from])];
  const commits = await repository.history(commit, pushedCommits);
  if (failed(commits)) return commits;
  const files = commits.flatMap(({ commit: id, paths }) => paths.map((path) => ({ commit: id, path })));
  const isCopied = globMatcher(repository.prefix, settings.copy);
  let copied = files.filter(({ path }) => isCopied(path) && !template.test(path));
  const inFiles = await credentialsInFiles(repository, files);
  if (failed(inFiles)) return inFiles;
  let found: FoundCredential[] = [
    ...commits.flatMap(({ commit: id, message }) =>
      findCredentials(message).map((credential) => ({ commit: id, ...credential })),
    ),
    ...inFiles,
    ...files.flatMap((file) =>
      findCredentials(file.path).map(({ kind, pieces }) => ({
        ...file,
        pieces,
        kind: `a file name with ${kind}`,
      })),
    ),
  ];
  for (const pushed of pushedCommits) {
    const existing = await findExistingPieces(repository, pushed, found);
    if (failed(existing)) return existing;
    const needsList = copied.length > 0 || found.length > 0;
    const listed = needsList ? await repository.listFiles(pushed) : new Set<string>();
    if (failed(listed)) return listed;
    found = found.filter(({ pieces, path = '' }) => {
      const isOld = (piece: string) => existing.has(piece) || (path.includes(piece) && listed.has(path));
      return !pieces.every(isOld);
    });
    copied = copied.filter(({ path }) => !listed.has(path));
  }
  const leaks = [...copied.map((file) => ({ ...file, kind: 'a file that `copy` names' })), ...found];
  return judgeSecrets(leaks, commits.length);
}

/** Returns the parts of the found credentials that `commit` already contains. */
async function findExistingPieces(repository: Repository, commit: string, found: FoundCredential[]) {
  const existing = await repository.findTexts(commit, [...new Set(found.flatMap(({ pieces }) => pieces))]);
  if (failed(existing)) return existing;
  // `git grep` cannot read UTF-16, so the earlier version of each binary file is scanned too.
  const binary = new Set(found.flatMap(({ path, line }) => (line === undefined && path) || []));
  const files = [...binary].map((path) => ({ commit, path }));
  const earlier = await credentialsInFiles(repository, files);
  return failed(earlier) ? earlier : new Set([...existing, ...earlier.flatMap(({ pieces }) => pieces)]);
}

function judgeSecrets(leaks: readonly Leak[], commitCount: number): Verdict {
  const places = [...groupBy(leaks, ({ path, commit }) => path ?? `\0${commit}`).values()];
  const findings = places.map((matches): Finding => {
    const { commit = '', path, line } = matches[0] ?? {};
    const [what, short] = [[...new Set(matches.map(({ kind }) => kind))].join(' and '), shortId(commit)];
    if (path === undefined) return blocker(rule, `The message of commit ${short} holds ${what}.`);
    const file = withoutCredentials(path);
    const message = `Commit ${short} adds ${what}: ${file}${line ? `, line ${line}` : ''}.`;
    return { rule, blocking: true, message, file, ...(line && { line }) };
  });
  return { summary: `${plural(findings.length, 'leak')} in ${plural(commitCount, 'commit')}`, findings };
}

const windowLength = 2 ** 20;
/** The overlap is longer than any credential, so one that a window cuts in two is whole in the next window. */
const overlapLength = 16_384;

/** Matches tests, CI jobs, sample data, documents and translations, where made-up passwords are usual. */
const samplePath =
  /(^|[/._-])(tests?|testing|testdata|specs?|e2e|cypress|fixtures?|mocks?|fakes?|stubs?|seeds?|seeders?|factor(y|ies)|stories|snap(shots)?|examples?|samples?|templates?|demos?|docs?|locales?|i18n|vendor|workflows)([/._-]|$)|\.(mdx?|rst|adoc|po|lock|map|svg|min\.js)$/i;
const testClass = /[a-z](Tests?|Spec|IT)\.\w+$/;

/** Scans files of any size or type, by streaming each one through a sliding window. */
async function credentialsInFiles(
  repository: Repository,
  files: FileAt[],
): Promise<Result<FoundCredential[]>> {
  const found: FoundCredential[] = [];
  let current: { index: number; scanner: ReturnType<typeof scannerFor> } | undefined;
  const problem = await repository.streamFiles(files, (index, bytes) => {
    const file = files[index];
    if (file && current?.index !== index) {
      current?.scanner.end();
      current = { index, scanner: scannerFor(file, found) };
    }
    if (file) current?.scanner.write(bytes);
  });
  current?.scanner.end();
  return problem ?? found;
}

function scannerFor(file: FileAt, found: FoundCredential[]) {
  const decoder = new StringDecoder('utf8');
  const isSample = samplePath.test(file.path) || testClass.test(file.path);
  let [text, linesBefore, isBinary] = ['', 0, false];

  /** Reports the credentials that begin before `end`. The rest is scanned again with the next window. */
  function scan(end: number): void {
    isBinary ||= text.includes('\0');
    if (isBinary) {
      // UTF-16 has a zero byte beside each ASCII character.
      const utf16Text = text.match(/(?:[ -~\r\n]\0){6,}[ -~]?/g)?.join('\n') ?? '';
      const inBytes = findCredentials(`${text}\n${utf16Text.replaceAll('\0', '')}`, { isSample: true });
      for (const { kind, pieces } of inBytes) found.push({ ...file, kind, pieces });
    } else {
      const matches = findCredentials(text, { isSample }).filter(({ index }) => index < end);
      if (matches.length === 0 && end === text.length) return;
      const lineAt = lineFinder(text);
      for (const { kind, pieces, index } of matches)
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
