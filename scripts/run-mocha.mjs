// Runs test files with mocha, and counts the results. Mocha's other options are in package.json.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../test/helpers/scratch.js';
import { root } from './npm.mjs';

const mocha = path.join(root, 'node_modules/mocha/bin/mocha.js');
const strictArgs = [
  '--forbid-only',
  '--forbid-pending',
  '--exit',
  // Without this, mocha lets a test pass that leaves a rejection unhandled.
  '--node-option=unhandled-rejections=strict',
  '--reporter=./scripts/test-reporter.mjs',
];

/** Describes a problem that no failed test accounts for, such as a crash of mocha itself. */
function findRunnerProblem({ exitCode, signalCode, killed }, records) {
  const has = (type) => records.some((record) => record.type === type);
  if (killed) return 'it ran out of time, and was stopped';
  const how = signalCode ?? `exit code ${exitCode}`;
  if (!has('end')) return `mocha did not finish (${how})`;
  if (has('fail')) return undefined;
  if (exitCode !== 0) return `mocha failed after its tests (${how})`;
  return has('pass') ? undefined : 'no test ran';
}

/**
 * Returns the number of tests that passed, and a line for each failure. With `holdsOutput`, mocha's report is
 * printed in one piece at the end, so that the reports of two runs do not mix.
 */
export async function runMocha(files, { title, jobs, env, minutes = 45, holdsOutput }) {
  const folder = scratchFolder('results');
  const [resultsFile, outputFile] = ['results.jsonl', 'output.txt'].map((name) => path.join(folder, name));
  writeFileSync(resultsFile, '');
  const output = holdsOutput ? openSync(outputFile, 'w') : 'inherit';
  if (!holdsOutput) console.log(title);
  const parallel = jobs > 1 && files.length > 1 ? ['--parallel', `--jobs=${jobs}`] : [];
  const child = spawn(process.execPath, [mocha, ...strictArgs, ...parallel, ...files], {
    cwd: root,
    env: { ...env, TFLO_TEST_RESULTS: resultsFile },
    stdio: ['ignore', output, output],
    timeout: minutes * 60_000,
    // SIGINT is the only signal that mocha passes on to its own children.
    killSignal: 'SIGINT',
  });
  await once(child, 'exit');
  if (holdsOutput) {
    closeSync(output);
    console.log(`${title}\n${readFileSync(outputFile, 'utf8')}`);
  }

  const wholeLines = readFileSync(resultsFile, 'utf8').split('\n').slice(0, -1);
  const records = wholeLines.map((line) => JSON.parse(line));
  const failures = records.filter(({ type }) => type === 'fail').map((record) => record.title);
  const problem = findRunnerProblem(child, records);
  return {
    passed: records.filter(({ type }) => type === 'pass').length,
    failures: problem ? [...failures, problem] : failures,
  };
}
