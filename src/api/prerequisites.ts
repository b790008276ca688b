// Finds what a folder lacks before tflo can work in it. It starts no process and makes no request.
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { locate } from '../integrations/process/locate.ts';
import { thisMachine } from '../integrations/process/machine.ts';
import type { Project } from '../model/project.ts';
import { exists } from '../support/files.ts';
import { isRepository } from './project.ts';

export type Prerequisite = 'git' | 'repository' | 'commit' | 'agent';

/** Returns the first thing that is missing, in the order in which they must be fixed. */
export async function findMissing(project: Project): Promise<Prerequisite | undefined> {
  const { folder, root, settings, host } = project;
  const has = async (program: string) => (await locate(program, folder, host.env, thisMachine)) !== undefined;
  if (!(await has('git'))) return 'git';
  if (!(await isRepository(root).catch(() => true))) return 'repository';
  if (await hasNoCommit(path.join(root, '.git')).catch(() => false)) return 'commit';
  const { agent } = settings;
  if (agent.kind === 'manual') return undefined;
  return (await has(agent.command?.[0] ?? agent.kind)) ? undefined : 'agent';
}

/** Whether the repository has no commit yet. It throws for an unusual layout, which git judges later. */
async function hasNoCommit(gitDir: string): Promise<boolean> {
  const branches = await readdir(path.join(gitDir, 'refs', 'heads'));
  if (branches.length > 0 || (await exists(path.join(gitDir, 'packed-refs')))) return false;
  return (await readFile(path.join(gitDir, 'HEAD'), 'utf8')).startsWith('ref:');
}
