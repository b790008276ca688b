// Codex's sandbox keeps a few folders of the workspace read-only, so a ticket could never add a skill. This makes
// them writable for a step.
import { lstat, mkdir, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { failure, type Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { isEditable, realPath } from '../permissions.ts';

/** Codex protects `.git` too, which stays read-only. */
const names = ['.agents', '.codex', '.aws'];

/** On Linux, a link of such a name makes every edit and command fail, and Codex still answers as usual. */
export async function checkProtectedLinks({ cwd, writes }: AgentTask): Promise<Result> {
  for (const name of writes && process.platform === 'linux' ? names : []) {
    if (!(await lstat(path.join(cwd, name)).catch(() => undefined))?.isSymbolicLink()) continue;
    return failure(
      'missing',
      `Codex's sandbox cannot start in this project, because ${name} is a symbolic link.`,
      `Make ${name} a folder, which may hold links, or choose another agent in tflo.json.`,
    );
  }
  return undefined;
}

/**
 * Calls `work` with the folders to make writable. Codex needs them to exist, so a missing one is created, and is
 * removed afterwards if it is still empty.
 */
export async function withProtectedFolders<T>(
  task: AgentTask,
  work: (folders: string[]) => Promise<T>,
): Promise<T> {
  const folders: string[] = [];
  const created: string[] = [];
  for (const name of task.writes ? names : []) {
    const folder = realPath(path.join(task.cwd, name));
    // A link must not make a folder outside the worktree writable.
    if (!isEditable(folder, task)) continue;
    await mkdir(folder).then(
      () => created.push(folder),
      () => undefined,
    );
    if ((await stat(folder).catch(() => undefined))?.isDirectory()) folders.push(folder);
  }
  try {
    return await work(folders);
  } finally {
    await Promise.all(created.map((folder) => rmdir(folder).catch(() => undefined)));
  }
}
