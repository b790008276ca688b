// Runs some checks on one commit: checks it out, starts the services, builds, runs the checks and stops the
// services. A failed test run is repeated once, to detect flaky tests.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { SetupFailure } from '../../model/ports/worktrees.ts';
import type { Check } from '../../model/settings.ts';
import { exists } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import { singleQuoted } from '../../support/text.ts';
import { relevantOutput } from '../relevant-output.ts';
import { didPass, failuresIn } from './outcomes.ts';
import { runCommand, type CheckContext, type Command } from './run-command.ts';
import type { CheckResult, CheckRun, GateEnvironment, Tree } from './types.ts';

export interface CheckRequest {
  /** Which version of the files `commit` holds. */
  tree: Tree;
  commit: string;
  checks: readonly Check[];
  /** Paths from the repository's root. A check that has a `files` command runs only these. */
  onlyFiles?: readonly string[];
  /** A test in one of these files is expected to fail, so that is no reason to repeat the run. */
  editedFiles?: readonly string[];
  /** Changes to how the checks' own commands run. */
  options?: Command['options'];
}

/** Results by the name of their check. */
export type CheckResults = Map<string, CheckResult>;

const treesThatShouldFail: Tree[] = ['new-tests', 'base-challenge', 'broken'];
const maxLockWaitMs = 12 * 3_600_000;
/** Windows allows a command line 8,191 characters. */
const maxFileListLength = 6000;

export async function runChecksOnCommit(
  environment: GateEnvironment,
  request: CheckRequest,
): Promise<Result<CheckResults>> {
  const results = await runOnce(environment, request);
  if (failed(results) || treesThatShouldFail.includes(request.tree)) return results;
  const checks = request.checks.filter(({ name }) => mayBeFlaky(results.get(name), request));
  if (checks.length === 0) return results;
  // Without a clean worktree, code that works only the second time would look like a flaky test.
  const repeats = await runOnce(withLogSuffix(environment, 'again'), { ...request, checks });
  if (failed(repeats)) return repeats;
  for (const [name, { run: repeat, isBlocked }] of repeats) {
    const first = results.get(name);
    if (first && !isBlocked) results.set(name, { ...first, repeat });
  }
  return results;
}

function mayBeFlaky(result: CheckResult | undefined, { editedFiles = [] }: CheckRequest): boolean {
  if (!result || result.isBlocked) return false;
  const { run } = result;
  const failures = failuresIn(run);
  if (failures.length > 0 && failures.every(({ file = '' }) => editedFiles.includes(file))) return false;
  const isTestRun = run.name === 'test' || run.tests.source !== 'exit-code';
  const didLoad = !run.tests.tests.some(({ isLoadFailure }) => isLoadFailure);
  return isTestRun && didLoad && !didPass(run) && run.ended === 'exited' && run.faults.length === 0;
}

async function runOnce(environment: GateEnvironment, request: CheckRequest): Promise<Result<CheckResults>> {
  const checkedOut = await environment.checkOut(request.commit);
  if (failed(checkedOut)) return checkedOut;
  const { worktree, setupFailure } = checkedOut;
  if (setupFailure) return blockedBy(setupRun(request.tree, setupFailure), request);
  const files = await environment.repository.listFiles(request.commit);
  if (failed(files)) return files;
  const location = { root: worktree.root, dir: worktree.dir, files };
  const context = { environment, tree: request.tree, worktree, location };

  const runAll = () => checkWithServices(context, request);
  if (!request.checks.some(({ exclusive }) => exclusive)) return runAll();
  // The lock covers the services too, because they are usually what cannot be shared.
  const lock = path.join(environment.lockFolder, 'exclusive');
  return withLock(lock, runAll, { timeoutMs: maxLockWaitMs, signal: environment.scope.signal });
}

async function checkWithServices(
  context: CheckContext,
  request: CheckRequest,
): Promise<Result<CheckResults>> {
  const { environment, worktree } = context;
  const { up, down } = environment.settings.services;
  if (up === undefined && down === undefined) return buildAndCheck(context, request);
  // The services run outside the sandbox, so they must not run the ticket's files.
  const { baseWorktree, processes } = environment;
  const acquire = async (): ReturnType<GateEnvironment['checkOut']> =>
    processes.isSandboxed ? baseWorktree.acquire(worktree.slot, request.commit) : { worktree };
  const release = async () => (processes.isSandboxed ? baseWorktree.release(worktree.slot) : undefined);

  // After a crash, `down` gets the worktree in which `up` ran, as it was left.
  const servicesUpFile = path.join(environment.lockFolder, `services-up-${worktree.slot}`);
  const left = (await exists(servicesUpFile)) ? await acquire() : undefined;
  if (failed(left)) return left;
  if (left) await stopServices(context, left.worktree.dir, servicesUpFile);
  const acquired = (await release()) ?? (await acquire());
  try {
    if (failed(acquired)) return acquired;
    if (acquired.setupFailure) return blockedBy(setupRun('base', acquired.setupFailure), request);
    const { dir } = acquired.worktree;
    await mkdir(environment.lockFolder, { recursive: true });
    await writeFile(servicesUpFile, '');
    try {
      const started = await runService(context, 'up', dir, environment.scope.signal);
      if (failed(started)) return started;
      return started && !didPass(started)
        ? blockedBy(started, request)
        : await buildAndCheck(context, request);
    } finally {
      await stopServices(context, dir, servicesUpFile);
    }
  } finally {
    // If this fails, the next run in this slot releases the worktree.
    void (await release());
  }
}

