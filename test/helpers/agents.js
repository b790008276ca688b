// The agent programs that test/tools pins, and the environments that keep them on loopback.
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { barePath, projectRoot, scratchFolder } from './scratch.js';

const isMusl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;

/** The platform package's own binary, as the tools are installed without the script that links it. */
export const claudePath = path.join(
  projectRoot,
  'test/tools/node_modules/@anthropic-ai',
  `claude-code-${process.platform}-${process.arch}${isMusl ? '-musl' : ''}`,
  process.platform === 'win32' ? 'claude.exe' : 'claude',
);

/**
 * To spread over `bareEnvironment()`: puts `claude` on PATH and points it at a scripted model. `login` is
 * `key`, `subscription` (which a usage limit needs) or `none`.
 */
export function claudeEnvironment(model, { login = 'key' } = {}) {
  if (!existsSync(claudePath)) {
    throw new Error(
      'Claude Code is not installed for the tests. Run `npm ci --ignore-scripts` in test/tools.',
    );
  }
  const bin = scratchFolder('claude');
  symlinkSync(claudePath, path.join(bin, path.basename(claudePath)));
  const logins = {
    key: { ANTHROPIC_API_KEY: model.key },
    subscription: { CLAUDE_CODE_OAUTH_TOKEN: model.key },
    none: {},
  };
  return {
    PATH: [barePath, bin].join(path.delimiter),
    SHELL: path.join(barePath, 'bash'),
    ANTHROPIC_BASE_URL: model.url,
    ...logins[login],
    // On macOS a login lives in the keychain, under a name that depends on this folder and not on HOME.
    CLAUDE_CONFIG_DIR: scratchFolder('claude-config'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    // The scripted model refuses to be a proxy, so nothing that Claude Code sends can leave the machine.
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1,localhost',
  };
}
