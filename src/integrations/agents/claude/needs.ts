// What Claude Code needs in the sandbox.
import path from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import { bedrock, foundry, vertex } from '../sandbox/clouds.ts';
import {
  checkoutFolders,
  filesIn,
  homeOf,
  isFile,
  keychainAdvice,
  namedIn,
  ownVariables,
  readOnly,
  readSettings,
  settingsFolder,
  sharedLogin,
  stringsAt,
  type FindNeeds,
  type Needs,
} from '../sandbox/needs.ts';
import { managedSettingsFile, userFolderOf } from './settings.ts';

const settingsNames = [
  ...['settings.json', 'remote-settings.json', 'policy-limits.json', 'rules', 'skills', 'commands', 'agents'],
  ...['hooks', 'scripts', 'bin', 'plugins', 'output-styles'],
  // An older installer put the program here.
  'local',
];

const withVariables = z.object({ env: z.record(z.string(), z.coerce.string()) }).catch({ env: {} });

export const claudeNeeds: FindNeeds = async ({ env, checkout }, { cwd, worktree }) => {
  const folder = userFolderOf(env);
  const [own, managed, ...ofProject] = await Promise.all(
    [
      path.join(folder, 'settings.json'),
      managedSettingsFile,
      ...['settings.json', 'settings.local.json'].map((name) => path.join(checkout, '.claude', name)),
    ].map(readSettings),
  );
  const variablesOf = (...layers: unknown[]) =>
    layers.reduce<Environment>((merged, each) => ({ ...merged, ...withVariables.parse(each).env }), env);
  const state = await stateFile(env, checkoutFolders({ env, checkout }, { cwd, worktree }), [cwd, worktree]);
  return [
    {
      mounts: [...(await settingsFolder(folder, settingsNames)), ...state.mounts],
      records: {
        folder: path.join(folder, 'projects'),
        // A long output of a tool is kept in a file of its own.
        isRecord: (file, id) => /^[^/]+\/([^/]+)(?:\.jsonl|\/tool-results\/[^/]+)$/.exec(file)?.[1] === id,
      },
      // The second and the third refresh a subscription's token.
      hosts: ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com'],
      variables: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
      telemetry: /^(downloads\.claude\.ai|mcp-proxy\.anthropic\.com)$/,
    },
    ownVariables(/^(ANTHROPIC|CLAUDE)_/, variablesOf(own, managed)),
    namedIn([own, managed, ofProject, state.servers], env),
    keyHelper(stringsAt(/^apiKeyHelper$/, [own, managed]), env),
    { advice: stringsAt(/^apiKeyHelper$/, [own, managed, ofProject]).length > 0 ? [helperAdvice] : [] },
    cloudOf(variablesOf(own, ...ofProject, managed)),
    await subscription(env, folder),
    { advice: process.platform === 'darwin' ? [keychainAdvice(tokenAdvice)] : [] },
  ];
};

const tokenAdvice = 'run `claude setup-token`, and set CLAUDE_CODE_OAUTH_TOKEN to its result';

const helperAdvice =
  'Its `apiKeyHelper` runs in the sandbox. Add the files, hosts and variables that it needs to "sandbox.agent" in tflo.json.';

/** The files and variables that the user's own helper names hold Claude Code's key. */
function keyHelper(commands: string[], env: Environment): Needs {
  return {
    mounts: filesIn(commands, env).filter(isFile).map(readOnly),
    env: commands.flatMap((command) => command.match(/(?<=\$\{?|printenv )\w+/g) ?? []),
  };
}

function cloudOf(env: Environment): Needs {
  const uses = (name: string) => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? '');
  if (uses('BEDROCK') || uses('MANTLE')) return bedrock(env);
  if (uses('VERTEX')) return vertex(['us-east5', ...stringsAt(/^(CLOUD_ML_REGION$|VERTEX_REGION_)/, env)]);
  return uses('FOUNDRY') ? foundry(env.ANTHROPIC_FOUNDRY_RESOURCE) : {};
}

const stateSchema = z.looseObject({ projects: z.record(z.string(), z.unknown()).catch({}) });

/** `.claude.json` holds the account and the MCP servers. The copy has nothing about the user's other projects. */
async function stateFile(env: Environment, checkouts: string[], places: string[]) {
  const file = path.join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json');
  const found = stateSchema.safeParse(await readSettings(file)).data;
  if (!found) return { mounts: [] };
  const { projects, githubRepoPaths: _otherProjects, ...general } = found;
  const project = checkouts.map((each) => projects[each]).find(Boolean);
  const entries = Object.fromEntries([...checkouts, ...places].map((each) => [each, project]));
  const mounts: Mount[] = [
    { kind: 'file', path: file, content: JSON.stringify({ ...general, projects: entries }) },
  ];
  return { mounts, servers: [general.mcpServers, project] };
}

async function subscription(env: Environment, folder: string): Promise<Needs> {
  const file = path.join(env.CLAUDE_SECURESTORAGE_CONFIG_DIR || folder, '.credentials.json');
  const shared = path.join(folder, 'login');
  const needs = await sharedLogin(file, shared, env);
  return needs.mounts ? { ...needs, variables: { CLAUDE_SECURESTORAGE_CONFIG_DIR: shared } } : needs;
}
