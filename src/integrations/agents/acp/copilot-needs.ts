// What Copilot CLI needs in the sandbox.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import { listFolder } from '../../../support/files.ts';
import { tfloHome } from '../../../support/paths.ts';
import { digest } from '../../../support/text.ts';
import {
  copyOf,
  homeOf,
  keychainAdvice,
  namedIn,
  ownVariables,
  readSettings,
  settingsFolder,
  sharedSkills,
  stringsAt,
  type FindNeeds,
} from '../sandbox/needs.ts';

const settingsFiles = ['settings.json', 'mcp-config.json', 'lsp-config.json', 'permissions-config.json'];
const settingsFolders = ['instructions', 'skills', 'agents', 'hooks', 'installed-plugins'];

const folderOf = (env: Environment) => path.resolve(env.COPILOT_HOME || path.join(homeOf(env), '.copilot'));

const withServers = z.object({ mcpServers: z.record(z.string(), z.unknown()) }).catch({ mcpServers: {} });

/** The user's own MCP servers, and any other that has a saved approval. Copilot CLI asks before it calls the rest. */
export async function mcpServerNames(env: Environment): Promise<string[]> {
  const [servers, approvals] = await Promise.all(
    ['mcp-config.json', 'permissions-config.json'].map((name) =>
      readSettings(path.join(folderOf(env), name)),
    ),
  );
  return [
    ...new Set([
      ...Object.keys(withServers.parse(servers).mcpServers),
      ...stringsAt(/^serverName$/, approvals),
    ]),
  ];
}

export const copilotNeeds: FindNeeds = async ({ env, checkout }, { isLoginCheck }) => {
  const folder = folderOf(env);
  // This file holds the login, whose token is not refreshed, but also the trusted folders and the plugins.
  const stateFile = path.join(folder, 'config.json');
  const [state, ...settings] = await Promise.all(
    [stateFile, ...settingsFiles.map((name) => path.join(folder, name))].map(readSettings),
  );
  // The program unpacks itself when it first starts. Only the login check, which runs no ticket's code, may keep that.
  const unpacked = path.join(tfloHome(env), 'sandbox/copilot', digest(checkout).slice(0, 16));
  await mkdir(unpacked, { recursive: true });
  const cache = path.join(folder, 'unpacked');
  const enterprises = [...stringsAt(/^host$/, state), ...stringsAt(/^(COPILOT_)?GH_HOST$/, env)].flatMap(
    (host) => /[\w-]+\.ghe\.com/.exec(host) ?? [],
  );
  const hosts = [
    'api.github.com',
    ...['api', 'api.individual', 'api.business', 'api.enterprise'].map((name) => `${name}.githubcopilot.com`),
    ...enterprises.flatMap((host) => [`api.${host}`, `copilot-api.${host}`]),
  ];
  return [
    {
      mounts: [
        ...(await settingsFolder(folder, [...settingsFiles, ...settingsFolders])),
        ...(await copyOf(stateFile)),
        ...(isLoginCheck
          ? [{ kind: 'write', path: cache, source: unpacked } as const]
          : await versionsIn(unpacked, cache)),
      ],
      records: {
        folder: path.join(folder, 'session-state'),
        isRecord: (file, id) =>
          /^([^/]+)\/(?:events\.jsonl|workspace\.yaml|checkpoints\/[^/]+\.md)$/.exec(file)?.[1] === id,
      },
      hosts: env.COPILOT_OFFLINE === 'true' ? [] : hosts,
      variables: { COPILOT_PKG_CACHE_HOME: cache, COPILOT_AUTO_UPDATE: 'false' },
      telemetry: /^collector\.github\.com$|\.exp-tas\.com$/,
      advice: [keychainAdvice('or comes from `gh`, set COPILOT_GITHUB_TOKEN')],
    },
    ownVariables(/^COPILOT_/, env),
    namedIn(settings, env),
    await sharedSkills(env),
  ];
};

/** Shows each unpacked version read-only. A newer one unpacks itself beside them, and is discarded. */
async function versionsIn(unpacked: string, cache: string): Promise<Mount[]> {
  const platform = path.join('pkg', `${process.platform}-${process.arch}`);
  return (await listFolder(path.join(unpacked, platform))).map((version) => ({
    kind: 'read',
    path: path.join(cache, platform, version),
    source: path.join(unpacked, platform, version),
  }));
}
