// Brings what an agent or a hook committed and staged in its private git folder into the real repository. Only the
// ticket's own branch moves. Each step is safe to repeat after a crash.
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { exists, move, temporaryBeside } from '../../../support/files.ts';
import { shortId } from '../../../support/text.ts';
import { findCommit } from '../branches.ts';
import { shellAlias, updateIndex, type Git } from '../git.ts';
import { joinLines } from '../output.ts';
import { fileDigest, remove } from '../paths.ts';
import type { Lease } from '../pool/leases.ts';
import { traceName } from '../run-hooks.ts';
import { recordUnsigned } from '../worktree/sign.ts';
import { listPlainFolder, readPlainFile } from './plain-files.ts';
import { mergeFiles, type PrivateFolder } from './private-folder.ts';
import { privateGitDir, readReport, unreadable, type Report, type Source } from './report.ts';

/** What the real repository was like when the process started. */
export type Start = Pick<Partial<PrivateFolder>, 'ref' | 'head'> & Pick<PrivateFolder, 'known'>;

/** Each new commit, with its parents. */
type NewCommits = Map<string, string[]>;

const maxSavedBranches = 20;

/** Returns whether the head and the index were taken over. If not, new commits are only saved on other branches. */
export async function takeOver(source: Source, start: Start, lease?: Lease): Promise<Result<boolean>> {
  const { git, module } = source.real;
  const report = await readReport(source, start.known);
  if (failed(report)) return report;
  const unpack = shellAlias('git unpack-objects -q --strict <"$TFLO_PACK"');
  const unpackFailure = await git
    .with({ config: [unpack], env: { TFLO_PACK: report.packFile } })
    .do(['tflo-shell']);
  if (unpackFailure) return unreadable(unpackFailure.cause);
  await copyLfsObjects(source);
  const [ref, head] = await Promise.all([
    git.find(['symbolic-ref', '--quiet', 'HEAD']),
    findCommit(git, 'HEAD'),
  ]);
  const target = await chooseHead(git, report, module === '' ? start : {});
  const isOwnBranch = module !== '' || ref === undefined || ref === `refs/heads/${lease?.branch ?? ''}`;
  // A person may have committed or switched branches in the worktree meanwhile.
  const isUndisturbed = head === target || (ref === start.ref && head === start.head);
  const canMove = lease?.isReady === true && isOwnBranch && isUndisturbed && target !== undefined;
  const problem = canMove ? await takeIndexAndHead(source, start, report, { head, target }) : undefined;
  return problem ?? (await saveOtherCommits(source, start, report)) ?? canMove;
}

/** If the process left the branch, its commits count only if they continue that branch, as in `returnToBranch`. */
async function chooseHead(git: Git, { head, refs }: Report, start: Pick<Start, 'ref' | 'head'>) {
  const tip = (start.ref === undefined ? undefined : refs.get(start.ref)) ?? (start.ref && start.head);
  if (head === undefined || tip === undefined || head === tip) return head ?? tip;
  return (await git.find(['merge-base', '--is-ancestor', tip, head])) === undefined ? tip : head;
}

async function takeIndexAndHead(
  source: Source,
  start: Start,
  report: Report,
  { head, target }: { head: string | undefined; target: string },
): Promise<Result> {
  const { git, gitDir, module } = source.real;
  const problem =
    (await checkTypes(git, 'commit', [target, ...report.merging])) ?? (await takeIndex(source, report.index));
  if (problem) return problem;
  for (const name of [...mergeFiles, traceName]) {
    const found = await readPlainFile(path.join(privateGitDir(source), name));
    const content = name === 'MERGE_HEAD' ? joinLines(report.merging) || undefined : found;
    await (content ? writeFile(path.join(gitDir, name), content) : remove(path.join(gitDir, name)));
  }
  if (head === target) return undefined;
  const commits = await findNewCommits(git, [target], start, report);
  if (failed(commits)) return commits;
  if (module === '') await recordUnsigned(source.worktree, commits.keys());
  // tflo finds the commits that were made in a worktree by such a message in the reflog.
  const message = `${commits.size > 0 ? 'commit' : 'reset'}: in the sandbox`;
  const ref = (module === '' && start.ref) || 'HEAD';
  return git.do(['update-ref', '--no-deref', '-m', message, ref, target, head ?? '']);
}

async function checkTypes(git: Git, type: 'commit' | 'blob', ids: string[]): Promise<Result> {
  if (ids.length === 0) return undefined;
  const types = await git.with({ input: joinLines(ids) }).read(['cat-file', '--batch-check=%(objecttype)']);
  if (failed(types)) return types;
  return types.split('\n').every((each) => each === type) ? undefined : unreadable(`A ${type} is missing.`);
}

