import type { Environment, ProcessRunner } from '../../model/ports/processes.ts';
import { locate } from './locate.ts';
import { thisMachine } from './machine.ts';
import { runProcess } from './run.ts';
import { sweep } from './sweep.ts';

/**
 * Implements the `ProcessRunner` port. `recordsDir` holds a small file for each running child. Every tflo that may
 * sweep must use the same folder.
 */
export function createProcessRunner(options: { env: Environment; recordsDir: string }): ProcessRunner {
  const { env, recordsDir } = options;
  return {
    run: (prepared) => runProcess(prepared, options),
    sweep: (processTag) => sweep(processTag, recordsDir, env),
    locate: (program, cwd) => locate(program, cwd, env, thisMachine),
  };
}
