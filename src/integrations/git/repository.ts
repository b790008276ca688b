// Implements the `Repository` port. Each method is in the file for its subject.
import { failed } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { advanceBranch, branchHead, checkNotInUse, currentBranch, deleteBranch } from './branches.ts';
import { compose } from './compose.ts';
import { findTexts, findWords, listFiles, readFiles, streamFiles } from './contents.ts';
import type { GitContext } from './context.ts';
import { changedFiles, changedLines, conflictMarkers, diff, diffId } from './diff.ts';
import { catchDiskErrors } from './failures.ts';
import { branchesContaining, droppedCommits, history, mergeBase, resolve } from './history.ts';
import { readIdentity } from './identity.ts';
import { readablePatch } from './patch.ts';
import { gitPath, literal } from './paths.ts';
import { checkPush } from './pre-push.ts';
import { learnAllSecrets } from './learn-secrets.ts';
import { push } from './push.ts';
import { withRepositoryLock } from './repository-lock.ts';
import { deleteRemoteBranch, fetchBranch, freshBase, pushedHead } from './remote-branches.ts';

export function createRepository(context: GitContext): Repository {
  const { git, root, prefix, remote } = context;
  return {
    root,
    prefix,
    remote,
    currentBranch: () => currentBranch(git),
    identity: () => readIdentity(git),
    freshBase: (branch) => catchDiskErrors(freshBase(context, branch)),
    fetchBranch: (branch) => catchDiskErrors(fetchBranch(context, branch)),
    deleteRemoteBranch: (branch, commit) => catchDiskErrors(deleteRemoteBranch(context, branch, commit)),
    branchHead: (branch) => branchHead(git, branch),
    deleteBranch: (branch, commit) => catchDiskErrors(deleteBranch(context, branch, commit)),
    checkBranchIsFree: (branch) =>
      catchDiskErrors(withRepositoryLock(context, () => checkNotInUse(context, branch))),
    advanceBranch: (branch, commit, replaced) =>
      catchDiskErrors(advanceBranch(context, branch, commit, replaced)),
    changedFiles: (base, commit) => changedFiles(git, base, commit),
    conflictMarkers: (base, commit) => conflictMarkers(git, base, commit),
    changedLines: (base, commit) => changedLines(git, base, commit),
    diffId: (base, commit) => catchDiskErrors(diffId(context, base, commit)),
    patch: (base, commit, maxLength) => readablePatch(git, base, commit, maxLength),
    fullPatch: (base, commit) => diff(git, base, commit, ['--patch']),
    async readFile(commit, path) {
      const texts = await readFiles(git, [{ commit, path }]);
      return failed(texts) ? texts : texts[0];
    },
    readFiles: (files) => readFiles(git, files),
    learnSecrets: () => catchDiskErrors(learnAllSecrets(context)),
    streamFiles: (files, onBytes) => catchDiskErrors(streamFiles(context, files, onBytes)),
    listFiles: (commit) => listFiles(context, commit),
    findTexts: (commit, texts) => findTexts(git, commit, texts),
    findWords: (commit, words, except) => findWords(git, commit, words, except),
    resolve: (ref) => resolve(git, ref),
    mergeBase: (a, b) => mergeBase(git, a, b),
    branchesContaining: (commits, names) => branchesContaining(context, commits, names),
    droppedCommits: (query) => droppedCommits(context, query),
    history: (commit, known) => history(git, commit, known),
    compose: (parent, edits) => catchDiskErrors(compose(context, parent, edits)),
    pushedHead: (branch) => pushedHead(context, branch),
    async tracks(path) {
      const file = await gitPath(root, path);
      return file !== undefined && Boolean(await git.find(['ls-files', '-z', '--', literal(file)]));
    },
    async ignores(path) {
      const file = await gitPath(root, path);
      return (
        file !== undefined && (await git.find(['check-ignore', '--quiet', '--', `./${file}`])) !== undefined
      );
    },
    checkPush: (commit, branch, scope, options) =>
      catchDiskErrors(checkPush(context, { commit, branch, scope, ...options })),
    push: (commit, branch, scope, options) => catchDiskErrors(push(context, commit, branch, scope, options)),
    refs: async () => (await import('./refs.ts')).openRefs(context),
  };
}
