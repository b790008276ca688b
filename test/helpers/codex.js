// Finds the pinned Codex, and builds an environment in which it talks only to the scripted model.
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { barePath, projectRoot, scratchFolder, writeFiles } from './scratch.js';

/** Returns the binary in the platform's package, which starts faster than the script that npm links. */
export function codexPath() {
  const name = `codex-${process.platform}-${process.arch}`;
  const vendor = path.join(projectRoot, 'test/agents/node_modules/@openai', name, 'vendor');
  if (!existsSync(vendor)) {
    throw new Error('Codex is not installed for the tests. Run `npm ci --ignore-scripts` in test/agents.');
  }
  return path.join(
    vendor,
    readdirSync(vendor)[0],
    'bin',
    process.platform === 'win32' ? 'codex.exe' : 'codex',
  );
}

/** `codex doctor`, which `check()` runs, asks this host for the latest version. The scripted model refuses. */
export const updateHost = 'api.github.com:443';

function subscription(token) {
  const claims = {
    'https://api.openai.com/auth': {
      chatgpt_plan_type: 'plus',
      chatgpt_account_id: 'made-up',
      chatgpt_user_id: 'made-up',
    },
  };
  const idToken = `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.made-up`;
  const tokens = { id_token: idToken, access_token: token, refresh_token: 'made-up', account_id: 'made-up' };
  return { auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() };
}

/**
 * Returns variables to add to `bareEnvironment()`. They put `codex` on PATH and point it at a scripted model.
 * `login` is `key`, `stored-key`, `subscription`, `other-variable` or `none`. `settings` holds more lines for
 * the user's config.toml, with dotted keys.
 */
export function codexEnvironment(model, { login = 'key', retries = 0, settings = '' } = {}) {
  const bin = scratchFolder('codex');
  symlinkSync(codexPath(), path.join(bin, path.basename(codexPath())));
  const home = scratchFolder('codex-home');
  const stored = { 'stored-key': { OPENAI_API_KEY: model.key }, subscription: subscription(model.key) }[
    login
  ];
  writeFiles(home, {
    ...(stored && { 'auth.json': JSON.stringify(stored) }),
    'config.toml': `${settings}
      model_provider = "scripted"
      chatgpt_base_url = "${model.url}/backend-api"
      cli_auth_credentials_store = "file"
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false
      features.apps = false
      features.enable_request_compression = false

      [model_providers.scripted]
      name = "scripted"
      base_url = "${model.url}/v1"
      wire_api = "responses"
      requires_openai_auth = true
      request_max_retries = 0
      stream_max_retries = ${retries}
    `,
  });
  return {
    PATH: [barePath, bin].join(path.delimiter),
    CODEX_HOME: home,
    ...(login === 'key' && { CODEX_API_KEY: model.key }),
    ...(login === 'other-variable' && { OPENAI_API_KEY: model.key }),
    // The scripted model refuses to be a proxy, so nothing that Codex sends can leave the machine.
    HTTPS_PROXY: model.url,
    HTTP_PROXY: model.url,
    NO_PROXY: '127.0.0.1,localhost',
  };
}
