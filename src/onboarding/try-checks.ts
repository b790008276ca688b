// For `init` and `doctor`: runs the `setup` command and the checks on the base, and tries a commit, all on a temporary branch.
import path from 'node:path';
import { gateEnvironmentFor } from '../effects/gate/environment.ts';
import { titleFor } from '../effects/pull-request/titles.ts';
import { explainDenials } from '../gate/checks/denials.ts';
import { didPass } from '../gate/checks/outcomes.ts';
import { runChecksOnCommit } from '../gate/checks/run-checks.ts';
import type { CheckResult } from '../gate/checks/types.ts';
import { findBaseFault } from '../gate/rules/checks.ts';
import { describeCommand, howItEnded } from '../gate/wording.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import type { Scope } from '../model/ports/processes.ts';
import type { Worktree } from '../model/ports/worktrees.ts';
import type { Project } from '../model/project.ts';
import { resultSources } from '../model/proof.ts';
import type { Services } from '../model/services.ts';
import { checksOf } from '../model/settings.ts';
import { prepareMemoryDir } from '../store/layout.ts';
import { removeAll } from '../support/files.ts';
import { withLock } from '../support/lock.ts';
import { writeInside } from '../support/paths.ts';
import { clipMiddle, digest } from '../support/text.ts';
import { duration } from '../support/time.ts';
import type { ReportDiagnosis } from './diagnosis.ts';

export async function tryChecksOnBase(
  project: Project,
  services: Services,
  commit: string,
  report: ReportDiagnosis,
): Promise<void> {
  const { layout, host, folder } = project;
  // `holder` reserves the worktree. The names never vary, so the next `doctor` cleans up after a killed one.
  const holder = `doctor${digest(folder)}`;
  const branch = `tflo-doctor-${digest(folder).slice(0, 6)}`;
  const scope = { processTag: holder, signal: host.signal };
  const logDir = layout.doctor;
  const logFile = (name: string) => path.join(logDir, `${name}.log`);

  async function cleanUp(): Promise<Result> {
    await services.processes.sweep(holder);
    const problem = await services.worktrees.release('work', holder);
    const head = await services.repository.branchHead(branch);
    return problem ?? (head === undefined ? undefined : services.repository.deleteBranch(branch, head));
  }

  async function runChecksAndCommit(): Promise<Result> {
    const request = { pool: 'work', holder, commit, branch, scope, logFile: logFile('setup') } as const;
    const acquired = await services.worktrees.acquire(request);
    if (failed(acquired)) return acquired;
    const onActivity = (text: string) => host.onProgress({ kind: 'activity', id: '', text });
    const environment = {
      ...gateEnvironmentFor(services, { holder, scope, logFile, onActivity }),
      checkOut: () => Promise.resolve(acquired),
    };
    const checks = checksOf(services.settings);
    const results = await runChecksOnCommit(environment, { tree: 'base', commit, checks });
    if (failed(results)) return results;
    for (const each of new Set(results.values()))
      report(
        `check ${each.run.name}`,
        (await explainDenials(environment, [each])) ?? describeCheck(each, logDir),
      );
    report('commit', await tryCommit(services, acquired.worktree, scope));
    return undefined;
  }

  await prepareMemoryDir(layout);
  const problem = await withLock(
    layout.lock('doctor'),
    async () => {
      await removeAll(logDir);
      const result = (await cleanUp()) ?? (await runChecksAndCommit());
      return (await cleanUp()) ?? result;
    },
    { signal: host.signal },
  );
  if (problem) report('worktree', problem);
}

/** The failure is `missing` if the gate could not tell a change's faults from those of the base. */
function describeCheck(result: CheckResult, logDir: string): Result<string> {
  const { run, repeat = run } = result;
  if (didPass(repeat)) {
    const results =
      run.name === 'test' ? `; its results come from ${resultSources[repeat.tests.source]}` : '';
    return `\`${run.command}\` passes on the base${didPass(run) ? '' : ' at the second try'}, in ${duration(repeat.durationMs)}${results}`;
  }
  const fix = `Fix that on the base branch, or fix the command in tflo.json. If it needs an ignored file, such as .env, list that under "copy". The whole output is in ${logDir}.`;
  const cause = `On the base, ${describeCommand(repeat)} ${howItEnded(repeat)}.`;
  return failure(
    findBaseFault(result) === undefined ? 'refused' : 'missing',
    `${cause}\n${clipMiddle(repeat.output, 800)}`.trim(),
    fix,
  );
}

async function tryCommit(
  { settings, denials }: Services,
  worktree: Worktree,
  scope: Scope,
): Promise<Result<string>> {
  const file = path.join(worktree.dir, 'tflo-doctor.txt');
  await writeInside(worktree.root, file, 'A trial commit by tflo doctor. It is thrown away.\n');
  const message = titleFor(settings.titles.commit, { id: '1', type: 'code', title: 'try a commit' });
  const result = await worktree.commit(message, { scope });
  if (failed(result)) return result;
  if ('commit' in result) return `A trial commit, "${message}", was accepted`;
  const ran = { command: 'git commit', output: result.output };
  const denied = await denials.explain({
    kind: 'git-hook',
    denials: result.denials ?? [],
    ran,
    isOnBase: true,
  });
  if (denied) return denied;
  const cause = `The ${result.refusedBy} hook refuses a harmless commit:\n${clipMiddle(result.output, 800)}`;
  return failure(
    'refused',
    cause,
    'Make the hook work in a fresh worktree; "setup" and "copy" in tflo.json can give it what it needs.',
  );
}
