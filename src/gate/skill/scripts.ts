// Runs a skill's own tests on a copy of it, so that what they write never reaches the skill.
import { chmod, cp, lstat, mkdir, readdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import type { DeniedRun } from '../../model/denials.ts';
import { cancelled, failed, failure, type Result } from '../../model/failure.ts';
import type { ProcessResult } from '../../model/ports/processes.ts';
import { diskFailure, ifExists, isInside, removeAll } from '../../support/files.ts';
import { duration } from '../../support/time.ts';
import { notStarted } from '../checks/outcomes.ts';
import { shellWord } from '../checks/run-checks.ts';
import type { GateEnvironment } from '../checks/types.ts';
import { relevantOutput } from '../relevant-output.ts';
import { maxEntries, walk } from './structure.ts';

export interface ScriptRun {
  /** Relative to the skill's folder. */
  file: string;
  command: string;
  /** Absent when the script was stopped. */
  exitCode?: number;
  passed: boolean;
  durationMs: number;
  /** The output, shortened by `relevantOutput`. */
  output: string;
}

interface ScriptOptions extends Pick<
  GateEnvironment,
  'processes' | 'denials' | 'scope' | 'logFile' | 'onActivity'
> {
  dir: string;
  /** The copy is made in this folder. The caller removes it. */
  scratch: string;
  /** The limit applies to each script separately. */
  timeoutMs: number;
}

const maxOutputLength = 16 * 1024 * 1024;

export async function runSkillScripts(options: ScriptOptions): Promise<Result<ScriptRun[]>> {
  const { processes, scope, timeoutMs } = options;
  if (scope.signal.aborted) return cancelled();
  const copy = await copySkill(path.resolve(options.dir), path.resolve(options.scratch)).catch(diskFailure);
  if (failed(copy)) return copy;
  if (copy.scripts.length === 0) return [];
  const bash = await processes.locate('bash');
  const shell = bash ?? (await processes.locate('sh'));
  if (shell === undefined)
    return failure(
      'missing',
      "The skill's test scripts need bash or sh, and neither was found.",
      'Install bash, which on Windows comes with Git, and put it on PATH.',
    );

  const whyStopped: Partial<Record<ProcessResult['ended'], string>> = {
    flooded: 'The script printed without end, and was stopped.',
    timeout: `The script timed out after ${duration(timeoutMs)}, and was stopped.`,
  };
  const runs: ScriptRun[] = [];
  let deniedRun: DeniedRun | undefined;
  for (const [index, file] of copy.scripts.entries()) {
    const command = `${bash === undefined ? 'sh' : 'bash'} ${shellWord(file, 'linux')}`;
    options.onActivity(`Running ${command}`);
    const result = await processes.runUntrusted({
      kind: 'skill-test',
      worktree: copy.top,
      // The `./` keeps a file name from being read as an option.
      command: [shell, `./${file}`],
      cwd: copy.top,
      scope,
      env: { CI: 'true', TMPDIR: copy.temporary },
      timeoutMs,
      maxOutputLength,
      logFile: options.logFile(`script-${index + 1}-${file.replace(/[^\w.-]/g, '-').slice(-80)}`),
    });
    const { ended, durationMs } = result;
    if (ended === 'cancelled') return cancelled();
    if (ended === 'not-started') return notStarted(command, result.output);
    // A script that is being stopped can still trap the signal and exit with 0.
    const exitCode = ended === 'exited' ? result.exitCode : undefined;
    const output = [relevantOutput(result.output), whyStopped[ended]].filter(Boolean).join('\n');
    runs.push({ file, command, exitCode, passed: exitCode === 0, durationMs, output });
    const { denials = [] } = result;
    if (exitCode === 0) await options.denials.recordAsHarmless({ kind: 'skill-test' }, denials);
    else if (denials.length > 0)
      deniedRun = {
        kind: 'skill-test',
        ran: { command, exitCode, output },
        denials: [...(deniedRun?.denials ?? []), ...denials],
      };
  }
  return (deniedRun && (await options.denials.explain(deniedRun))) ?? runs;
}

/** Copies the skill to `top`, and makes an empty temporary folder. Both arguments must be absolute. */
async function copySkill(dir: string, scratch: string) {
  // The user may choose `scratch`, so tflo only ever replaces a subfolder that has its own name.
  const subfolder = path.join(scratch, `tflo-${path.basename(dir)}`);
  if (isInside(dir, subfolder) || isInside(subfolder, dir))
    return failure('usage', `The scratch folder ${scratch} overlaps the skill's.`, 'Name another one.');
  const source = await ifExists(realpath(dir));
  if (source === undefined) return failure('missing', `There is no skill at ${dir}.`, 'Check its path.');
  const entries = await walk(source);
  if (entries === undefined)
    return failure(
      'refused',
      `${dir} holds more than ${maxEntries} files and folders, too many for a skill.`,
      'Remove what the skill does not need.',
    );

  const [top, temporary] = [path.join(subfolder, 'copy', path.basename(dir)), path.join(subfolder, 'tmp')];
  const clear = () => removeAll(subfolder);
  await clear().catch(() => makeWritable(subfolder).then(clear));
  await mkdir(temporary, { recursive: true });
  await cp(source, top, { recursive: true, verbatimSymlinks: true });
  const scripts = entries.filter(({ file, kind }) => kind === 'file' && file.endsWith('.test.sh'));
  return { top, temporary, scripts: scripts.map(({ file }) => file) };
}

/** A skill's test may leave a read-only folder behind, which cannot be emptied until it is writable. */
async function makeWritable(folder: string): Promise<void> {
  // The skill's author may have left a link here.
  if (!(await lstat(folder)).isDirectory()) return;
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (entry.isDirectory()) await makeWritable(path.join(folder, entry.name));
}
