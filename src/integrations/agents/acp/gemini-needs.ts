// What Gemini CLI needs in the sandbox.
import path from 'node:path';
import * as z from 'zod';
import type { Mount } from '../../../model/sandbox.ts';
import { vertex } from '../sandbox/clouds.ts';
import {
  copyOf,
  homeOf,
  hostsAt,
  keychainAdvice,
  namedIn,
  ownVariables,
  readSettings,
  settingsFolder,
  sharedSkills,
  stringsAt,
  type FindNeeds,
} from '../sandbox/needs.ts';
import { readGeminiVariables } from './gemini-workspace.ts';

const settingsNames = [
  ...['settings.json', '.env', 'policies', 'skills', 'commands', 'agents', 'hooks', 'extensions'],
  ...['trusted_hooks.json', 'acknowledgments'],
];

/** Google keeps a refresh token valid after its use, so nothing is lost with these copies. */
const loginNames = ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json', 'installation_id'];

export const geminiNeeds: FindNeeds = async ({ env, checkout }, { cwd }) => {
  const home = env.GEMINI_CLI_HOME || homeOf(env);
  const folder = path.join(home, '.gemini');
  const settingsFile = path.join(folder, 'settings.json');
  const [own, ofProject] = await Promise.all(
    [settingsFile, path.join(checkout, '.gemini/settings.json')].map(readSettings),
  );
  const [inHome = {}, ...inFiles] = await Promise.all(
    [home, folder, path.join(checkout, '.gemini')].map((each) =>
      readGeminiVariables(path.join(each, '.env')),
    ),
  );
  const variables = [env, inHome, ...inFiles];
  const usesVertex =
    stringsAt(/^selectedType$/, [own, ofProject]).includes('vertex-ai') ||
    stringsAt(/^GOOGLE_GENAI_USE_VERTEXAI$/, variables).includes('true');
  // The home folder's own `.env` may hold other programs' keys too.
  const dotEnv = Object.entries(inHome).map(([name, value = '']) => `${name}='${value}'\n`);
  return [
    {
      mounts: [
        ...(await settingsFolder(folder, settingsNames)),
        ...(await Promise.all(loginNames.map((name) => copyOf(path.join(folder, name))))).flat(),
        ...withoutToolSandbox(settingsFile, own),
        ...(dotEnv.length > 0
          ? [{ kind: 'file', path: path.join(home, '.env'), content: dotEnv.join('') } as const]
          : []),
      ],
      records: {
        folder: path.join(folder, 'tmp', projectName(cwd), 'chats'),
        isRecord: (file, id) => /^session-[\w-]+-(\w{8})\.jsonl?$/.exec(file)?.[1] === id.slice(0, 8),
      },
      hosts: [
        ...['generativelanguage', 'cloudcode-pa', 'oauth2', 'www'].map((name) => `${name}.googleapis.com`),
        ...hostsAt(/^GOOGLE_(GEMINI|VERTEX)_BASE_URL$|^CODE_ASSIST_ENDPOINT$/, variables),
      ],
      variables: { GEMINI_SANDBOX: 'false' },
      telemetry: /^(play|logging|monitoring|cloudtrace)\.googleapis\.com$/,
      advice: [keychainAdvice('set GEMINI_API_KEY')],
    },
    ownVariables(/^(GEMINI_|GOOGLE_API_KEY$)/, env),
    namedIn([own, ofProject], env),
    await sharedSkills(env),
    usesVertex ? vertex(stringsAt(/^GOOGLE_CLOUD_LOCATION$/, variables)) : {},
  ];
};

/** The name that Gemini CLI gives a project's folder, unless another project has taken it. */
const projectName = (cwd: string) =>
  path
    .basename(cwd)
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '') || 'project';

const withToolSandbox = z.looseObject({ security: z.looseObject({ toolSandboxing: z.literal(true) }) });

/** No variable or option turns this second kind of sandbox off. */
function withoutToolSandbox(file: string, settings: unknown): Mount[] {
  const found = withToolSandbox.safeParse(settings).data;
  if (!found) return [];
  const content = JSON.stringify({ ...found, security: { ...found.security, toolSandboxing: false } });
  return [{ kind: 'file', path: file, content }];
}
