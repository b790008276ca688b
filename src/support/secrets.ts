import { channels, webhookVariable } from '../model/channels.ts';
import type { Environment } from '../model/ports/processes.ts';

const webhookVariables = channels.map(webhookVariable);

/** Variables that hold a tracker's or a forge's token, or a webhook's address. */
const tokenVariables = [
  ...webhookVariables,
  'TRELLO_API_KEY',
  'TRELLO_TOKEN',
  'GITHUB_TOKEN',
  'GH_TOKEN',
  'GH_ENTERPRISE_TOKEN',
  'GITHUB_ENTERPRISE_TOKEN',
];

/** Variables that lead to a helper that hands out git credentials, or that point git at another repository. */
const gitVariables =
  /^(GIT_ASKPASS|SSH_ASKPASS|VSCODE_GIT_.*|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX))$/;

/** Hiding anything shorter would mangle ordinary text, and no real token is so short. */
const minSecretLength = 8;

// One registry for the process: whatever writes text out asks it, so no caller can forget a token.
const secrets = new Set<string>();

/** Other programs' credentials, such as an agent's own key. They are hidden in text, but not withheld. */
const othersSecrets = new Set<string>();
const credentialName = /(API_?KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$/i;
const credentialValue = /^[^\s/~.]\S{15,}$/;

export function registerSecret(secret: string | undefined): void {
  const value = secret?.trim() ?? '';
  if (value.length >= minSecretLength) secrets.add(value);
}

export function registerSecretsOf(env: Environment): void {
  for (const name of tokenVariables) registerSecret(env[name]);
  // The long word in a webhook's path is its token, and the rest of the address can be guessed.
  for (const name of webhookVariables)
    registerSecret(/\/([\w-]{20,})(?:\/slack)?\/?(?:\?|\s*$)/.exec(env[name] ?? '')?.[1]);
  for (const [name, value = ''] of Object.entries(env)) {
    if (credentialName.test(name) && credentialValue.test(value)) othersSecrets.add(value);
  }
}

export function redact(text: string): string {
  let result = text;
  // The text may be JSON, where a quote or a backslash is escaped.
  for (const secret of [...secrets, ...othersSecrets])
    for (const form of new Set([JSON.stringify(secret).slice(1, -1), secret]))
      result = result.replaceAll(form, '[redacted]');
  return result;
}

/** The environment for anything that runs a repository's code: an agent, a check, a hook. */
export function withoutSecrets(env: Environment): Record<string, string> {
  registerSecretsOf(env);
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const upper = name.toUpperCase();
    if (value === undefined || tokenVariables.includes(upper) || gitVariables.test(upper)) continue;
    if (![...secrets].some((secret) => value.includes(secret))) kept[name] = value;
  }
  return kept;
}