/** Only the entries are taken. The index file also has times and flags, with which it could hide an edit from tflo. */
async function takeIndex({ real: { git, module } }: Source, wanted: readonly string[]): Promise<Result> {
  const current = await git.list(['ls-files', '-z', '--stage']);
  if (failed(current)) return current;
  const pathOf = (entry: string) => entry.slice(entry.indexOf('\t') + 1);
  const onlyIn = (entries: readonly string[], others: Set<string>) =>
    entries.filter((each) => !others.has(each));
  const changed = new Set(
    [...onlyIn(current, new Set(wanted)), ...onlyIn(wanted, new Set(current))].map(pathOf),
  );
  if (changed.size === 0) return undefined;
  const added = wanted.filter((entry) => changed.has(pathOf(entry)));
  if (!added.every((entry) => /^(100644|100755|120000|160000) [0-9a-f]{40,64} [0-3]\t/.test(entry)))
    return unreadable('Its index is damaged.');
  const blobs = added.flatMap((entry) => /^1[02]\d+ (\w+)/.exec(entry)?.[1] ?? []);
  // The mode 0 removes an entry.
  const removed = current
    .filter((entry) => changed.has(pathOf(entry)))
    .map((entry) => entry.replace(/^\d+/, '0'));
  const refresh = ['update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh'];
  return (
    (await checkTypes(git, 'blob', blobs)) ??
    (await updateIndex(git, ['--index-info'], [...removed, ...added])) ??
    (module === '' ? git.do(refresh) : undefined)
  );
}

/** Lists the commits below `tips` that no real ref has, and that were not fetched from a remote. */
async function findNewCommits(
  git: Git,
  tips: string[],
  { known }: Start,
  { refs }: Report,
): Promise<Result<NewCommits>> {
  const fetched = [...refs].flatMap(([name, id]) => (name.startsWith('refs/remotes/') ? id : []));
  const input = joinLines([...tips, ...[...known, ...fetched].map((id) => `^${id}`)]);
  const listed = await git
    .with({ input })
    .read(['rev-list', '--parents', '--ignore-missing', '--stdin', '--not', '--all']);
  if (failed(listed)) return listed;
  const lines = listed.match(/.+/g) ?? [];
  return new Map(lines.map((line) => line.split(' ')).map(([id = '', ...parents]) => [id, parents]));
}

/** Saves the commits that are only in the stash, on another branch or under a tag. */
async function saveOtherCommits({ worktree, real }: Source, start: Start, report: Report): Promise<Result> {
  const known = new Set(start.known);
  const named = [...report.refs].flatMap(([name, id]) => (/^refs\/(heads|tags)\//.test(name) ? id : []));
  const tips = [...named, ...report.stashes, report.head ?? []].flat().filter((id) => !known.has(id));
  const commits =
    tips.length > 0 ? await findNewCommits(real.git, tips, start, report) : new Map<string, string[]>();
  if (failed(commits)) return commits;
  const parents = new Set([...commits.values()].flat());
  const newest = [...commits.keys()].filter((id) => !parents.has(id));
  if (newest.length > maxSavedBranches)
    return unreadable(`It has ${newest.length} other branches and stashes.`);
  for (const commit of newest) {
    const branch = `tflo-saved-${shortId(commit)}`;
    const problem = await real.git.do(['update-ref', `refs/heads/${branch}`, commit]);
    if (problem) return problem;
    const where = `the branch ${branch}${real.module === '' ? '' : ` of the submodule in ${real.gitDir}`}`;
    worktree.context.options.notify?.(
      report.stashes.includes(commit)
        ? `An agent or a hook left edits in its stash. They are saved on ${where}, and \`git stash apply ${branch}\` brings them back.`
        : `An agent or a hook left commits that are not on the ticket's branch. They are saved on ${where}.`,
    );
  }
  return undefined;
}

/** Git LFS stores each file under its SHA-256 digest, two folders deep. */
async function copyLfsObjects(source: Source, folder = 'lfs/objects', depth = 2): Promise<void> {
  for (const entry of await listPlainFolder(path.join(privateGitDir(source), folder))) {
    const { name } = entry;
    if (depth > 0) await copyLfsObjects(source, path.join(folder, name), depth - 1);
    if (depth > 0 || !entry.isFile()) continue;
    const file = path.join(privateGitDir(source), folder, name);
    const copy = path.join(source.real.commonDir, 'lfs/objects', name.slice(0, 2), name.slice(2, 4), name);
    if ((await exists(copy)) || (await fileDigest(file)) !== name) continue;
    await mkdir(path.dirname(copy), { recursive: true });
    const temporary = temporaryBeside(copy);
    await copyFile(file, temporary);
    await move(temporary, copy);
  }
}
