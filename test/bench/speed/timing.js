// Times processes, and takes medians over rounds.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../../helpers/scratch.js';

const peakFile = path.join(scratchFolder('peak'), 'kib');
const notePeak = path.join(import.meta.dirname, 'note-peak.cjs');

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Flushes the disk, so that a run does not pay for writing out the previous run's files. */
export const settle = () => execFileSync('sync');

/**
 * Runs Node once. `mib` is that process's own peak of resident memory, without its children's. Recording it
 * costs bare Node more than it does tflo, so with `isShort` a run is only timed.
 */
export function timeNode(args, { cwd, env, isShort = false }) {
  rmSync(peakFile, { force: true });
  const beganAt = Date.now();
  const start = performance.now();
  const ended = spawnSync(process.execPath, isShort ? args : ['--require', notePeak, ...args], {
    cwd,
    env: { ...env, BENCH_PEAK_FILE: peakFile },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const ms = performance.now() - start;
  if (ended.status !== 0)
    throw new Error(`node ${args.join(' ')} ended with ${ended.status}:\n${ended.stdout}${ended.stderr}`);
  const mib = isShort ? undefined : Number(readFileSync(peakFile, 'utf8')) / 1024;
  return { ms, beganAt, mib, stdout: ended.stdout };
}

/** Runs the rivals in turns, so that a slow spell of the machine affects them alike. Gives each one's results. */
export async function inTurns(rounds, rivals) {
  const results = Object.fromEntries(Object.keys(rivals).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++)
    for (const [name, run] of Object.entries(rivals)) results[name].push(await run());
  return results;
}

export const medianOf = (results, field) => median(results.map((result) => result[field]));
