// Runs a project's GitHub Actions workflow with the program `act`, on this machine. It needs no container, no
// download and no real token.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import {
  bareEnvironment,
  barePath,
  projectRoot,
  sandboxEnvironment,
  scratchFolder,
  writeFiles,
} from './scratch.js';
import { workflowTool } from './toolchain-programs.js';

/**
 * Packs the current build as `npm pack` would. It does not build again, because other tests are using dist/.
 */
export function packTflo() {
  const folder = scratchFolder('package');
  const { scripts, ...manifest } = JSON.parse(readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));
  writeFiles(folder, {
    'package.json': JSON.stringify({ ...manifest, scripts: { ...scripts, prepare: undefined } }),
  });
  for (const name of ['.npmignore', 'dist', 'media'])
    cpSync(path.join(projectRoot, name), path.join(folder, name), { recursive: true });
  const file = execFileSync('npm', ['pack', '--silent'], {
    cwd: folder,
    env: bareEnvironment(),
    encoding: 'utf8',
  });
  return path.join(folder, file.trim());
}

function standIn(inputs, env, run) {
  const folder = scratchFolder('action');
  const action = {
    name: 'Stand-in',
    inputs: Object.fromEntries(inputs.map((name) => [name, { description: name }])),
    runs: { using: 'composite', steps: [{ shell: 'bash', env, run }] },
  };
  writeFiles(folder, { 'action.yml': stringify(action) });
  return folder;
}

/**
 * Local replacements for the actions that the workflow uses. Like the real checkout action, this one leaves
 * no `origin/HEAD`. Each job gets its own `HOME`, as it would on a new machine.
 */
const standIns = (bare) => ({
  'actions/checkout@v5': standIn(
    ['ref', 'fetch-depth', 'persist-credentials'],
    { REMOTE: bare, REF: '${{ inputs.ref }}' },
    'git init -q . && git remote add origin "$REMOTE" && git fetch -q origin && git checkout -q -B "$REF" "origin/$REF"',
  ),
  'actions/setup-node@v5': standIn(
    ['node-version', 'package-manager-cache'],
    {},
    'mkdir "$RUNNER_TEMP/home" && echo "HOME=$RUNNER_TEMP/home" >> "$GITHUB_ENV"',
  ),
});

/** Runs the workflow for an event, and resolves to `{ code, output }`. */
export function runWorkflow(
  { root, bare, github },
  event,
  { ref = 'refs/heads/main', job, secrets, variables },
) {
  const folder = scratchFolder('act');
  writeFiles(folder, {
    'event.json': JSON.stringify({ ref, action: 'labeled', repository: { default_branch: 'main' } }),
    // When a step fails, act drops any of its output that it has not read yet, so the step waits a second.
    'linger.sh': `trap '[ $? = 0 ] || sleep 1' EXIT\n`,
  });
  const each = (option, values) =>
    Object.entries(values).flatMap(([name, value]) => [option, `${name}=${value}`]);
  const args = [
    ...[event, '--eventpath', path.join(folder, 'event.json'), '--platform', 'ubuntu-latest=-self-hosted'],
    ...['--action-offline-mode', '--no-skip-checkout', '--no-cache-server', '--container-daemon-socket', '-'],
    ...(job ? ['--job', job] : []),
    ...each('--local-repository', standIns(bare)),
    ...each('--secret', { GITHUB_TOKEN: github.readOnlyToken, ...secrets }),
    ...each('--var', variables),
    ...each('--env', { GITHUB_API_URL: github.url, GITHUB_REPOSITORY: github.repo, GITHUB_REF: ref }),
    ...each('--env', { BASH_ENV: path.join(folder, 'linger.sh') }),
  ];
  const sandbox = sandboxEnvironment();
  const env = bareEnvironment({
    ...sandbox,
    // With bubblewrap on PATH, the workflow installs nothing.
    PATH: `${barePath}:${sandbox.TFLO_SEARCH_PATH}`,
    TFLO_HOME: undefined,
    ACT_DISABLE_VERSION_CHECK: '1',
    // Without this, act looks for the machine's own Docker.
    DOCKER_HOST: `unix://${folder}/none.sock`,
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  });
  return new Promise((resolve) => {
    execFile(
      workflowTool('act').act[0],
      args,
      { cwd: root, env, timeout: 240_000 },
      (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
    );
  });
}
