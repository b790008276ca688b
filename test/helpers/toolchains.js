// Builds a bare environment with real toolchains on its PATH, all set to work offline.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bareEnvironment, barePath, scratchFolder, writeFiles } from './scratch.js';
import { cacheFolder, howToInstall, jsTools, toolchains } from './toolchain-programs.js';

/** A node_modules folder with mocha, jest, vitest, eslint, typescript, pnpm, husky and commitlint. */
export { jsTools };

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

function findPrograms() {
  const pnpm = path.join(jsTools, 'pnpm/bin/pnpm.cjs');
  const programs = { pnpm: [process.execPath, pnpm] };
  const problems = existsSync(pnpm)
    ? []
    : ['The JavaScript tools are not installed. Run `npm ci --ignore-scripts` in test/toolchains.'];
  for (const [name, { find }] of Object.entries(toolchains)) {
    const found = find();
    if (found) Object.assign(programs, found);
    else problems.push(howToInstall(name));
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return programs;
}

/**
 * Writes scripts, not links, because several of the programs find their libraries from the path that started
 * them.
 */
function makeToolchainPath() {
  const bin = scratchFolder('toolchains');
  for (const [name, words] of Object.entries(findPrograms())) {
    writeFileSync(path.join(bin, name), `#!/bin/sh\nexec ${words.map(quote).join(' ')} "$@"\n`, {
      mode: 0o755,
    });
  }
  return [barePath, bin].join(path.delimiter);
}

let toolchainPath;

/** If a program is missing, this throws an error that says how to install it. */
export function toolchainEnvironment(extra = {}) {
  toolchainPath ??= makeToolchainPath();
  // All tests share this cache, because compiling Go's standard library takes far longer than any test.
  const goCache = path.join(cacheFolder, 'go-build');
  mkdirSync(goCache, { recursive: true });
  const env = bareEnvironment({
    PATH: toolchainPath,
    GOCACHE: goCache,
    GOFLAGS: '-buildvcs=false',
    GOPROXY: 'off',
    GOTOOLCHAIN: 'local',
    CGO_ENABLED: '0',
    CARGO_NET_OFFLINE: 'true',
    // This keeps the machine's own pytest plugins out of the tests.
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
    ...extra,
  });
  // Only this file turns Go's telemetry off; no variable does.
  const config = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
  writeFiles(env.HOME, { [`${config}/go/telemetry/mode`]: 'off' });
  return env;
}
