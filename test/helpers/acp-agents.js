// Finds the pinned ACP agents, and builds environments in which they talk only to the scripted model.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { barePath, projectRoot, scratchFolder, writeFiles } from './scratch.js';

const { platform, arch } = process;
const isMusl = platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;

/** The binaries in the platform's packages. The install scripts that would link them are not run. */
const programs = {
  gemini: '@google/gemini-cli/bundle/gemini.js',
  opencode: `opencode-${platform}-${arch}${isMusl ? '-musl' : ''}/bin/opencode`,
  copilot: `@github/copilot-${platform}${isMusl ? 'musl' : ''}-${arch}/copilot`,
};

export function programOf(kind) {
  const program = path.join(projectRoot, 'test/agents/node_modules', programs[kind]);
  if (existsSync(program)) return program;
  throw new Error(`${kind} is not installed for the tests. Run \`npm ci --ignore-scripts\` in test/agents.`);
}

/**
 * Gemini CLI compiles code when it starts, and Copilot CLI unpacks itself. With a shared cache, each does so
 * once.
 */
const cache = scratchFolder('agent-cache');

const environments = {
  gemini({ url }, key) {
    const home = scratchFolder('gemini-home');
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      // The contract's longest answer is repetitive, and Gemini CLI would take it for a loop.
      model: { disableLoopDetection: true },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    };
    writeFiles(home, { '.gemini/settings.json': JSON.stringify(settings) });
    return {
      GEMINI_CLI_HOME: home,
      GEMINI_FORCE_FILE_STORAGE: 'true',
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
      NODE_COMPILE_CACHE: cache,
    };
  },
  opencode({ url }, key) {
    const model = { cost: { input: 1, output: 2 }, limit: { context: 1_000_000, output: 100_000 } };
    const scripted = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: key },
      models: { usual: model, other: model },
    };
    const config = { provider: { scripted }, enabled_providers: ['scripted'], model: 'scripted/usual' };
    const folder = scratchFolder('opencode-config');
    writeFiles(folder, { 'opencode.json': JSON.stringify(config) });
    return {
      OPENCODE_CONFIG: path.join(folder, 'opencode.json'),
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      // OpenCode installs its package for plugins whenever it starts without it.
      npm_config_offline: 'true',
    };
  },
  copilot: ({ url }, key) => ({
    // Copilot CLI needs no login when it has a custom provider.
    ...(key && {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
    }),
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_MODEL: 'gpt-4.1',
    XDG_CACHE_HOME: cache,
  }),
};

/**
 * Returns variables to add to `bareEnvironment()`, which point an agent at a scripted model. `login` may be
 * `none`.
 */
export function acpEnvironment(kind, model, { login } = {}) {
  return {
    ...environments[kind](model, login === 'none' ? undefined : model.key),
    SHELL: path.join(barePath, 'bash'),
    // The scripted model refuses to be a proxy, so nothing that an agent sends can leave the machine.
    HTTPS_PROXY: model.url,
    HTTP_PROXY: model.url,
    NO_PROXY: '127.0.0.1,localhost',
  };
}
