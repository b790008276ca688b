// Builds the `Host` that the editor passes to use cases. Stored tokens and machine settings become the
// environment variables that the CLI would read.
import * as vscode from 'vscode';
import { providers } from '../integrations/providers.ts';
import { channels, webhookVariable } from '../model/channels.ts';
import type { Result } from '../model/failure.ts';
import type { Host } from '../model/host.ts';
import type { Environment } from '../model/ports/processes.ts';
import type { Project } from '../model/project.ts';
import type { Credentials } from '../model/provider.ts';
import { confirm } from './messages.ts';
import type { Tokens } from './tokens.ts';

export class Hosts {
  constructor(
    private readonly packageRoot: string,
    private readonly tokens: Tokens,
  ) {}

  /** A host for reading tflo's own files. It has no tokens, because the keychain may ask for a password. */
  withoutTokens(): Host {
    const settings = vscode.workspace.getConfiguration('tflo');
    const apiUrls = providers
      .flatMap(({ credentials }) => credentials?.apiUrl ?? [])
      .map(({ variable, editorSetting }) => [variable, settings.get<string>(editorSetting)] as const);
    const env = withVariables(process.env, apiUrls);
    const { packageRoot } = this;
    return { env, packageRoot, onProgress: () => undefined, signal: new AbortController().signal };
  }

  /** A host with the stored tokens, for commands that reach the tracker or the forge. */
  async withTokens(overrides: Partial<Pick<Host, 'onProgress' | 'signal'>> = {}): Promise<Host> {
    const host = this.withoutTokens();
    // A provider that searches for its token asks the editor last, through `findEditorToken`.
    const stored = providers
      .flatMap(({ credentials }) => (credentials && !credentials.findToken ? credentials.secrets : []))
      .map(async ({ variable }) => [variable, await this.tokens.get(variable, host.env)] as const);
    const env = withVariables(host.env, await Promise.all(stored));
    const findEditorToken = async (kind: string) => {
      const credentials = providers.find((provider) => provider.kind === kind)?.credentials;
      const [secret] = credentials?.secrets ?? [];
      const token = secret && (await this.tokens.get(secret.variable, host.env));
      // A run must not wait for a dialog, so only Set Up may show the sign-in.
      return token ?? editorSignIn(credentials?.editorAccount, env, { silent: true });
    };
    return {
      ...host,
      ...overrides,
      env,
      findEditorToken,
      confirm: (question, details) => confirm(question, details, 'Accept'),
    };
  }

  /** Opens the project with its current settings and the stored tokens. */
  async openProject(folder: string, overrides?: Pick<Host, 'signal'>): Promise<Result<Project>> {
    return loadProject(folder, await this.withTokens(overrides));
  }

  async withWebhooks(env: Environment, folder: string): Promise<Environment> {
    const stored = channels.map(
      async (channel) => [webhookVariable(channel), await this.tokens.webhook(channel, folder)] as const,
    );
    return withVariables(env, await Promise.all(stored));
  }
}

function withVariables(env: Environment, values: (readonly [string, string | undefined])[]): Environment {
  return { ...env, ...Object.fromEntries(values.filter(([, value]) => value?.trim())) };
}

/** Returns the account's token, or undefined if the user declines or the editor has no such sign-in. */
export async function editorSignIn(
  account: Credentials['editorAccount'],
  env: Environment,
  options: vscode.AuthenticationGetSessionOptions,
): Promise<string | undefined> {
  if (!account?.isUsable(env)) return undefined;
  try {
    return (await vscode.authentication.getSession(account.id, account.scopes, options))?.accessToken;
  } catch {
    return undefined;
  }
}

export async function loadProject(folder: string, host: Host): Promise<Result<Project>> {
  return (await import('../api/project.ts')).openProject(folder, host);
}
