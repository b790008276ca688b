// What a folder lacks, as far as its files tell. It starts no process and makes no request.
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { isRepository } from '../api/project.ts';
import { thisHost } from '../integrations/process/host.ts';
import { locate } from '../integrations/process/locate.ts';
import type { Project } from '../model/project.ts';
import { exists } from '../support/files.ts';

export type Lack = 'git' | 'repository' | 'commit' | 'agent';

/** The first, in the order in which they must be mended. */
export async function lackOf({ folder, root, settings, host }: Project): Promise<Lack | undefined> {
  const has = async (program: string) => (await locate(program, folder, host.env, thisHost)) !== undefined;
  if (!(await has('git'))) return 'git';
  if (!(await isRepository(root).catch(() => true))) return 'repository';
  if (await isUnborn(path.join(root, '.git')).catch(() => false)) return 'commit';
  const { agent } = settings;
  if (agent.kind === 'manual') return undefined;
  return (await has(agent.command?.[0] ?? agent.kind)) ? undefined : 'agent';
}

/** As `git init` leaves it. Any other layout, such as a worktree's, throws: git itself judges those later. */
async function isUnborn(gitDir: string): Promise<boolean> {
  const branches = await readdir(path.join(gitDir, 'refs', 'heads'));
  if (branches.length > 0 || (await exists(path.join(gitDir, 'packed-refs')))) return false;
  return (await readFile(path.join(gitDir, 'HEAD'), 'utf8')).startsWith('ref:');
}
