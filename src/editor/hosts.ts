// What the editor gives to the use cases: its tokens and machine settings, as the usual variables.
import * as vscode from 'vscode';
import { channels, webhookVariable } from '../model/channels.ts';
import type { Result } from '../model/failure.ts';
import type { Host } from '../model/host.ts';
import type { Environment } from '../model/ports/processes.ts';
import type { Project } from '../model/project.ts';
import type { Tokens } from './tokens.ts';

/** Without `workflow`, GitHub refuses a push that touches a workflow file. */
const gitHubScopes = ['repo', 'workflow'];

export class Hosts {
  constructor(
    private readonly packageRoot: string,
    private readonly tokens: Tokens,
  ) {}

  /** For reading tflo's own files. It leaves the keychain alone, which may ask for a password. */
  reader(): Host {
    const settings = vscode.workspace.getConfiguration('tflo');
    const env = overlay(process.env, {
      TRELLO_API_URL: settings.get<string>('trelloApiUrl'),
      GITHUB_API_URL: settings.get<string>('githubApiUrl'),
    });
    const { packageRoot } = this;
    return { env, packageRoot, onProgress: () => undefined, signal: new AbortController().signal };
  }

  async worker(parts: Partial<Pick<Host, 'onProgress' | 'signal'>> = {}): Promise<Host> {
    const host = this.reader();
    const env = overlay(host.env, {
      TRELLO_API_KEY: await this.tokens.get('TRELLO_API_KEY', host.env),
      TRELLO_TOKEN: await this.tokens.get('TRELLO_TOKEN', host.env),
    });
    // A cycle asks no questions, so only Set Up may bring up the sign-in.
    const signInToGitHub = async () =>
      (await this.tokens.get('GITHUB_TOKEN', host.env)) ?? editorSignIn(env, { silent: true });
    return { ...host, ...parts, env, signInToGitHub };
  }

  async withWebhooks(env: Environment, folder: string): Promise<Environment> {
    const stored = channels.map(
      async (channel) => [webhookVariable(channel), await this.tokens.webhook(channel, folder)] as const,
    );
    return overlay(env, Object.fromEntries(await Promise.all(stored)));
  }
}

function overlay(env: Environment, values: Environment): Environment {
  return { ...env, ...Object.fromEntries(Object.entries(values).filter(([, value]) => value?.trim())) };
}

/** The editor's sign-in is for github.com, and its token must go nowhere else. */
export function usesGitHubCom({ GITHUB_API_URL: url }: Environment): boolean {
  return !url || /^https:\/\/api\.github\.com\/?$/i.test(url);
}

/** Undefined also where the person declines, or the editor has no GitHub sign-in. */
export async function editorSignIn(
  env: Environment,
  options: vscode.AuthenticationGetSessionOptions,
): Promise<string | undefined> {
  if (!usesGitHubCom(env)) return undefined;
  try {
    return (await vscode.authentication.getSession('github', gitHubScopes, options))?.accessToken;
  } catch {
    return undefined;
  }
}

export async function loadProject(folder: string, host: Host): Promise<Result<Project>> {
  return (await import('../api/project.ts')).openProject(folder, host);
}
