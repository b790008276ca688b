// `npm test [-- TIER | FOLDER | FILE ...]` installs and builds what the chosen tests need, runs them, and ends
// with the line `N passed, N failed`. The tiers are in test-tiers.mjs.
import { mkdtempSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { bareEnvironment } from '../test/helpers/scratch.js';
import { installIfNeeded, npm, root } from './npm.mjs';
import { runMocha } from './run-mocha.mjs';
import { chooseFiles, tiers } from './test-tiers.mjs';
import { installToolchains } from './toolchains.mjs';

/** These run in order. Each throws if it fails, and may return variables for the tests. */
const preparations = {
  githubApi: () => installIfNeeded(path.join(root, 'test/github-api')),
  agents: () => installIfNeeded(path.join(root, 'test/agents')),
  jsTools: () => installIfNeeded(path.join(root, 'test/toolchains')),
  toolchains: installToolchains,
  package() {
    npm('run package');
    return { TFLO_TEST_VSIX: path.join(root, 'tflo.vsix') };
  },
  build(done) {
    // Packaging has built dist/ already.
    if (!done.has('package')) npm('run build');
  },
  async editor() {
    const { ensureEditor } = await import('../test/helpers/editor/ensure.js');
    return { TFLO_TEST_EDITOR: (await ensureEditor()).kind };
  },
};

/** Prepares for all tiers before the first test, because a build would replace dist/ under a running one. */
async function prepare(chosen) {
  const done = new Set();
  const problems = new Map();
  const env = {};
  for (const [need, run] of Object.entries(preparations)) {
    if (!chosen.some(({ name }) => tiers[name].needs.includes(need))) continue;
    try {
      Object.assign(env, await run(done));
      done.add(need);
    } catch (error) {
      console.error(error.message);
      problems.set(need, error.message);
    }
  }
  return { env, problems };
}

/**
 * Makes a temporary folder in memory, where tflo's many calls of fsync cost nothing. Returns undefined if
 * there is no /dev/shm, or if it is small or forbids running programs, as it does in a Docker container.
 */
function makeFolderInMemory() {
  if (process.platform !== 'linux' || process.env.TFLO_TEST_KEEP) return undefined;
  const mount = readFileSync('/proc/mounts', 'utf8')
    .match(/^\S+ \/dev\/shm tmpfs .*/gm)
    ?.at(-1);
  if (!mount || mount.includes('noexec')) return undefined;
  const { bavail, bsize } = statfsSync('/dev/shm');
  if (bavail * bsize < 4 * 2 ** 30) return undefined;
  const folder = mkdtempSync('/dev/shm/tflo-');
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function bareEnvironmentForMocha(isInMemory) {
  const kept = Object.entries(process.env).filter(([name]) => /^(CI|TERM|TFLO_TEST_.*)$/.test(name));
  const env = bareEnvironment(Object.fromEntries(kept));
  return {
    ...env,
    TMPDIR: (isInMemory && makeFolderInMemory()) || env.TMPDIR,
    // Starting git takes longer the more memory a process holds, so this makes glibc return what is freed.
    MALLOC_TRIM_THRESHOLD_: '131072',
  };
}

async function runTier({ name, files }, prepared, { cores, holdsOutput }) {
  const { needs, isBare, isInMemory, minutes, jobs } = tiers[name];
  const reasons = needs.flatMap((need) => prepared.problems.get(need) ?? []);
  if (reasons.length > 0)
    return { name, passed: 0, failures: [`not run. ${reasons.join('\n')}`], seconds: 0 };
  const startMs = performance.now();
  const result = await runMocha(files, {
    title: `\n== ${name} ==`,
    // The extra job keeps the cores busy while a test waits for a timer.
    jobs: jobs ?? cores + 1,
    env: { ...(isBare ? bareEnvironmentForMocha(isInMemory) : process.env), ...prepared.env },
    minutes,
    holdsOutput,
  });
  return { name, ...result, seconds: Math.round((performance.now() - startMs) / 1000) };
}

/** Runs one tier at a time for every two cores. */
async function runTiers(chosen, prepared) {
  const cores = availableParallelism();
  const queue = chosen.filter(({ name }) => !tiers[name].runsAlone);
  const atOnce = Math.max(1, Math.min(queue.length, Math.floor(cores / 2)));
  const share = { cores: Math.floor(cores / atOnce), holdsOutput: atOnce > 1 };
  const results = [];
  async function runQueued() {
    while (queue.length > 0) results.push(await runTier(queue.shift(), prepared, share));
  }
  await Promise.all(Array.from({ length: atOnce }, runQueued));
  for (const tier of chosen.filter(({ name }) => tiers[name].runsAlone))
    results.push(await runTier(tier, prepared, { cores }));
  return results;
}

function report(results) {
  const failures = results.flatMap(({ name, failures }) => failures.map((failure) => `${name}: ${failure}`));
  const passed = results.reduce((sum, result) => sum + result.passed, 0);
  const rows = results.map(({ name, passed, failures, seconds }) => [name, passed, failures.length, seconds]);
  console.log();
  for (const [name, ...cells] of [['tier', 'passed', 'failed', 'seconds'], ...rows]) {
    console.log(name.padEnd(10) + cells.map((cell) => String(cell).padStart(9)).join(''));
  }
  if (failures.length > 0) console.log(`\nFailed:\n${failures.join('\n')}`);
  console.log(`\n${passed} passed, ${failures.length} failed`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}

let chosen;
try {
  chosen = chooseFiles(process.argv.slice(2));
} catch (error) {
  console.error(error.message);
  process.exit(2);
}
report(await runTiers(chosen, await prepare(chosen)));
