// Keeps tokens and webhook addresses in the editor's secret storage.
import type * as vscode from 'vscode';
import { providers } from '../integrations/providers.ts';
import { webhookVariable, type Channel } from '../model/channels.ts';
import type { Environment } from '../model/ports/processes.ts';
import { registerSecret } from '../support/secrets.ts';

type SecretsByName = Record<string, string | undefined>;

/**
 * One secret holds all entries. An editor in a browser saves its whole storage after each write without waiting.
 * Of several writes in a row an earlier one can therefore land last, and a reload would lose the others.
 */
const secretKey = 'tokens';

/**
 * A token is stored under the name of its variable, together with the API address that it was made for. It is
 * given out for no other address, because local and remote windows share the storage but not their machine
 * settings.
 */
export class Tokens {
  constructor(private readonly storage: vscode.SecretStorage) {}

  async get(name: string, env: Environment): Promise<string | undefined> {
    const stored = (await this.read())[name];
    const prefix = apiUrlPrefix(name, env);
    const value = stored?.startsWith(prefix) ? stored.slice(prefix.length) : undefined;
    registerSecret(value);
    return value;
  }

  /** An undefined value deletes the token. */
  async store(changes: SecretsByName, env: Environment): Promise<void> {
    const prefixed: SecretsByName = {};
    for (const [name, value] of Object.entries(changes)) {
      prefixed[name] = value === undefined ? undefined : apiUrlPrefix(name, env) + value;
    }
    // An empty write is skipped, because the keychain may ask for a password.
    if (Object.keys(prefixed).length > 0) await this.write(prefixed);
  }

  async webhook(channel: Channel, folder: string): Promise<string | undefined> {
    const address = (await this.read())[webhookKey(channel, folder)];
    registerSecret(address);
    return address;
  }

  /** An undefined address deletes the webhook. */
  async storeWebhook(channel: Channel, folder: string, address: string | undefined): Promise<void> {
    await this.write({ [webhookKey(channel, folder)]: address });
  }

  async forgetAll(): Promise<void> {
    await this.storage.delete(secretKey);
  }

  private async read(): Promise<SecretsByName> {
    const stored = await this.storage.get(secretKey);
    try {
      return { ...(JSON.parse(stored ?? '{}') as SecretsByName) };
    } catch {
      // The parser's message could quote a token, so it is dropped. With no tokens, the user is sent to Set Up.
      return {};
    }
  }

  private async write(changes: SecretsByName): Promise<void> {
    await this.storage.store(secretKey, JSON.stringify({ ...(await this.read()), ...changes }));
  }
}

/** Every window shares the storage, and one project's reports must not reach another's channel. */
function webhookKey(channel: Channel, folder: string): string {
  return `${webhookVariable(channel)} ${folder}`;
}

function apiUrlPrefix(name: string, env: Environment): string {
  const credentials = providers.flatMap((provider) => provider.credentials ?? []);
  const apiUrl = credentials.find(({ secrets }) => secrets.some(({ variable }) => variable === name))?.apiUrl;
  return `${(apiUrl && env[apiUrl.variable]) || 'default'}\n`;
}
