// The `secrets` rule looks for credentials in the files, file names and messages of every new commit.
// Credentials that the base already has are not reported.
import { extname } from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { Finding } from '../../model/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { findCredentials, withoutCredentials, type Credential } from '../../support/credentials/scan.ts';
import { hasProjectSecrets } from '../../support/secrets.ts';
import { oneLine, plural, shortId } from '../../support/text.ts';
import type { Change } from '../change/change.ts';
import { globMatcher } from '../change/paths.ts';
import { credentialsInFiles, isSamplePath, type FileCredential } from '../file-credentials.ts';
import { blocker, type StaticRule, type Verdict } from '../rule.ts';

const rule = 'secrets';
/** A setting such as `copy: [".env*"]` also matches templates, which are meant to be committed. */
const template = /\.(example|sample|template|dist)(\.\w+)?$/;
const unreadAdvice =
  'Leave it out, or use an unencrypted zip, tar or gzip that expands to under 200 MB. A person can also commit it to the base.';

interface Leak extends Pick<FileCredential, 'line' | 'inside' | 'isUnread'> {
  kind: string;
  commit: string;
  /** Absent if it is in the commit's message. */
  path?: string;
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
  const problem = await repository.learnSecrets();
  if (problem) return problem;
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
    const existing = await findExistingPieces(repository, pushed, commit, found);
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
async function findExistingPieces(
  repository: Repository,
  commit: string,
  head: string,
  found: FoundCredential[],
) {
  const existing = await repository.findTexts(commit, [...new Set(found.flatMap(({ pieces }) => pieces))]);
  if (failed(existing)) return existing;
  // `git grep` cannot read UTF-16 or an archive, so the earlier version of each binary file is scanned too.
  const binary = new Set(found.flatMap(({ path, line }) => (line === undefined && path) || []));
  if (binary.size === 0) return new Set(existing);
  const [before, after] = await Promise.all([repository.listFiles(commit), repository.listFiles(head)]);
  if (failed(before)) return before;
  if (failed(after)) return after;
  // It may have had another path.
  const extensions = new Set([...binary].map((path) => extname(path)));
  for (const path of before) if (extensions.has(extname(path)) && !after.has(path)) binary.add(path);
  const files = [...binary].map((path) => ({ commit, path }));
  const earlier = await credentialsInFiles(repository, files);
  return failed(earlier) ? earlier : new Set([...existing, ...earlier.flatMap(({ pieces }) => pieces)]);
}

function judgeSecrets(all: readonly Leak[], commitCount: number): Verdict {
  // An archive that cannot be opened blocks only where a known secret could have got into it.
  const isOnlyNoted = ({ isUnread, path = '', inside = '' }: Leak) =>
    isUnread === true && (!hasProjectSecrets() || isSamplePath(path) || isSamplePath(inside));
  const leaks = all.filter((leak) => !isOnlyNoted(leak));
  const places = [...groupBy(leaks, ({ path, commit }) => path ?? `\0${commit}`).values()];
  const findings = places.map((matches): Finding => {
    const { commit = '', path, line, inside } = matches[0] ?? {};
    const [what, short] = [[...new Set(matches.map(({ kind }) => kind))].join(' and '), shortId(commit)];
    if (path === undefined) return blocker(rule, `The message of commit ${short} holds ${what}.`);
    const file = withoutCredentials(path);
    const where = line ? `, line ${line}` : inside ? `, in ${oneLine(withoutCredentials(inside), 200)}` : '';
    const advice = matches.some(({ isUnread }) => isUnread) ? ` ${unreadAdvice}` : '';
    const message = `Commit ${short} adds ${what}: ${file}${where}.${advice}`;
    return { rule, blocking: true, message, file, ...(line && { line }) };
  });
  const noted = new Set(all.filter(isOnlyNoted).map(({ path = '' }) => withoutCredentials(path)));
  const pointers = [...noted].map((file) => ({
    message: `${file} was not scanned for secrets, because tflo cannot open all of it.`,
  }));
  const summary = `${plural(findings.length, 'leak')} in ${plural(commitCount, 'commit')}`;
  return { summary, findings, pointers };
}
