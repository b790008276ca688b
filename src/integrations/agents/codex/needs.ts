// What Codex needs in the sandbox.
import path from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../../model/ports/processes.ts';
import { exists, listFolder } from '../../../support/files.ts';
import { realPath } from '../permissions.ts';
import type { UserSetup } from '../program.ts';
import { bedrock } from '../sandbox/clouds.ts';
import {
  checkoutFolders,
  homeOf,
  keychainAdvice,
  namedIn,
  ownVariables,
  readSettings,
  settingsFolder,
  sharedLogin,
  sharedSkills,
  stringsAt,
  type FindNeeds,
  type Needs,
  type Place,
} from '../sandbox/needs.ts';

const settingsNames = [
  ...['.env', 'hooks.json', 'hooks', 'rules', 'skills', 'prompts', 'agents', 'plugins'],
  // Its installer puts the program here.
  'packages',
];

const withProviders = z
  .object({
    model_providers: z.record(z.string(), z.looseObject({ env_http_headers: z.unknown().optional() })),
  })
  .catch({ model_providers: {} });

const folderOf = (env: Environment) => path.resolve(env.CODEX_HOME || path.join(homeOf(env), '.codex'));

const hasPlugins = (env: Environment) => exists(path.join(folderOf(env), 'plugins'));

const withProjects = z
  .object({ projects: z.record(z.string(), z.object({ trust_level: z.string() })) })
  .catch({ projects: {} });

/** Trusts the worktree like the checkout, which Codex cannot see, and turns off what it would do in the background. */
export async function sandboxSettings(user: UserSetup, place: Place): Promise<Record<string, unknown>> {
  const { env } = user;
  const { projects } = withProjects.parse(await readSettings(path.join(folderOf(env), 'config.toml')));
  const project = checkoutFolders(user, place)
    .map((folder) => projects[folder])
    .find(Boolean);
  return {
    ...(project && { projects: { [place.worktree]: project } }),
    'analytics.enabled': false,
    check_for_update_on_startup: false,
    ...(!(await hasPlugins(env)) && { 'features.plugins': false }),
  };
}

const withPermissions = z.object({
  sandbox_mode: z.string().catch('workspace-write'),
  approval_policy: z.string().catch('on-request'),
});

/** Codex would resume with the permissions of the last turn, in which tflo's sandbox stood in for its own. */
export async function ownPermissionArguments(env: Environment): Promise<string[]> {
  const own = withPermissions.parse((await readSettings(path.join(folderOf(env), 'config.toml'))) ?? {});
  return [
    '--sandbox',
    own.sandbox_mode,
    '--config',
    `approval_policy=${JSON.stringify(own.approval_policy)}`,
  ];
}

export const codexNeeds: FindNeeds = async ({ env }) => {
  const folder = folderOf(env);
  const names = (await listFolder(folder)).filter((name) => /config\.toml$|^hooks\.json$/.test(name));
  const files = [...names.map((name) => path.join(folder, name)), ...systemFiles];
  const settings = await Promise.all(files.map(readSettings));
  const providers = settings.flatMap((each) => Object.values(withProviders.parse(each).model_providers));
  const usesKeychain = stringsAt(/^cli_auth_credentials_store$/, settings).some((store) => store !== 'file');
  return [
    {
      mounts: [
        ...(await settingsFolder(folder, settingsNames)),
        { kind: 'link', path: path.join(realPath(folder), 'auth.json'), target: 'login/auth.json' },
      ],
      records: {
        folder: path.join(folder, 'sessions'),
        isRecord: (file, id) => /^[\d/]+\/rollout-[^/]+$/.test(file) && file.endsWith(`-${id}.jsonl`),
      },
      hosts: ['api.openai.com', 'chatgpt.com', 'auth.openai.com'],
      env: providers.flatMap((each) => [
        ...stringsAt(/^env_key$/, each),
        ...stringsAt(/./, each.env_http_headers),
      ]),
      telemetry: /^ab\.chatgpt\.com$/,
      advice: usesKeychain
        ? [keychainAdvice('set `cli_auth_credentials_store = "file"` and log in again')]
        : [],
    },
    await sharedLogin(path.join(folder, 'auth.json'), path.join(folder, 'login'), env),
    // With plugins, Codex updates their catalogue from GitHub whenever it starts.
    (await hasPlugins(env)) ? { telemetry: /^(api\.)?github\.com$/ } : {},
    ownVariables(/^(CODEX_|OPENAI_BASE_URL$)/, env),
    namedIn(settings, env),
    await sharedSkills(env),
    ...stringsAt(/^(model|oss)_provider$/, settings).map((name) => builtInProvider(name, settings, env)),
  ];
};

const systemFiles = ['/etc/codex/config.toml', '/etc/codex/managed_config.toml'];

function builtInProvider(name: string, settings: unknown, env: Environment): Needs {
  if (name === 'amazon-bedrock') return bedrock(env, stringsAt(/^region$/, settings)[0]);
  if (name === 'ollama') return { hosts: ['localhost:11434'] };
  return name === 'lmstudio' ? { hosts: ['localhost:1234'] } : {};
}
