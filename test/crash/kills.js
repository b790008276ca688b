// Ways to kill tflo in the middle of a story. Each then recovers, and checks the outcome.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { closeProjects } from '../helpers/project.js';
import { eventually, git, scratchFolder } from '../helpers/scratch.js';

/** Every process that has this project's scratch `HOME`. */
export function processesOf({ env }) {
  const flags = process.platform === 'darwin' ? 'axwwE' : 'axwwe';
  return execFileSync('ps', [flags, '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    .split('\n')
    .filter((line) => `${line} `.includes(` HOME=${env.HOME} `))
    .map((line) => parseInt(line));
}

export async function recoverAndCheck(story, project) {
  await story.recover(project);
  story.check(project);
  assert.deepEqual(processesOf(project), []);
  assert.deepEqual((await project.expect(0, 'status --json')).json.tickets, []);
  git(project.dir, 'fsck', '--no-dangling');
}

async function runLogged(story, project, env = {}) {
  const log = path.join(scratchFolder('points'), 'points');
  const ended = await project.run(story.command, { env: { ...env, TFLO_FAULT_LOG: log } });
  const points = existsSync(log) ? readFileSync(log, 'utf8').trimEnd().split('\n') : [];
  return { ended, points };
}

/** Runs the story without a kill, and returns the fault points that it passed. */
export async function rehearse(story) {
  try {
    const project = await story.prepare();
    const { ended, points } = await runLogged(story, project);
    assert.equal(ended.code, 0, ended.all);
    await recoverAndCheck(story, project);
    return points;
  } finally {
    await closeProjects();
  }
}

/** With `cut`, a share from 0 to 1, only that much of the journal's last line is left. Says whether it was killed. */
export async function killAtPoint(story, point, cut) {
  const project = await story.prepare();
  const { ended, points } = await runLogged(story, project, { TFLO_FAULT: point });
  // Work that runs side by side can save a step, such as a second update of the card.
  const isReached = points.includes(point);
  assert.deepEqual([ended.signal, ended.code], isReached ? ['SIGKILL', null] : [null, 0], ended.all);
  // After the very first line, `memory.dir` has no link to the journal yet.
  const journal = path.join(project.dir, '.git/tflo/project/data/tickets/1/transitions.jsonl');
  if (isReached && cut !== undefined) cutLastLine(journal, cut);
  await recoverAndCheck(story, project);
  return isReached;
}

function cutLastLine(file, share) {
  const start = readFileSync(file).lastIndexOf('\n', -2) + 1;
  truncateSync(file, start + Math.floor((statSync(file).size - start) * share));
}

/**
 * Kills it `delayMs` after its `count`th fault point, which spreads the moments over the whole run however
 * fast the machine is. With `whole`, git and the agent die with it; otherwise they go on.
 */
export async function killAtMoment(story, { count, delayMs, whole }) {
  const project = await story.prepare();
  const log = path.join(scratchFolder('points'), 'points');
  const running = project.run(story.command, { env: { TFLO_FAULT_LOG: log } });
  const passed = () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').length - 1 : 0);
  await eventually('the moment', () => passed() >= count || running.child.exitCode !== null);
  await new Promise((resolve) => setTimeout(resolve, delayMs));
  running.child.kill('SIGKILL');
  for (const pid of whole ? processesOf(project) : []) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  }
  const { signal } = await running;
  await recoverAndCheck(story, project);
  return signal === 'SIGKILL';
}
