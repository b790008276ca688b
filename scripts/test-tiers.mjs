// The test tiers, and which files belong to each. A file's name gives its tier: `loop.slow.test.js` is in the
// slow tier, and `loop.test.js`, which names none, is in the fast tier.
import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { root } from './npm.mjs';

/**
 * - `needs` names the preparations, in test.mjs, that must succeed first.
 * - `jobs` is the number of files that run at once, if that should not follow the number of cores.
 * - `isBare` gives mocha itself a scratch HOME and a PATH with only Node, git and a few ordinary tools.
 * - `isInMemory` puts the scratch folders in /dev/shm, where that is possible.
 * - `runsAlone` keeps other tiers from running at the same time.
 */
export const tiers = {
  // Unit tests, and scenarios for each feature's main paths. This is `npm test`.
  fast: { needs: ['githubApi', 'build'], isBare: true, isInMemory: true },
  // The remaining scenarios.
  slow: { needs: ['githubApi', 'build'], isBare: true, isInMemory: true },
  // The real sandbox. On Linux it needs bubblewrap.
  sandbox: { needs: ['githubApi', 'jsTools', 'build'] },
  // The extension in a real editor. One editor keeps two cores busy.
  editor: { needs: ['githubApi', 'agents', 'package', 'editor'], jobs: 1 },
  // The real agent programs, against a scripted model.
  agents: { needs: ['githubApi', 'agents', 'build'] },
  // Tests that need other real programs: languages' test runners, git's extensions, ssh and PostgreSQL.
  toolchains: { needs: ['githubApi', 'toolchains', 'build'] },
  // tflo as npm installs it. Packing rebuilds dist/, which the other tiers use.
  ship: { needs: [], jobs: 1, runsAlone: true },
  // Every crash and service fault. The slow tier has a sample of them. Its four long files start together.
  crash: { needs: ['githubApi', 'build'], isBare: true, isInMemory: true, jobs: 4, minutes: 180 },
};

/** What `npm run test:all` runs. The crash tier takes too long for it. */
const tiersOfAll = ['slow', 'sandbox', 'editor', 'agents', 'toolchains', 'ship'];

function findTestFiles(place) {
  if (!statSync(place).isDirectory()) return place.endsWith('.test.js') ? [place] : [];
  const names = readdirSync(place).filter((name) => !['node_modules', 'fixtures'].includes(name));
  return names.flatMap((name) => findTestFiles(path.join(place, name)));
}

function tierOf(file) {
  const [, tier = 'fast'] = /\.(\w+)\.test\.js$/.exec(file) ?? [];
  // Without this check, a misspelt tier would keep a file from ever running.
  if (!(tier in tiers)) throw new Error(`${file} names the tier "${tier}", which does not exist.`);
  return tier;
}

/**
 * Turns the words of a command line into a list of `{ name, files }`. A word is a tier, `all`, a folder or a
 * file. Unless tiers are named, a folder runs its fast and slow tests, and a file runs whatever its tier.
 */
export function chooseFiles(words) {
  const named = words.flatMap((word) => (word === 'all' ? tiersOfAll : word in tiers ? [word] : []));
  const places = words.filter((word) => word !== 'all' && !(word in tiers)).map((word) => path.resolve(word));
  const missing = places.find((place) => !existsSync(place));
  if (missing) {
    const choices = `Name a folder, a file or a tier (${Object.keys(tiers).join(', ')})`;
    throw new Error(`${missing} does not exist. ${choices}, as in: npm test -- test/gate`);
  }
  const wanted = named.length > 0 ? named : places.length > 0 ? ['fast', 'slow'] : ['fast'];
  const found = new Set((places.length > 0 ? places : [path.join(root, 'test')]).flatMap(findTestFiles));
  const files = [...found].filter((file) => wanted.includes(tierOf(file)) || places.includes(file));
  if (files.length === 0) throw new Error(`No test file matches: ${words.join(' ')}`);
  // Large files start first, so that the run does not end with one long file while the other cores are idle.
  files.sort((a, b) => statSync(b).size - statSync(a).size);
  return Object.keys(tiers)
    .map((name) => ({ name, files: files.filter((file) => tierOf(file) === name) }))
    .filter((tier) => tier.files.length > 0);
}
