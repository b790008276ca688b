// Installs the toolchains that sample projects need. Run as a script, it prints the Debian packages of the
// missing ones, for .ci/run.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { condaPrefix, howToInstall, toolchains, workflowTools } from '../test/helpers/toolchain-programs.js';
import { installIfNeeded, root } from './npm.mjs';

const installTimeoutMs = 15 * 60_000;

const missing = () => Object.keys(toolchains).filter((name) => !toolchains[name].find());
const hasMicromamba = () => spawnSync('micromamba', ['--version'], { timeout: 60_000 }).status === 0;

function installFromConda(name) {
  const { conda } = toolchains[name] ?? workflowTools[name];
  console.log(`Installing ${conda.join(' and ')} from conda-forge`);
  const prefix = condaPrefix(name);
  const remove = () => rmSync(prefix, { recursive: true, force: true });
  remove();
  const source = ['--override-channels', '--channel', 'conda-forge', ...conda];
  const { status } = spawnSync('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...source], {
    stdio: ['ignore', 'inherit', 'inherit'],
    timeout: installTimeoutMs,
  });
  // A partial installation could be mistaken for a complete one.
  if (status !== 0) remove();
}

/** Installs what needs no root. Throws if anything is still missing. */
export function installToolchains() {
  installIfNeeded(path.join(root, 'test/toolchains'));
  const tools = Object.keys(workflowTools).filter((name) => !workflowTools[name].find());
  // Without one of these, only its own tests fail.
  if (tools.length > 0 && hasMicromamba()) tools.forEach(installFromConda);
  const wanted = missing();
  if (wanted.length === 0) return;
  if (hasMicromamba()) wanted.filter((name) => toolchains[name].conda).forEach(installFromConda);
  const problems = missing().map(howToInstall);
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

if (process.argv[1] === import.meta.filename) {
  // Debian's Go, Rust and Gradle may be too old, so they come from conda-forge if micromamba is installed.
  const byConda = hasMicromamba() ? ['go', 'rust', 'gradle'] : [];
  const names = missing().filter((name) => !byConda.includes(name));
  for (const name of names.flatMap((toolchain) => toolchains[toolchain].apt)) console.log(name);
}
