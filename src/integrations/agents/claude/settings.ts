// Reads the model and the login from the user's own Claude Code settings.
import path from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../../model/ports/processes.ts';
import { readIfExists } from '../../../support/files.ts';
import { parseJson, parseJsonObject } from '../../../support/json.ts';
import { registerSecretsOf } from '../../../support/secrets.ts';
import { tokenVariables } from '../../providers.ts';
import { maybe, text } from '../event-fields.ts';
import type { UserSetup } from '../program.ts';
import { homeOf } from '../sandbox/needs.ts';

const modelAndLogin = z.object({
  model: text,
  env: maybe(z.record(z.string(), z.coerce.string())),
  apiKeyHelper: text,
  awsAuthRefresh: text,
  awsCredentialExport: text,
});

type ModelAndLogin = z.infer<typeof modelAndLogin>;

/** Where an administrator puts "managed" settings, which apply to everyone on the machine. */
const managedFolders: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export const managedSettingsFile = path.join(
  managedFolders[process.platform] ?? '/etc/claude-code',
  'managed-settings.json',
);

export const userFolderOf = (env: Environment) =>
  path.resolve(env.CLAUDE_CONFIG_DIR || path.join(homeOf(env), '.claude'));

const otherService = /^(ANTHROPIC_BASE_URL|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+))$/;
const alias = /^(default|best|haiku|sonnet|opus|opusplan|fable)(\[1m\])?$/i;

export async function readUserSettings({ env, checkout }: UserSetup, cwd: string) {
  const [user, inWorktree, inCheckout, local, managed] = await Promise.all([
    readSettings(userFolderOf(env), 'settings.json'),
    readSettings(cwd, '.claude/settings.json'),
    readSettings(checkout, '.claude/settings.json'),
    // Claude Code reads this one from the checkout even when it runs in a worktree.
    readSettings(checkout, '.claude/settings.local.json'),
    readSettings(managedSettingsFile),
  ]);
  const merged = mergeLayers([{ env }, user, inWorktree ?? inCheckout, local, managed]);
  const isUncommitted = inCheckout !== undefined && inWorktree === undefined;
  return {
    /** The model that the user has set up for Claude Code, which tflo's default models must not replace. */
    model: chosenModel(merged),
    /** The login and model settings of a `.claude/settings.json` that is in the checkout but not committed. */
    uncommitted: isUncommitted ? mergeLayers([inCheckout, local]) : undefined,
  };
}

/** The sandbox hides the checkout, so its local settings are passed on whole. Claude Code's own sandbox is turned off. */
export async function sandboxSettings(
  { checkout }: UserSetup,
  uncommitted: object | undefined,
): Promise<object> {
  const local = await readIfExists(path.join(checkout, '.claude/settings.local.json')).catch(() => '');
  return { ...parseJsonObject(local), ...uncommitted, sandbox: { enabled: false } };
}

const withPermissions = z.object({ permissions: z.looseObject({ ask: z.array(z.string()).catch([]) }) });

export function withAskRules(settings: object, rules: readonly string[]): object {
  if (rules.length === 0) return settings;
  const own = withPermissions.safeParse(settings).data?.permissions;
  return { ...settings, permissions: { ...own, ask: [...(own?.ask ?? []), ...rules] } };
}

/**
 * `/model` saves its choice as the `model` setting, so that is usually a preference for conversations. It counts
 * only where it names a model of a gateway or a cloud provider, which may not serve tflo's default models.
 */
function chosenModel({ model, env = {} }: ModelAndLogin): string | undefined {
  if (env.ANTHROPIC_MODEL) return env.ANTHROPIC_MODEL;
  const usesOtherService = Object.entries(env).some(([name, value]) => value && otherService.test(name));
  return [model, env.ANTHROPIC_DEFAULT_MODEL].find((name) => name && usesOtherService && !alias.test(name));
}

/** A later layer overrides an earlier one. */
function mergeLayers(
  layers: ((Omit<ModelAndLogin, 'env'> & { env?: Environment }) | undefined)[],
): ModelAndLogin {
  const settings = layers.flatMap((layer) => Object.entries(layer ?? {}));
  const variables = layers.flatMap((layer) => Object.entries(layer?.env ?? {}));
  const defined = (entries: [string, unknown][]) =>
    Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  return modelAndLogin.parse({ ...defined(settings), env: defined(variables) });
}

/** Claude Code ignores a settings file that it cannot read, and so does this. */
async function readSettings(...parts: string[]): Promise<ModelAndLogin | undefined> {
  const settings = parseJson(await readIfExists(path.join(...parts)).catch(() => ''), modelAndLogin);
  // Its commands inherit these variables, and may print them.
  registerSecretsOf(settings?.env ?? {}, tokenVariables);
  return settings;
}
