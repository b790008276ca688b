// Runs one command in the gate's worktree, and gathers its exit code, test results and linter errors.
import { cancelled, type Result } from '../../model/failure.ts';
import type { UntrustedSpec } from '../../model/ports/processes.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { plural } from '../../support/text.ts';
import { minutesToMs } from '../../support/time.ts';
import { relevantOutput } from '../relevant-output.ts';
import { createOutputReader } from '../results/output.ts';
import type { CommandLocation } from '../results/paths.ts';
import { createCutShortWatch } from '../results/phrases.ts';
import { didPass, notStarted, treeNames } from './outcomes.ts';
import { watchReports } from './reports.ts';
import type { CheckRun, GateEnvironment, Tree } from './types.ts';

/** This is far more than a suite of 60,000 tests prints. */
const maxOutputLength = 256 * 1024 * 1024;

export interface CheckContext {
  environment: GateEnvironment;
  tree: Tree;
  worktree: Worktree;
  location: CommandLocation;
}

export interface Command {
  name: string;
  command: string;
  report?: string;
  /** The default is the project's folder in the checks' worktree. */
  cwd?: string;
  /** A check must leave no process running and no tracked file changed. `build` and the services may. */
  kind: 'check' | 'build' | 'service';
  options?: Partial<Pick<UntrustedSpec, 'timeoutMs' | 'access' | 'env'>>;
}

export async function runCommand(
  { environment, tree, worktree, location }: CheckContext,
  { name, command, report, kind, cwd = worktree.dir, options }: Command,
): Promise<Result<CheckRun>> {
  const reader = createOutputReader(location);
  const watch = createCutShortWatch(command);
  const listen = (stream: 'stdout' | 'stderr') => (line: string) => {
    reader.onLine(line, stream);
    watch.onLine(line);
  };
  const readReports = report === undefined ? undefined : await watchReports(report, location);
  environment.onActivity(`Running ${name} on ${treeNames[tree]}: ${command}`);
  const result = await environment.processes.runUntrusted({
    kind,
    worktree: worktree.root,
    command,
    cwd,
    scope: environment.scope,
    env: {
      CI: 'true',
      TFLO_SLOT: String(worktree.slot),
      ...(kind === 'service' && { TFLO_WORKTREE: worktree.dir }),
      ...options?.env,
    },
    access: options?.access,
    timeoutMs: options?.timeoutMs ?? minutesToMs(environment.settings.limits.checkMinutes),
    maxOutputLength,
    logFile: environment.logFile(`${tree}-${name.replace(/[^\w.-]/g, '-')}`),
    onLine: listen('stdout'),
    onErrorLine: listen('stderr'),
  });
  const { ended, exitCode, durationMs, leftRunning = 0 } = result;
  if (ended === 'cancelled') return cancelled();
  if (ended === 'not-started') return notStarted(name, result.output);

  const run: CheckRun = {
    name,
    command,
    tree,
    ended,
    exitCode,
    durationMs,
    output: relevantOutput(result.output),
    ...reader.finish(),
    isCutShort: watch.isCutShort(),
    faults: [],
    denials: result.denials,
  };
  const reported = ended === 'exited' ? await readReports?.() : undefined;
  if (reported && 'problem' in reported) {
    // A missing report matters only after exit code 0. Otherwise the failure itself is the finding.
    if (exitCode === 0) run.faults.push({ kind: 'report', what: reported.problem });
  } else if (reported) run.tests = reported;
  const leftBehind = `left ${plural(leftRunning, 'process', 'processes')} running, which tflo stopped`;
  if (leftRunning > 0) run.faults.push({ kind: 'processes', what: leftBehind });
  if (kind !== 'service' && didPass(run))
    await environment.denials.recordAsHarmless({ kind, name }, run.denials);
  return run;
}
