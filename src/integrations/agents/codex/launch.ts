// Builds Codex's command line for a step, and prepares the folders that its sandbox would keep read-only.
import { lstat, mkdir, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { failure, type Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { isEditable, realPath } from '../permissions.ts';
import { guardSettings } from './guard.ts';

export interface Launch {
  model?: string;
  /** A file with the strict form of the answer's schema, if there is such a form. */
  schemaFile?: string;
  /** A file that the hook in guard.ts writes to when Codex calls it. */
  guardRanPath: string;
  /** Folders to make writable, which Codex's sandbox would otherwise keep read-only. */
  writable: readonly string[];
  settings: Record<string, unknown>;
  hasOwnSandbox: boolean;
}

/** Codex's sandbox can read everywhere, so `readable` needs no option. `--add-dir` would allow edits too. */
export function codexArguments(task: AgentTask, launch: Launch): string[] {
  const { model, schemaFile, guardRanPath, writable, settings, hasOwnSandbox } = launch;
  const { writes, scratch, web, env, conversation } = task;
  const ownMode = writes ? 'workspace-write' : 'read-only';
  const variables = Object.entries(env).filter(([, value]) => value !== undefined);
  return [
    ...['exec', '--json', '--skip-git-repo-check', '--color', 'never'],
    ...(conversation ? [] : ['--ephemeral']),
    ...['--sandbox', hasOwnSandbox ? ownMode : 'danger-full-access'],
    ...(writes && scratch !== undefined ? ['--add-dir', scratch] : []),
    ...writable.flatMap((folder) => ['--add-dir', folder]),
    ...(model === undefined ? [] : ['--model', model]),
    ...(schemaFile === undefined ? [] : ['--output-schema', schemaFile]),
    ...settingArguments({
      // Nobody is there to approve, and the user's automatic reviewer could let a command out of the sandbox.
      approval_policy: 'never',
      // A login shell may reset PATH, and the project's checks would then run with other tools than the gate's.
      allow_login_shell: false,
      web_search: web ? 'live' : 'disabled',
      // Without the network, a check cannot even listen on loopback.
      ...(writes && { 'sandbox_workspace_write.network_access': true }),
      // The user's settings may hide the environment from commands, so these variables are set explicitly.
      ...(variables.length > 0 && { 'shell_environment_policy.set': Object.fromEntries(variables) }),
      ...guardSettings(task, guardRanPath),
      ...settings,
    }),
    ...(conversation?.id === undefined ? [] : ['--cd', task.cwd, 'resume', conversation.id]),
    '-',
  ];
}

/** These settings override the user's own for one run. */
export function settingArguments(settings: Record<string, unknown>): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ['--config', `${key}=${toToml(value)}`]);
}

function toToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, each]) => `${toToml(key)}=${toToml(each)}`);
  return `{${pairs.join(',')}}`;
}

/** Codex's sandbox keeps these read-only, so a ticket could never add a skill. `.git` is protected too, and stays so. */
const protectedFolders = ['.agents', '.codex', '.aws'];

/** On Linux, a link of such a name makes every edit and command fail, and Codex still answers as usual. */
export async function checkProtectedLinks({ cwd, writes }: AgentTask): Promise<Result> {
  for (const name of writes && process.platform === 'linux' ? protectedFolders : []) {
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
  for (const name of task.writes ? protectedFolders : []) {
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
