// What OpenCode needs in the sandbox. It can use many providers, and gets the keys only of those that it is set to use.
import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { Environment } from '../../../model/ports/processes.ts';
import { listFolder } from '../../../support/files.ts';
import { hostOfUrl } from '../../../support/hosts.ts';
import { maybe, text } from '../event-fields.ts';
import { bedrock, vertex } from '../sandbox/clouds.ts';
import { loginCopyOf } from '../sandbox/login-copy.ts';
import {
  copyOf,
  filesIn,
  homeOf,
  isFile,
  namedIn,
  ownVariables,
  readOnly,
  readSettings,
  settingsFolder,
  sharedSkills,
  stringsAt,
  type FindNeeds,
  type Needs,
} from '../sandbox/needs.ts';
import { lendSession } from './opencode-lending.ts';

/** The common providers, with the hosts that refresh their logins. Others are looked up in OpenCode's own catalogue. */
const providers: Record<string, Needs> = {
  anthropic: { hosts: ['api.anthropic.com'], env: ['ANTHROPIC_API_KEY'] },
  openai: { hosts: ['api.openai.com', 'chatgpt.com', 'auth.openai.com'], env: ['OPENAI_API_KEY'] },
  google: {
    hosts: ['generativelanguage.googleapis.com'],
    env: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY', 'GEMINI_API_KEY'],
  },
  'github-copilot': { hosts: ['api.githubcopilot.com', 'api.github.com'] },
  openrouter: { hosts: ['openrouter.ai'], env: ['OPENROUTER_API_KEY'] },
  xai: { hosts: ['api.x.ai', 'auth.x.ai'], env: ['XAI_API_KEY'] },
  groq: { hosts: ['api.groq.com'], env: ['GROQ_API_KEY'] },
  mistral: { hosts: ['api.mistral.ai'], env: ['MISTRAL_API_KEY'] },
};

const record = z.record(z.string(), z.unknown()).catch({});
const catalogueEntry = z
  .object({ api: text, env: maybe(z.array(z.string())) })
  .catch({ api: undefined, env: [] });
const configFilesIn = (folder: string) =>
  ['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => path.join(folder, name));

export const openCodeNeeds: FindNeeds = async ({ env, checkout }, { model }) => {
  const home = homeOf(env);
  const folderOf = (variable: string, usual: string) =>
    path.join(env[variable] || path.join(home, usual), 'opencode');
  const [data, state] = [
    folderOf('XDG_DATA_HOME', '.local/share'),
    folderOf('XDG_STATE_HOME', '.local/state'),
  ];
  const configFolders = [
    folderOf('XDG_CONFIG_HOME', '.config'),
    path.join(home, '.opencode'),
    ...stringsAt(/^OPENCODE_CONFIG_DIR$/, env).filter((folder) => path.isAbsolute(folder)),
  ];
  const ownFiles = [
    ...[...configFolders, '/etc/opencode'].flatMap(configFilesIn),
    ...stringsAt(/^OPENCODE_CONFIG$/, env),
  ];
  const own: unknown[] = [
    ...(await Promise.all(ownFiles.map(readSettings))),
    parse(env.OPENCODE_CONFIG_CONTENT ?? ''),
  ];
  const projectFiles = [checkout, path.join(checkout, '.opencode')].flatMap((each) =>
    configFilesIn(each).slice(1),
  );
  const settings = [...own, ...(await Promise.all(projectFiles.map(readSettings)))];
  const login = loginCopyOf(path.join(data, 'auth.json'), env);
  const loggedIn = Object.keys(record.parse(await readSettings(login.original)));

  const models = [...(model === undefined ? [] : [model]), ...stringsAt(/^(small_)?model$/, settings)];
  const database = path.join(data, 'conversation/opencode.db');
  const recentFile = path.join(state, 'model.json');
  // If nothing names a model, OpenCode takes the last one used, or that of any provider for which it finds a key.
  const chosen =
    models.length > 0
      ? models.map((name) => name.replace(/\/.*/, ''))
      : [
          ...stringsAt(/^providerID$/, await readSettings(recentFile)),
          ...Object.keys(providers).filter(hasKey),
        ];
  const inUse = [...new Set([...chosen, ...(models.length > 0 ? [] : loggedIn)])];
  const catalogue = inUse.every((name) => name in providers)
    ? {}
    : record.parse(await readSettings(path.join(folderOf('XDG_CACHE_HOME', '.cache'), 'models.json')));
  const ownProviders = own.map((each) => record.parse(each).provider);
  const references = (kind: string, value: unknown) =>
    stringsAt(/./, value).flatMap((each) => each.match(new RegExp(`(?<=\\{${kind}:)[^}]+`, 'g')) ?? []);
  const gateways = stringsAt(/^(baseURL|api)$/, settings).map((address) =>
    address.replace(/\{env:(\w+)\}/g, (_, name: string) => env[name] ?? ''),
  );
  return [
    {
      mounts: [
        ...(
          await Promise.all(configFolders.map(async (each) => settingsFolder(each, await listFolder(each))))
        ).flat(),
        ...[data, state, path.dirname(database)].map(
          (folder) => ({ kind: 'temporary', path: folder }) as const,
        ),
        ...(await copyOf(recentFile)),
        // OpenCode writes this file in place. An entry in it can also name an address to load settings from.
        { kind: 'write', path: login.original, source: login.copy },
        ...filesIn(references('file', own), env).filter(isFile).map(readOnly),
        readOnly(path.join(home, '.claude/CLAUDE.md')),
      ],
      login: isFile(login.original) || isFile(login.copy) ? login : undefined,
      hosts: [
        'opencode.ai',
        'models.opencode.ai',
        'models.dev',
        ...[...gateways, ...loggedIn].flatMap(hostOfUrl),
      ],
      env: [...references('env', ownProviders), ...stringsAt(/^env$/, ownProviders)],
      records: {
        folder: path.dirname(database),
        isRecord: (file) => /^opencode\.db(-wal)?$/.test(file),
        lend: lendSession,
      },
      variables: { OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DB: database },
    },
    ownVariables(/^OPENCODE_/, env),
    namedIn(settings, env),
    await sharedSkills(env),
    ...inUse.map((name) => providerNeeds(name, catalogue[name], settings, env)),
  ];

  function hasKey(name: string): boolean {
    return providers[name]?.env?.some((variable) => env[variable]) === true;
  }
};

function providerNeeds(name: string, entry: unknown, settings: unknown, env: Environment): Needs {
  if (name === 'amazon-bedrock') return bedrock(env, stringsAt(/^region$/, settings)[0]);
  if (name.startsWith('google-vertex')) return vertex(stringsAt(/(^|_)location$/i, [env, settings]));
  const { api, env: keys = [] } = catalogueEntry.parse(entry);
  return providers[name] ?? { hosts: hostOfUrl(api), env: keys.filter((key) => key.endsWith('_API_KEY')) };
}
