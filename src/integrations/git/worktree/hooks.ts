import { open } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Failure } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import { ifExists } from '../../../support/files.ts';
import { commandFailure, gitSaid, noIdentity } from '../failures.ts';
import { showable } from '../output.ts';
import { remove } from '../paths.ts';
import type { Site } from '../pool/site.ts';
import { runGitWithHooks } from '../run-hooks.ts';
import type { GitOutput } from '../run.ts';

type Refusal = Failure | { refusedBy: string; output: string };

const maxOutputLength = 16_000;

/** A git that a hook starts writes to the trace too, with a slash in its session id. */
const ownChild = /^\{"event":"child_(?:start|exit)","sid":"[^"/]+".*?"child_id":(\d+)/;

/** Git exits with 1 whichever hook says no, and a hook may print nothing. Only git's trace tells which it was. */
export async function commitWithHooks(
  site: Site,
  args: readonly string[],
  scope: Scope,
): Promise<{ ranHooks: boolean; refusal?: Refusal }> {
  const trace = path.join(site.gitDir, 'tflo-trace');
  const env = { GIT_TRACE2_EVENT: trace };
  try {
    const output = await runGitWithHooks({ ...site, git: site.git.with({ env }) }, args, scope);
    if (failed(output)) return { ranHooks: false, refusal: output };
    const hooks = await readHookResults(trace);
    const ranHooks = hooks.size > 0;
    return output.exitCode === 0 ? { ranHooks } : { ranHooks, refusal: explain(site, output, hooks) };
  } finally {
    await remove(trace);
  }
}

/** For each hook that ran, whether it failed. */
async function readHookResults(trace: string): Promise<Map<string, boolean>> {
  const names = new Map<string, string>();
  const results = new Map<string, boolean>();
  const file = await ifExists(open(trace));
  for await (const line of file?.readLines() ?? []) {
    const child = ownChild.exec(line)?.[1];
    if (child === undefined) continue;
    const name = /"hook_name":"([\w-]+)"/.exec(line)?.[1] ?? names.get(child);
    if (name === undefined) continue;
    names.set(child, name);
    results.set(name, results.get(name) === true || /"code":-?[1-9]/.test(line));
  }
  return results;
}

function explain({ root }: Site, output: GitOutput, hooks: Map<string, boolean>): Refusal {
  if (hooks.get('pre-commit')) {
    return { refusedBy: 'pre-commit', output: showable(output.stderr, maxOutputLength) };
  }
  const said = gitSaid(output);
  const messageHook = ['commit-msg', 'prepare-commit-msg'].find((name) => hooks.get(name));
  if (messageHook) {
    const fix =
      'Set "titles.commit" in tflo.json to a pattern that the hook accepts, then run `tflo resume`.';
    return failure('refused', `The ${messageHook} hook refused the commit message:\n${said}`, fix);
  }
  if (hooks.get('reference-transaction')) {
    const fix = 'Do what the hook asks for, then run `tflo resume`.';
    return failure('refused', `The reference-transaction hook refused the commit:\n${said}`, fix);
  }
  return commitFailure(['commit'], root, output);
}

/** For a command that makes commits, where no hook is to blame. */
export function commitFailure(args: readonly string[], root: string, output: GitOutput): Failure {
  if (/identity unknown|Please tell me who you are|empty ident name/.test(output.stderr)) return noIdentity();
  const general = commandFailure(args, root, output);
  const isSigning = /failed to write commit object|failed to sign|user\.signingkey|gpg\.format/i.test(
    output.stderr,
  );
  if (!isSigning || general.kind === 'disk') return general;
  const fix = 'Unlock your signing key (`ssh-add`, or sign something once with gpg), then run `tflo resume`.';
  return failure('refused', `Git could not sign the commit:\n${gitSaid(output)}`, fix);
}
