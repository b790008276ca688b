// The two gates that are compared. Each gives `{ outcome: 'passed' | 'stopped' | 'error' }`.
import path from 'node:path';
import { execa } from 'execa';
import { git, projectRoot, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { toolchainEnvironment } from '../../helpers/toolchains.js';
import { branch } from './repository.js';

export const cli = path.resolve(process.env.TFLO_BENCH_CLI ?? path.join(projectRoot, 'dist/cli.cjs'));

const timeoutMs = 300_000;
const tailLength = 1500;
const options = (cwd, env) => ({
  cwd,
  env,
  extendEnv: false,
  reject: false,
  stdin: 'ignore',
  all: true,
  timeout: timeoutMs,
});
const error = (detail) => ({ outcome: 'error', detail: detail.slice(-tailLength) });

/** Runs the same checks once in a fresh worktree, and reads nothing but their exit codes. */
export async function exitCodeGate({ dir, settings, resetFlaky }, ref = branch) {
  const worktree = scratchFolder('plain');
  const env = toolchainEnvironment();
  const shell = (command) => execa('sh', ['-c', command], options(worktree, env));
  git(dir, 'worktree', 'add', '-q', '--detach', worktree, ref);
  resetFlaky();
  try {
    const setup = await shell(settings.setup);
    if (setup.failed) return error(setup.message);
    for (const check of Object.values(settings.checks)) {
      const run = await shell(check.run ?? check);
      // The shell's 126 and 127 mean that a tool is missing, which says nothing about the change.
      if (run.timedOut || [126, 127].includes(run.exitCode)) return error(run.message);
      if (run.failed) return { outcome: 'stopped', detail: run.all.slice(-tailLength) };
    }
    return { outcome: 'passed' };
  } finally {
    git(dir, 'worktree', 'remove', '--force', worktree);
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Runs `tflo prove` with a scripted reviewer, which finds nothing but hands in the case's challenge. */
export function gateWithChallenge(repository, entry) {
  const challenges = Object.entries(entry.challenge).map(([file, content]) => ({
    file,
    content,
    why: 'It must hold.',
  }));
  const answer = JSON.stringify({ status: 'done', summary: 'See the challenge.', findings: [], challenges });
  const agent = { kind: 'command', command: [process.execPath, '-p', 'process.argv[1]', answer] };
  writeFiles(repository.dir, { 'tflo.json': JSON.stringify({ ...repository.settings, agent }) });
  return tfloGate(repository, entry, []);
}

/** Runs `tflo prove`, by default with no reviewer. A stop counts only if the exit code and the JSON agree on it. */
export async function tfloGate({ dir, commit, resetFlaky }, { type, except = [] }, flags = ['--no-review']) {
  const exceptions = except.flatMap((exception) => ['--except', exception]);
  const args = [cli, 'prove', branch, '--base', 'main', '--type', type, ...flags, '--json', ...exceptions];
  resetFlaky();
  const run = await execa(process.execPath, args, options(dir, toolchainEnvironment()));
  const proof = parsed(run.stdout);
  const blocking = proof?.findings?.filter((finding) => finding.blocking);
  if (blocking && !proof.error && proof.commit === commit) {
    if (run.exitCode === 0 && proof.pass === true) return { outcome: 'passed', blocking };
    if (run.exitCode === 1 && proof.pass === false) return { outcome: 'stopped', blocking };
  }
  return error(`${run.stderr}\n${run.stdout}\n(exit ${run.exitCode ?? run.signal})`.trim());
}
