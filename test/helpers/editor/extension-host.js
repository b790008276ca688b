// Runs mocha files inside a real extension host, with this checkout as the extension under development.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { eventually } from '../scratch.js';
import { bundleTests } from './host-bundle.js';
import { cacheFolder, projectRoot } from './paths.js';
import { prepareLaunch } from './prepare.js';
import { startTimeoutMs } from './profile.js';

const runTimeoutMs = 8 * 60_000;
const runner = path.join(import.meta.dirname, 'host-runner.cjs');

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function readEvents(file) {
  const wholeLines = readFileSync(file, 'utf8').split('\n').slice(0, -1);
  return wholeLines.map((line) => JSON.parse(line));
}

/** Waits for the host's `end` event and returns all events. Throws if the host exits before it. */
async function followEvents(file, editor) {
  const probe = (type, isGone) => () => {
    // Check this before reading, because a host that ends properly writes its last event before it exits.
    const wasGone = isGone();
    const events = readEvents(file);
    if (events.some((event) => event.type === type)) return events;
    if (!wasGone) return undefined;
    const last = events.findLast((event) => event.title);
    throw new Error(`The extension host ended ${last ? `at "${last.title}"` : 'before its first test'}.`);
  };
  const [{ pid }] = await eventually('the extension host', probe('start', editor.hasEnded), startTimeoutMs);
  const isGone = () => editor.hasEnded() || !isAlive(pid);
  return eventually('the tests in the extension host', probe('end', isGone), runTimeoutMs);
}

function resultsOf(events, mapStack) {
  const revive = (error) =>
    error && Object.assign(new Error(error.message), { stack: mapStack(error.stack) });
  const crash = revive(events.find((event) => event.type === 'end').error);
  if (crash) throw new Error(`The tests did not load in the extension host: ${crash.stack || crash.message}`);
  const results = events.filter((event) => event.type === 'result');
  if (results.length === 0) throw new Error('The extension host ran no test.');
  return results.map(({ title, error }) => ({ title, passed: !error, error: revive(error) }));
}

function requireBuild() {
  const { main } = JSON.parse(readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));
  if (!existsSync(path.join(projectRoot, main)))
    throw new Error(`${main} is missing. Run \`npm run build\`.`);
}

async function runIn(work, { testFiles, env, ...options }) {
  const bundle = path.join(work, 'tests.mjs');
  const events = path.join(work, 'events.jsonl');
  const mapStack = await bundleTests(testFiles, bundle);
  writeFileSync(events, '');
  const hostEnv = { ...env, TFLO_TEST_BUNDLE: bundle, TFLO_TEST_EVENTS: events };
  const launch = await prepareLaunch({ ...options, env: hostEnv });
  try {
    const editor = await launch.driver.startTests(launch, { extension: projectRoot, runner });
    const results = resultsOf(await followEvents(events, editor), mapStack);
    await launch.processes.stop();
    return results;
  } catch (error) {
    throw await launch.processes.abandon(error);
  }
}

/**
 * Takes `{ folder, env, settings, testFiles }`, and resolves to `{ title, passed, error }` for each test and
 * each failed hook. Throws if there is no test, or if the host dies. It does not rebuild dist/.
 */
export async function runInExtensionHost(options) {
  requireBuild();
  mkdirSync(cacheFolder, { recursive: true });
  // The folder is inside the checkout, so that the bundle finds node_modules and counts as part of the
  // extension.
  const work = mkdtempSync(path.join(cacheFolder, 'host-'));
  try {
    return await runIn(work, options);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/**
 * Defines a suite with one test for each that ran in the host. `prepare` returns the options for
 * `runInExtensionHost`.
 */
export function describeInExtensionHost(title, prepare) {
  const suite = describe(title, () => {
    // Mocha skips an empty suite, so this test is a placeholder until the real ones are known.
    const Test = it('runs in the extension host', () => {}).constructor;
    before(async function () {
      this.timeout(runTimeoutMs + 3 * startTimeoutMs);
      const results = await runInExtensionHost(await prepare());
      suite.tests.length = 0;
      for (const { title, error } of results) {
        suite.addTest(new Test(title, () => (error ? Promise.reject(error) : undefined)));
      }
    });
  });
}
