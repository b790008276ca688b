// What one kind of agent needs in the sandbox, and helpers that find it in the user's variables and settings files.
//
// Only the user's own settings can pass a variable on. A checkout's settings, which can come with a clone, may name hosts
// and programs. A worktree's settings open nothing, because an agent can write them.
import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import type { AgentTask } from '../../../model/ports/agent.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Access, Mount } from '../../../model/sandbox.ts';
import { exists, listFolder, readBytes, readIfExists } from '../../../support/files.ts';
import { hostOfUrl } from '../../../support/hosts.ts';
import { readShellLine } from '../../../support/shell.ts';
import type { UserSetup } from '../program.ts';
import { loginCopyOf, type LoginCopy } from './login-copy.ts';
import type { Records } from './records.ts';

export interface Needs extends Access {
  /** Variables to set for the program. */
  variables?: Environment;
  /** Matches the hosts of its telemetry and its update checks. Their denials are not reported. */
  telemetry?: RegExp;
  /** The hosts of its MCP servers. They are not opened, and their denial does not keep it from its model. */
  serverHosts?: readonly string[];
  login?: LoginCopy;
  records?: Records;
  /** Sentences that say what the user may have to open for the login to work. */
  advice?: readonly string[];
}

/** Where the agent runs, and on which model if tflo.json names one. */
export type Place = Pick<AgentTask, 'cwd' | 'worktree'> & { model?: string; isLoginCheck?: boolean };

export type FindNeeds = (user: UserSetup, place: Place) => Promise<Needs[]>;

/** The project's folder in the user's checkout, and the top of that checkout. */
export const checkoutFolders = ({ checkout }: UserSetup, { cwd, worktree }: Place) => [
  checkout,
  path.resolve(checkout, path.relative(cwd, worktree)),
];

export const homeOf = (env: Environment) => env.HOME || homedir();

export const readOnly = (file: string): Mount => ({ kind: 'read', path: file });

/** Instructions and scripts that the user keeps beside the settings, whatever their names. */
const looseFile = /\.(md|toml|sh|py|[cm]?[jt]s)$/;

/**
 * Replaces an agent's folder with an empty one that is discarded, and shows the user's settings in it read-only. The
 * agent neither sees the user's conversations nor leaves anything there for a later run.
 */
export async function settingsFolder(folder: string, names: readonly string[]): Promise<Mount[]> {
  const shown = (await listFolder(folder)).filter((name) => names.includes(name) || looseFile.test(name));
  const mounts = await Promise.all(shown.map((name) => withLinkedEntries(path.join(folder, name))));
  return [{ kind: 'temporary', path: folder }, ...mounts.flat()];
}

/** Shows a file or a folder. People often link a skill or a hook into such a folder from elsewhere. */
export async function withLinkedEntries(folder: string): Promise<Mount[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => path.join(folder, name));
  return [folder, ...links].map(readOnly);
}

/** Shows a copy of a file that the program must be able to rewrite. Its changes are discarded. */
export async function copyOf(file: string): Promise<Mount[]> {
  const content = await readBytes(file);
  return content ? [{ kind: 'file', path: file, content }] : [];
}

/**
 * Shows the folder with the copy of a login file at `folder`. Claude Code and Codex replace that file by renaming, which
 * a mounted file would not allow. They also take a lock beside it, so only one ticket refreshes the token.
 */
export async function sharedLogin(file: string, folder: string, env: Environment): Promise<Needs> {
  const login = loginCopyOf(file, env);
  // The copy of a login that has ended is still to be removed.
  if (!(await exists(file))) return (await exists(login.copy)) ? { login } : {};
  return { login, mounts: [{ kind: 'write', path: folder, source: path.dirname(login.copy) }] };
}

/** Returns undefined for a file that is missing or broken, which the agent itself then reports. */
export async function readSettings(file: string): Promise<unknown> {
  try {
    const text = (await readIfExists(file)) ?? '';
    return file.endsWith('.toml') ? parseToml(text) : parseJsonc(text);
  } catch {
    return undefined;
  }
}

/** Finds the strings, at any depth, whose key matches. The items of a list have the list's key. */
export function stringsAt(keys: RegExp, value: unknown, key = ''): string[] {
  if (typeof value === 'string') return keys.test(key) ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, each]) =>
    stringsAt(keys, each, Array.isArray(value) ? key : name),
  );
}

export const hostsAt = (keys: RegExp, settings: unknown) => stringsAt(keys, settings).flatMap(hostOfUrl);

/** The absolute paths among the words of command lines. */
export function filesIn(lines: readonly string[], env: Environment): string[] {
  return lines
    .flatMap((line) => [line, ...readShellLine(line).commands.flat()])
    .map((word) => word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => homeOf(env)))
    .filter((word) => path.isAbsolute(word));
}

export function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The keys for a model's address. The settings may also hold a project's own variables, such as `API_BASE_URL`. */
const gatewayKey = /^(ANTHROPIC_(\w+_)?BASE_URL|(openai_|chatgpt_)?base_url|baseURL)$/;

/** The gateways that settings name, and the programs of their hooks, MCP servers and key helpers. */
export function namedIn(settings: unknown, env: Environment): Needs {
  const commands = stringsAt(/^(command|args|bash|notify|instructions|apiKeyHelper)$|_file$/, settings);
  return {
    hosts: hostsAt(gatewayKey, settings),
    programs: filesIn(commands, env),
    serverHosts: hostsAt(/^(url|httpUrl)$/, settings),
  };
}

/** Passes the variables on whose names match, with the files and the gateways that they name. */
export function ownVariables(names: RegExp, env: Environment): Needs {
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
  const files = stringsAt(names, own).filter((value) => path.isAbsolute(value) && isFile(value));
  return { env: Object.keys(own), mounts: files.map(readOnly), hosts: hostsAt(/_URL(_OVERRIDE)?$/, own) };
}

/** Skills that several agents read. */
export async function sharedSkills(env: Environment): Promise<Needs> {
  const folders = ['.agents/skills', '.claude/skills'].map((name) => path.join(homeOf(env), name));
  return { mounts: (await Promise.all(folders.map(withLinkedEntries))).flat() };
}

export const keychainAdvice = (instead: string) =>
  `The sandbox hides the system's keychain. If the login is kept there, ${instead}.`;
