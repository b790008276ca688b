// Rebases or merges two commits in a temporary worktree, without moving any branch.
import { randomUUID } from 'node:crypto';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Combined, CombineRequest } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { noCommit } from '../branches.ts';
import { fixedTime } from '../compose.ts';
import type { GitContext } from '../context.ts';
import { commitFailure } from '../failures.ts';
import type { Git } from '../git.ts';
import { resolve } from '../history.ts';
import { withRepositoryLock } from '../repository-lock.ts';
import { takeLease } from './acquire.ts';
import { commitMerge, keepConflicts } from './conflicts.ts';
import { resetWithoutSetup } from './prepare.ts';
import { release } from './release.ts';

const fixedAuthorAndDate = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'tflo'],
    [`GIT_${who}_EMAIL`, 'tflo@localhost'],
    [`GIT_${who}_DATE`, `@${fixedTime} +0000`],
  ]),
) as Record<string, string>;

const timeoutMs = 20 * 60_000;

/** These are passed as settings, since an older git rejects an option that it does not know. */
const config = [
  'rebase.updateRefs=false',
  'rebase.rebaseMerges=false',
  'notes.rewrite.rebase=false',
  'branch.HEAD.mergeOptions=',
  'commit.cleanup=whitespace',
  'merge.renames=true',
  'merge.directoryRenames=conflict',
  'merge.renormalize=false',
  'merge.conflictStyle=diff3',
  // No ref points to the result. The worktree's reflog protects it, even from `git gc --prune=now`.
  'core.logAllRefUpdates=true',
];

export async function combine(context: GitContext, request: CombineRequest): Promise<Result<Combined>> {
  const names = [request.commit, request.onto, request.from ?? request.onto];
  const ids = await Promise.all(names.map((name) => resolve(context.git, name)));
  const [commit, onto, from] = ids;
  if (!commit || !onto || !from) return noCommit(names[ids.indexOf(undefined)] ?? '');
  const { scope } = request;
  const holder = `${request.holder} ${randomUUID()}`;
  const take = () => takeLease(context, { pool: 'plain', holder, commit, scope, endsWithProcess: true });
  try {
    const leased = await withRepositoryLock(context, take, scope.signal);
    if (failed(leased)) return leased;
    const problem = await resetWithoutSetup({ ...leased, request });
    return problem ?? (await run(leased.worktree.git.with({ scope }), { ...request, commit, onto, from }));
  } finally {
    // If this fails, the lease still ends with the process.
    void (await release(context, 'plain', holder));
  }
}

async function run(git: Git, request: CombineRequest & { from: string }): Promise<Result<Combined>> {
  // The default strategy's name differs between git versions, so one is named only to override the user's setting.
  const hasStrategy = (await git.find(['config', '--get', 'pull.twohead'])) !== undefined;
  const { kind, onto, from } = request;
  const hasOwnAncestor = kind === 'merge' && from !== onto;
  // A stand-in for `onto` that also descends from `from` makes git merge from there.
  const merged = hasOwnAncestor
    ? await git
        .with({ env: fixedAuthorAndDate })
        .read(['commit-tree', '--no-gpg-sign', '-m', 'The base', '-p', onto, '-p', from, `${onto}^{tree}`])
    : onto;
  if (failed(merged)) return merged;
  const args = [
    kind,
    ...(hasStrategy ? ['--strategy=recursive'] : []),
    ...(hasOwnAncestor ? ['--no-commit'] : []),
    ...argsOf({ ...request, onto: merged }),
  ];
  const output = await git
    .with({
      config: [...config, ...(request.isTrial ? ['commit.gpgSign=false'] : [])],
      env: request.isTrial ? fixedAuthorAndDate : {},
      mayLeaveChildren: true,
      timeoutMs,
    })
    .run(args);
  faultPoint('git.combined');
  if (failed(output)) return output;
  if (output.exitCode === 0) {
    const commit = await (hasOwnAncestor ? commitMerge(git, request) : git.read(['rev-parse', 'HEAD']));
    return failed(commit) ? commit : { commit };
  }
  const unmerged = await git.list(['ls-files', '-z', '--unmerged']);
  if (failed(unmerged)) return unmerged;
  const conflicts = [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
  if (conflicts.length > 0) {
    const kept = request.keepsConflicts ? await keepConflicts(git, request, unmerged) : undefined;
    return failed(kept) ? kept : { conflicts, ...(kept && { kept }) };
  }
  if (!output.stderr.includes('unrelated histories')) return commitFailure(args, git.options.cwd, output);
  const cause = `The commits ${request.commit} and ${request.onto} have no history in common here.`;
  return failure('settings', cause, 'If the clone is shallow, run `git fetch --unshallow`.');
}

function argsOf({ kind, onto, from, message }: CombineRequest & { from: string }): string[] {
  const flags = ['--quiet', '--no-verify', '--no-autostash', '--no-stat'];
  if (kind === 'rebase') {
    return [...flags, '--merge', '--no-autosquash', '--no-fork-point', '--empty=drop', '--onto', onto, from];
  }
  const text = message?.trim() ? message : `Merge ${onto}`;
  return [...flags, '--no-ff', '--no-edit', '--no-log', '--no-verify-signatures', `--message=${text}`, onto];
}
