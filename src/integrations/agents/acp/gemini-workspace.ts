// Carries the user's Gemini CLI folder trust and variables over to a worktree. Gemini CLI trusts folders by path, and a
// worktree lies outside the checkout that the user has trusted.
import { homedir } from 'node:os';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { Environment } from '../../../model/ports/processes.ts';
import { isInside, readIfExists } from '../../../support/files.ts';
import { registerSecretsOf } from '../../../support/secrets.ts';
import { singleQuoted } from '../../../support/text.ts';
import { tokenVariables } from '../../providers.ts';
import { realPath } from '../permissions.ts';
import type { UserSetup } from '../program.ts';

const trustRules = z.record(z.string(), z.string()).catch({});

const readText = async (file: string) => (await readIfExists(file).catch(() => '')) ?? '';

/** As in Gemini CLI, the longest rule that covers the checkout decides. */
export async function isCheckoutTrusted({ env, checkout }: UserSetup): Promise<boolean> {
  const home = env.GEMINI_CLI_HOME || env.HOME || homedir();
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || path.join(home, '.gemini/trustedFolders.json');
  const rules = Object.entries(trustRules.parse(parse(await readText(file))));
  const covers = ([folder, level]: [string, string]) =>
    isInside(normalized(level === 'TRUST_PARENT' ? path.dirname(folder) : folder), normalized(checkout));
  const [, level] = rules.sort(([a], [b]) => b.length - a.length).find(covers) ?? [];
  return level === 'TRUST_FOLDER' || level === 'TRUST_PARENT';
}

/** Gemini CLI saves paths in lower case on the systems whose disks ignore case. */
function normalized(folder: string): string {
  return process.platform === 'linux' ? realPath(folder) : realPath(folder).toLowerCase();
}

/** Builds a `BASH_ENV` script that restores the variables which tflo hides from Gemini CLI, if any are set. */
export function buildRestoreScript(env: Environment): string | undefined {
  const lines = ['GITHUB_SHA', 'SURFACE'].flatMap((name) =>
    env[name] ? [`export ${name}=${singleQuoted(env[name])}`] : [],
  );
  if (lines.length === 0) return undefined;
  return [...lines, ...(env.BASH_ENV ? [`. ${singleQuoted(env.BASH_ENV)}`] : []), ''].join('\n');
}

/** Gemini CLI's own variables from the checkout's `.gemini/.env`, which git usually ignores. */
export async function checkoutVariables({ env, checkout }: UserSetup): Promise<Environment> {
  const variables = await readGeminiVariables(path.join(checkout, '.gemini/.env'));
  return Object.fromEntries(Object.entries(variables).filter(([name]) => env[name] === undefined));
}

export async function readGeminiVariables(file: string): Promise<Environment> {
  const assignment = /^\s*(?:export\s+)?((?:GEMINI|GOOGLE)_\w+)\s*=[ \t]*(?:"(.*?)"|'(.*?)'|([^\s#]*))/gm;
  const variables = Object.fromEntries(
    [...(await readText(file)).matchAll(assignment)].map(
      ([, name = '', double, single, bare]) => [name, double ?? single ?? bare] as const,
    ),
  );
  registerSecretsOf(variables, tokenVariables);
  return variables;
}
