import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { exists, listFolder } from '../../support/files.ts';
import { digest } from '../../support/text.ts';
import { linkedGitDir } from '../../support/worktree-pointer.ts';
import { worktreeName } from './shared-files.ts';

/**
 * The folder for a repository's worktrees, leases and locks. It is named after the shared git folder, so
 * that every checkout of one repository takes the same locks. A repository that has been moved keeps the
 * one that its worktrees are in; a copy, whose original still owns them, does not.
 */
export async function findStore(home: string, commonDir: string, main: string): Promise<string> {
  const stores = path.join(home, 'repositories');
  const entries = path.join(commonDir, 'worktrees');
  for (const name of (await listFolder(entries)).filter((each) => worktreeName.test(each)).sort()) {
    const entry = path.join(entries, name);
    const link = await readFile(path.join(entry, 'gitdir'), 'utf8').catch(() => '');
    const root = path.dirname(path.resolve(entry, link.trim()));
    const ownerEntry = path.dirname(path.dirname(root)) === stores ? await linkedGitDir(root) : undefined;
    if (ownerEntry === undefined) continue;
    if (ownerEntry === entry || !(await exists(ownerEntry))) return path.dirname(root);
  }
  const label = path.basename(main).replace(/\W+/g, '-').slice(0, 20).replace(/^-|-$/g, '') || 'repository';
  return path.join(stores, `${label}-${digest(commonDir).slice(0, 10)}`);
}
