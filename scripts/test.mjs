// `npm test [-- TIER...]`: gets what the tiers need, runs them, and ends with the line `N passed, N failed`.
import path from 'node:path';
import { installIfNeeded, npm, root } from './npm.mjs';
import { runTier } from './test-tier.mjs';
import { installToolchains } from './toolchains.mjs';

// Three jobs keep two cores busy, since a test spends part of its time waiting for the disk or a timer.
const tiers = {
  fast: { jobs: 3, needs: ['tools'] },
  cli: { jobs: 3, needs: ['tools', 'build'] },
  agent: { jobs: 3, needs: ['tools', 'build'] },
  // One editor keeps two cores busy.
  editor: { jobs: 1, needs: ['tools', 'package', 'editor'] },
  // Left out of a plain `npm test`, which needs only Node and git.
  toolchains: { jobs: 3, needs: ['tools', 'toolchains', 'build'], isOptional: true },
  // Left out too: its programs are a large download.
  agents: { jobs: 2, needs: ['agents'], isOptional: true },
  // It packs the checkout, which builds, and installs from the registry.
  ship: { jobs: 1, needs: [], isOptional: true },
  // The whole of the sweeps that `flow` samples.
  crash: { jobs: 2, needs: ['tools', 'build'], isOptional: true, minutes: 180 },
};

/** In the order in which they are met. Each throws if it cannot be, and may give variables for the tests. */
const needs = {
  tools: () => installIfNeeded(path.join(root, 'test/tools')),
  agents: () => installIfNeeded(path.join(root, 'test/agents')),
  toolchains: installToolchains,
  package() {
    npm('run package');
    return { TFLO_TEST_VSIX: path.join(root, 'tflo.vsix') };
  },
  build(met) {
    // Packaging builds.
    if (!met.has('package')) npm('run build');
  },
  async editor() {
    const { ensureEditor } = await import('../test/helpers/editor/ensure.js');
    return { TFLO_TEST_EDITOR: (await ensureEditor()).kind };
  },
};

function chooseTiers(words) {
  const names = Object.keys(tiers);
  const unknown = words.find((word) => !names.includes(word));
  if (unknown !== undefined) {
    console.error(
      `"${unknown}" is not a tier. Choose from ${names.join(', ')}, as in: npm test -- unit flow`,
    );
    process.exit(2);
  }
  return names.filter((name) => (words.length === 0 ? !tiers[name].isOptional : words.includes(name)));
}

/** All before the first test, as a build replaces dist/ under any that is running. */
async function meetNeeds(chosen) {
  const met = new Set();
  const problems = new Map();
  const env = {};
  for (const [need, meet] of Object.entries(needs)) {
    if (!chosen.some((name) => tiers[name].needs.includes(need))) continue;
    try {
      Object.assign(env, await meet(met));
      met.add(need);
    } catch (error) {
      console.error(error.message);
      problems.set(need, error.message);
    }
  }
  return { env, problems };
}

function attemptTier(name, { env, problems }) {
  const reasons = tiers[name].needs.flatMap((need) => problems.get(need) ?? []);
  if (reasons.length > 0) return { passed: 0, failures: [`not run. ${reasons.join('\n')}`] };
  console.log(`\n== ${name} ==`);
  return runTier(name, { ...tiers[name], env });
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

const chosen = chooseTiers(process.argv.slice(2));
const prepared = await meetNeeds(chosen);
const results = chosen.map((name) => {
  const startMs = performance.now();
  const result = attemptTier(name, prepared);
  return { name, ...result, seconds: Math.round((performance.now() - startMs) / 1000) };
});
report(results);