const servicesTag = ({ scope }: GateEnvironment) => `${scope.processTag}/services`;

async function runService(context: CheckContext, which: 'up' | 'down', cwd: string, signal: AbortSignal) {
  const { environment } = context;
  const command = environment.settings.services[which];
  if (command === undefined) return undefined;
  const scope = { processTag: servicesTag(environment), signal };
  const tagged = { ...context, environment: { ...environment, scope } };
  return runCommand(tagged, { name: `services.${which}`, command, kind: 'service', cwd });
}

async function stopServices(context: CheckContext, cwd: string, servicesUpFile: string): Promise<void> {
  // `down` gets its own signal so that a pause cannot cancel it. Only `down` can stop a container.
  // A failed `down` says nothing about the change. The sweep below ends the processes that it missed.
  void (await runService(context, 'down', cwd, new AbortController().signal));
  await context.environment.processes.sweep(servicesTag(context.environment));
  await rm(servicesUpFile, { force: true });
}

async function buildAndCheck(context: CheckContext, request: CheckRequest): Promise<Result<CheckResults>> {
  const { build } = context.environment.settings;
  if (build !== undefined) {
    const built = await runCommand(context, { name: 'build', command: build, kind: 'build' });
    if (failed(built)) return built;
    // On source broken on purpose, the checks run even if the build fails, since the tests may not use its output.
    if (!didPass(built) && request.tree !== 'broken') return blockedBy(built, request);
  }
  const results: CheckResults = new Map();
  // `git status` visits every file, so its result after one check also serves as the state before the next.
  let changedBefore = await context.worktree.changedTracked();
  if (failed(changedBefore)) return changedBefore;
  // Every check runs, so that the agent's next attempt hears of all the failures at once.
  for (const check of request.checks) {
    const run = await runCommand(context, commandFor(check, request, context));
    if (failed(run)) return run;
    const changedAfter = await context.worktree.changedTracked();
    if (failed(changedAfter)) return changedAfter;
    run.faults.push(...fileFaults(changedBefore, changedAfter));
    results.set(check.name, { run });
    changedBefore = changedAfter;
  }
  return results;
}

function fileFaults(changedBefore: readonly string[], changedAfter: readonly string[]): CheckRun['faults'] {
  const changed = changedAfter.filter((file) => !changedBefore.includes(file));
  const what = `changed tracked files, so what it checked is not the commit: ${changed.slice(0, 5).join(', ')}`;
  return changed.length > 0 ? [{ kind: 'files', what }] : [];
}

function commandFor(
  check: Check,
  { onlyFiles = [], options }: CheckRequest,
  { location }: CheckContext,
): Command {
  const { name, run, report, files } = check;
  const list = onlyFiles
    .map((file) => shellWord(path.relative(location.dir, path.join(location.root, file))))
    .join(' ');
  const isListUsable = list !== '' && list.length <= maxFileListLength && !/[%"\n]/.test(onlyFiles.join());
  const command = files !== undefined && isListUsable ? files.replaceAll('{files}', () => list) : run;
  return { name, report, kind: 'check', command, options };
}

/** Quotes a file name, which comes from the branch and so must not act as shell syntax or an option. */
export function shellWord(file: string, platform = process.platform): string {
  const safe = (file.startsWith('-') ? `./${file}` : file).replaceAll(path.sep, '/');
  if (/^[\w./-]+$/.test(safe)) return safe;
  return platform === 'win32' ? `"${safe}"` : singleQuoted(safe);
}

/** Gives every check the result of the preparation step that failed. */
function blockedBy(run: CheckRun, { checks }: CheckRequest): CheckResults {
  const result = { run, isBlocked: true };
  return new Map(checks.map(({ name }) => [name, result]));
}

function setupRun(tree: Tree, { command, exitCode, output, denials }: SetupFailure): CheckRun {
  return {
    name: 'setup',
    command,
    tree,
    ended: exitCode === undefined ? 'timeout' : 'exited',
    exitCode,
    durationMs: 0,
    output: relevantOutput(output),
    tests: { source: 'exit-code', tests: [], namesAll: false },
    diagnostics: [],
    missedThreshold: false,
    faults: [],
    denials,
  };
}

/** Gives a further run of the same checks its own log files. */
export function withLogSuffix(environment: GateEnvironment, suffix: string | number): GateEnvironment {
  return { ...environment, logFile: (name) => environment.logFile(`${name}-${suffix}`) };
}
