// Finds the pinned Claude Code, and builds an environment in which it talks only to the scripted model.
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { barePath, projectRoot, scratchFolder } from './scratch.js';

const isMusl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;

/** The binary in the platform's package. The install script that would link it is not run. */
export const claudePath = path.join(
  projectRoot,
  'test/agents/node_modules/@anthropic-ai',
  `claude-code-${process.platform}-${process.arch}${isMusl ? '-musl' : ''}`,
  process.platform === 'win32' ? 'claude.exe' : 'claude',
);

/**
 * Returns variables to add to `bareEnvironment()`. They put `claude` on PATH and point it at a scripted
 * model. `login` is `key`, `subscription` (which a test of usage limits needs) or `none`.
 */
export function claudeEnvironment(model, { login = 'key' } = {}) {
  if (!existsSync(claudePath)) {
    throw new Error(
      'Claude Code is not installed for the tests. Run `npm ci --ignore-scripts` in test/agents.',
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
