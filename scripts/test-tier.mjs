// Runs one tier's files with mocha, whose other options are in package.json.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { root } from './npm.mjs';

const mocha = path.join(root, 'node_modules/mocha/bin/mocha.js');
const strictArgs = [
  '--forbid-only',
  '--forbid-pending',
  '--exit',
  '--ignore=**/node_modules/**',
  // Mocha would let a test pass that leaves a rejection unhandled.
  '--node-option=unhandled-rejections=strict',
  '--reporter=./scripts/test-reporter.mjs',
];

function runMocha(args, env, minutes) {
  const folder = mkdtempSync(path.join(tmpdir(), 'tflo-results-'));
  const file = path.join(folder, 'results.jsonl');
  try {
    writeFileSync(file, '');
    const ending = spawnSync(process.execPath, [mocha, ...strictArgs, ...args], {
      cwd: root,
      env: { ...process.env, ...env, TFLO_TEST_RESULTS: file },
      stdio: ['ignore', 'inherit', 'inherit'],
      timeout: minutes * 60_000,
      // The only signal that mocha passes on to its own children.
      killSignal: 'SIGINT',
    });
    const wholeLines = readFileSync(file, 'utf8').split('\n').slice(0, -1);
    return { ending, records: wholeLines.map((line) => JSON.parse(line)) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** What went wrong that no failed test accounts for. */
function findMishap({ error, signal, status }, records) {
  const has = (type) => records.some((record) => record.type === type);
  if (error?.code === 'ETIMEDOUT') return 'it ran out of time, and was stopped';
  const how = error?.message ?? signal ?? `exit code ${status}`;
  if (!has('end')) return `mocha did not finish (${how})`;
  if (has('fail')) return undefined;
  if (status !== 0) return `mocha failed after its tests (${how})`;
  return has('pass') ? undefined : 'no test ran';
}

/** A file's name gives its tier, as in `loop.cli.test.js`. A file that names none is in the fast tier. */
function filesOf(tier) {
  return tier === 'fast' ? ['test/**/*.test.js', '--ignore=**/*.*.test.js'] : [`test/**/*.${tier}.test.js`];
}

/** Gives the number that passed, and a line for each failure. */
export function runTier(name, { jobs, env, minutes = 45 }) {
  const parallel = jobs > 1 ? ['--parallel', `--jobs=${jobs}`] : [];
  const { ending, records } = runMocha([...parallel, ...filesOf(name)], env, minutes);
  const failures = records.filter(({ type }) => type === 'fail').map(({ title }) => title);
  const mishap = findMishap(ending, records);
  return {
    passed: records.filter(({ type }) => type === 'pass').length,
    failures: mishap ? [...failures, mishap] : failures,
  };
}
