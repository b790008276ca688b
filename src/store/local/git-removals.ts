// Asks git about a file that is missing from the checkout, to tell `git clean` from a deletion on purpose.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
// Loading the providers tells `withoutSecrets` which variables hold their tokens.
import '../../integrations/providers.ts';
import type { DataFolder } from '../../model/layout.ts';
import { readIfExists } from '../../support/files.ts';
import { withoutSecrets } from '../../support/secrets.ts';

/** The checked-out commit, read from the reflog so that no process starts. Empty if there is no reflog. */
export async function lastCommitOf({ gitDir }: DataFolder): Promise<string> {
  const log = (await readIfExists(path.join(gitDir, 'logs', 'HEAD')))?.trimEnd() ?? '';
  return /^\w+ (\w+) /.exec(log.slice(log.lastIndexOf('\n') + 1))?.[1] ?? '';
}

/**
 * `tracked` means that the index has the file, so no clean can have deleted it. `removed` means that git
 * took it away, as `git rm`, a pull or a reset does, after the commit `since` was checked out.
 */
export async function statusInGit(
  store: DataFolder,
  file: string,
  since: string,
): Promise<'tracked' | 'removed' | 'untracked'> {
  const lists = (...args: string[]) =>
    promisify(execFile)('git', ['--literal-pathspecs', '-c', 'core.fsmonitor=false', ...args, '--', file], {
      cwd: store.root,
      env: withoutSecrets(process.env),
    }).then(
      ({ stdout }) => stdout !== '',
      // Without an answer, as before the first commit, the file is kept rather than lost.
      () => false,
    );
  if (await lists('ls-files')) return 'tracked';
  const isRemoved =
    (await lists('ls-tree', 'HEAD')) || (since !== '' && (await lists('rev-list', '-1', `${since}...HEAD`)));
  return isRemoved ? 'removed' : 'untracked';
}
