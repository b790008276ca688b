// Runs `git commit` with hooks, explains a refusal, and records the files that hooks leave behind.
import { open } from 'node:fs/promises';
import path from 'node:path';
import { withDenials } from '../../../model/denials.ts';
import { failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import type { CommitResult } from '../../../model/ports/worktrees.ts';
import { ifExists } from '../../../support/files.ts';
import { oneLine } from '../../../support/text.ts';
import { commitFailure, gitErrorText } from '../failures.ts';
import { findHooks } from '../find-hooks.ts';
import { cleanOutput } from '../output.ts';
import { remove } from '../paths.ts';
import { readExtras, stampOf, writeExtras } from '../pool/extras.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { hookTimeoutMinutes, runGitWithHooks, traceName, type HookOutput } from '../run-hooks.ts';
import { readExclusions } from './exclusions.ts';
import { listNewFiles } from './status.ts';

type Refusal = Failure | Extract<CommitResult, { refusedBy: string }>;

const maxOutputLength = 16_000;

/** A git that a hook starts writes to the trace too. Its session id has a slash, so its events do not match. */
const ownChildEvent = /^\{"event":"child_(?:start|exit)","sid":"[^"/]+".*?"child_id":(\d+)/;

const commitHooks = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
const incidentalHooks = ['reference-transaction', 'post-index-change'];

/** Git exits with 1 whichever hook refuses, and a hook may print nothing. Only git's trace shows which one it was. */
export async function commitWithHooks(
  worktree: PoolWorktree,
  args: readonly string[],
  scope: Scope,
): Promise<{ ranHooks: boolean; refusal?: Refusal }> {
  if (worktree.context.options.processes.isSandboxed) {
    const find = await findHooks(worktree.context, worktree.git);
    if (failed(find)) return { ranHooks: false, refusal: find };
    const hooks = await Promise.all(
      [...commitHooks, ...incidentalHooks].map((name) => find(name, [worktree])),
    );
    if (hooks.flat().length === 0)
      return { ranHooks: false, refusal: await commitOutsideSandbox(worktree, args) };
  }
  const trace = path.join(worktree.gitDir, traceName);
  const env = { GIT_TRACE2_EVENT: trace };
  try {
    const output = await runGitWithHooks({ ...worktree, git: worktree.git.with({ env }) }, args, scope);
    if (failed(output)) return { ranHooks: false, refusal: output };
    const hooks = await readHookFailures(trace);
    const ranHooks = hooks.size > 0;
    return output.exitCode === 0
      ? { ranHooks }
      : { ranHooks, refusal: explainRefusal(worktree, output, hooks) };
  } finally {
    await remove(trace);
  }
}

async function commitOutsideSandbox({ git, root }: PoolWorktree, args: readonly string[]): Promise<Result> {
  const output = await git
    .with({ mayLeaveChildren: true, timeoutMs: hookTimeoutMinutes * 60_000 })
    .run([...args, '--no-verify']);
  if (failed(output)) return output;
  return output.exitCode === 0 ? undefined : commitFailure(args, root, output);
}

/** For each hook that ran, whether it failed. */
async function readHookFailures(trace: string): Promise<Map<string, boolean>> {
  const names = new Map<string, string>();
  const results = new Map<string, boolean>();
  const file = await ifExists(open(trace));
  for await (const line of file?.readLines() ?? []) {
    const child = ownChildEvent.exec(line)?.[1];
    if (child === undefined) continue;
    const name = /"hook_name":"([\w-]+)"/.exec(line)?.[1] ?? names.get(child);
    if (name === undefined) continue;
    names.set(child, name);
    results.set(name, results.get(name) === true || /"code":-?[1-9]/.test(line));
  }
  return results;
}

function explainRefusal({ root }: PoolWorktree, output: HookOutput, hooks: Map<string, boolean>): Refusal {
  const { denials } = output;
  const refused = (cause: string, fix: string) =>
    withDenials(failure('refused', cause, fix), { kind: 'git-hook', denials });
  if (hooks.get('pre-commit')) {
    return {
      refusedBy: 'pre-commit',
      output: cleanOutput(output.stderr, maxOutputLength),
      ...(denials && { denials }),
    };
  }
  const details = gitErrorText(output);
  const messageHook = ['commit-msg', 'prepare-commit-msg'].find((name) => hooks.get(name));
  if (messageHook) {
    const fix =
      'Set "titles.commit" in tflo.json to a pattern that the hook accepts, then run `tflo resume`.';
    return refused(`The ${messageHook} hook refused the commit message:\n${details}`, fix);
  }
  if (hooks.get('reference-transaction')) {
    const fix = 'Do what the hook asks for, then run `tflo resume`.';
    return refused(`The reference-transaction hook refused the commit:\n${details}`, fix);
  }
  return commitFailure(['commit'], root, output);
}

/** All work was staged before the hook ran, so a file that is untracked now is the hook's, and stays out of commits. */
export async function recordHookLeftovers(worktree: PoolWorktree): Promise<Result> {
  const files = await listNewFiles(worktree, await readExclusions(worktree));
  if (failed(files)) return files;
  if (files.length === 0) return undefined;
  const extras = await readExtras(worktree);
  const stamps = new Map(extras.leftByHooks);
  for (const file of files) stamps.set(file, (await stampOf(worktree.root, file)) ?? '');
  await writeExtras(worktree, { ...extras, leftByHooks: [...stamps] });
  worktree.context.options.notify?.(
    `These files appeared while a git hook ran, and are not committed unless someone edits them: ${oneLine(files.join(', '), 500)}`,
  );
  return undefined;
}
