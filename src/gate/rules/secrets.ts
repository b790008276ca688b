// The `secrets` rule looks for credentials in the files, file names and messages of every new commit.
// Credentials that the base already has are not reported.
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { Finding } from '../../model/proof.ts';
import { credentialsIn, withoutCredentials } from '../../support/credentials/scan.ts';
import { plural, shortId } from '../../support/text.ts';
import { globMatcher } from '../change/paths.ts';
import type { Change } from '../change/types.ts';
import { credentialsInFiles } from '../static/credentials.ts';
import type { StaticRule, Verdict } from '../rule.ts';

const rule = 'secrets';
/** A setting such as `copy: [".env*"]` also matches templates, which are meant to be committed. */
const template = /\.(example|sample|template|dist)(\.\w+)?$/;

export interface Leak {
  kind: string;
  commit: string;
  /** Absent if it is in the commit's message. */
  path?: string;
  line?: number;
}

export const secrets: StaticRule = { name: rule, apply: ({ change }) => scan(change, change.base) };

/** Scans the commits after `from`, which is the commit that the remote already has. */
export async function scanHistory(change: Omit<Change, 'files'>, from: string): Promise<Result<Finding[]>> {
  const verdict = await scan(change, from);
  return failed(verdict) ? verdict : verdict.findings;
}

async function scan(
  { base, commit, settings, repository }: Omit<Change, 'files'>,
  from: string,
): Promise<Result<Verdict>> {
  const known = [...new Set([base, from])];
  const commits = await repository.history(commit, known);
  if (failed(commits)) return commits;
  const files = commits.flatMap(({ commit: at, paths }) => paths.map((path) => ({ commit: at, path })));
  const isCopied = globMatcher(repository.prefix, settings.copy);
  let copied = files.filter(({ path }) => isCopied(path) && !template.test(path));
  const inFiles = await credentialsInFiles(repository, files);
  if (failed(inFiles)) return inFiles;
  let found: (Leak & { pieces: string[] })[] = [
    ...commits.flatMap(({ commit: at, message }) =>
      credentialsIn(message).map((credential) => ({ commit: at, ...credential })),
    ),
    ...inFiles,
    ...files.flatMap((file) =>
      credentialsIn(file.path).map(({ kind, pieces }) => ({
        ...file,
        pieces,
        kind: `a file name with ${kind}`,
      })),
    ),
  ];
  for (const old of known) {
    const had = await piecesIn(repository, old, found);
    if (failed(had)) return had;
    const needsList = copied.length > 0 || found.length > 0;
    const listed = needsList ? await repository.listFiles(old) : new Set<string>();
    if (failed(listed)) return listed;
    found = found.filter(({ pieces, path = '' }) => {
      const isOld = (piece: string) => had.has(piece) || (path.includes(piece) && listed.has(path));
      return !pieces.every(isOld);
    });
    copied = copied.filter(({ path }) => !listed.has(path));
  }
  const leaks = [...copied.map((file) => ({ ...file, kind: 'a file that `copy` names' })), ...found];
  return judgeSecrets(leaks, commits.length);
}

/** Returns the parts of the found credentials that `commit` already contains. */
async function piecesIn(
  repository: Repository,
  commit: string,
  found: readonly (Leak & { pieces: string[] })[],
): Promise<Result<Set<string>>> {
  const had = await repository.findTexts(commit, [...new Set(found.flatMap(({ pieces }) => pieces))]);
  if (failed(had)) return had;
  // `git grep` cannot read UTF-16, so the earlier version of each binary file is scanned too.
  const binary = new Set(found.flatMap(({ path, line }) => (line === undefined && path) || []));
  const earlier = await credentialsInFiles(
    repository,
    [...binary].map((path) => ({ commit, path })),
  );
  return failed(earlier) ? earlier : new Set([...had, ...earlier.flatMap(({ pieces }) => pieces)]);
}

function judgeSecrets(leaks: readonly Leak[], commitCount: number): Verdict {
  const places = new Map<string, Leak & { kinds: Set<string> }>();
  for (const leak of leaks) {
    const key = leak.path ?? `\0${leak.commit}`;
    const place = places.get(key) ?? { ...leak, kinds: new Set() };
    place.kinds.add(leak.kind);
    places.set(key, place);
  }
  const findings = [...places.values()].map(({ commit, path, line, kinds }): Finding => {
    const [what, short] = [[...kinds].join(' and '), shortId(commit)];
    if (path === undefined)
      return { rule, blocking: true, message: `The message of commit ${short} holds ${what}.` };
    const file = withoutCredentials(path);
    const message = `Commit ${short} adds ${what}: ${file}${line ? `, line ${line}` : ''}.`;
    return { rule, blocking: true, message, file, ...(line && { line }) };
  });
  return { summary: `${plural(findings.length, 'leak')} in ${plural(commitCount, 'commit')}`, findings };
}
