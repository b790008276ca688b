import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { CommitOptions, CommitResult } from '../../../model/ports/worktrees.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { exists } from '../../../support/files.ts';
import { withLock } from '../../../support/lock.ts';
import { oneLine } from '../../../support/text.ts';
import type { Git } from '../git.ts';
import { treeOf } from '../history.ts';
import { readIdentity } from '../identity.ts';
import { ticketOf, type Lease } from '../pool/leases.ts';
import { readOutputs } from '../pool/outputs.ts';
import type { Site } from '../pool/site.ts';
import { withPinnedFilters } from './filters.ts';
import { lastCleanCommit, markChecked, statusWithoutNested } from './gather.ts';
import { moveHead, returnToBranch, settle } from './head.ts';
import { recordHookLeftovers } from './hook-leftovers.ts';
import { commitWithHooks } from './hooks.ts';
import { stageAll, unstageWithheld } from './stage.ts';
import type { Status } from './status.ts';
import { readWithheld, type Withheld } from './withheld.ts';

interface Draft {
  site: Site;
  lease: Lease;
  git: Git;
  scope: Scope;
  message: string;
  parent: string;
  withheld: Withheld;
  /** Set once one has, since it may have written files. */
  ranHooks?: true;
}

/** `whitespace` keeps a line that begins with `#`, whatever the person's settings. */
const commitArgs = ['commit', '--quiet', '--cleanup=whitespace', '--file=-'];
const maxWaitMs = 60 * 60_000;

export async function commit(
  site: Site,
  lease: Lease,
  message: string,
  { scope, rescue = false, keepsCommits = false }: CommitOptions,
): Promise<Result<CommitResult>> {
  const git = site.git.with({ scope });
  await settle(site, lease);
  const scoped = { ...site, git };
  const withheld = await readWithheld(site);
  const status = await statusWithoutNested(scoped, withheld, lease.commit);
  if (failed(status)) return status;
  const tip =
    (status.branch === lease.branch ? status.head : undefined) ?? (await returnToBranch(site, lease));
  if (failed(tip)) return tip;
  const clean = keepsCommits ? undefined : await lastCleanCommit(scoped, tip, lease.commit);
  if (failed(clean)) return clean;
  const notMoved = clean === undefined ? undefined : await moveHead(site, lease, clean);
  if (notMoved) return notMoved;
  const parent = clean ?? tip;
  await markChecked(site, parent);
  if (!rescue) await tellOfOutputs(site, status);
  const isUntouched = status.head === parent && status.changes.length === 0;
  const hasChanges = !isUntouched && (await stageAll(scoped, status, withheld, parent));
  if (failed(hasChanges)) return hasChanges;
  if (!hasChanges && !(await exists(path.join(site.gitDir, 'MERGE_HEAD')))) return { commit: parent };
  faultPoint('git.staged');
  const draft: Draft = { site, lease, git, scope, message, parent, withheld };
  // Hooks take turns: lint-staged and its like keep a backup in the stash, which all worktrees share.
  const turn = path.join(site.context.store, 'locks', 'hooks');
  const outcome = rescue
    ? await commitBare(draft)
    : await withLock(turn, () => commitChecked(draft), { timeoutMs: maxWaitMs, signal: scope.signal });
  const unrecorded = draft.ranHooks && (await recordHookLeftovers({ ...site, git: draft.git }));
  if (outcome) return outcome;
  if (unrecorded) return unrecorded;
  faultPoint('git.committed');
  const head = await git.read(['rev-parse', 'HEAD']);
  if (failed(head)) return head;
  await markChecked(site, head);
  const tree = draft.ranHooks ? undefined : await treeOf(site.context, head);
  return typeof tree === 'string' ? { commit: head, left: { head, tree } } : { commit: head };
}

/** tflo only learned that they are outputs, so it says so. */
async function tellOfOutputs({ context }: Site, { changes }: Status): Promise<void> {
  const isOutput = await readOutputs(context);
  const files = changes.filter(
    (change) => /A/.test(change.staged + change.unstaged) && isOutput(change.path),
  );
  if (files.length > 0)
    context.options.notify?.(
      `The build or the checks write these files, so they are not committed: ${oneLine(files.map((file) => file.path).join(', '), 500)}`,
    );
}

async function commitBare({ git, message }: Draft): Promise<Result> {
  const config = failed(await readIdentity(git)) ? ['user.name=tflo', 'user.email=tflo@localhost'] : [];
  const options = ['--no-verify', '--no-gpg-sign', '--allow-empty-message'];
  return git.with({ config, input: message }).do([...commitArgs, ...options]);
}

/** Undefined once the commit is made, or the hooks have left nothing to commit. */
async function commitChecked(draft: Draft, mayRetry = true): Promise<Result<CommitResult | undefined>> {
  const { site, lease, message, parent, withheld } = draft;
  const { ranHooks, refusal } = await commitWithHooks(
    { ...site, git: draft.git.with({ input: message }) },
    commitArgs,
    draft.scope,
  );
  if (!ranHooks) return refusal;
  draft.ranHooks = true;
  if (refusal && (failed(refusal) || !mayRetry)) return refusal;
  // A hook may have changed the filters.
  const pinned = await withPinnedFilters({ ...site, git: draft.git }, ticketOf(lease));
  if (failed(pinned)) return pinned;
  const git = (draft.git = pinned.git);
  if (!refusal) return amendAfterHooks(draft);
  // Some formatters, such as pre-commit's, repair the files and then fail, to be run once more.
  const edited = await git.list(['ls-files', '-z', '--modified']);
  if (failed(edited)) return edited;
  if (edited.every((file) => withheld(file, 'M'))) return refusal;
  const hasChanges =
    (await git.do(['add', '--update'])) ?? (await unstageWithheld({ ...site, git }, withheld, parent));
  if (failed(hasChanges)) return hasChanges;
  return hasChanges ? commitChecked(draft, false) : undefined;
}

/** A hook may have rewritten files without staging them, or staged a copied file with `git add -A`. */
async function amendAfterHooks({ site, git, parent, withheld }: Draft): Promise<Result> {
  const staged =
    (await git.do(['add', '--update'])) ?? (await unstageWithheld({ ...site, git }, withheld, parent));
  if (failed(staged)) return staged;
  const changed = await git.list(['diff-index', '-z', '--cached', '--name-only', 'HEAD', '--']);
  if (failed(changed)) return changed;
  if (changed.length === 0) return undefined;
  const options = ['--amend', '--no-edit', '--no-verify', '--allow-empty', '--cleanup=verbatim'];
  const amended = await git.with({ mayLeaveChildren: true }).do(['commit', '--quiet', ...options]);
  // The first commit must not stay behind, as the next try would take it for finished work.
  return amended && ((await git.with({ scope: undefined }).do(['update-ref', 'HEAD', parent])) ?? amended);
}
