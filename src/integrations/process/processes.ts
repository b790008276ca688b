import type { Environment, Processes } from '../../model/ports/processes.ts';
import { childEnvironment } from './environment.ts';
import { thisHost } from './host.ts';
import { locate } from './locate.ts';
import { runProcess } from './run.ts';
import { sweep } from './sweep.ts';

/** `recordsDir` holds a small file for each running child. Every tflo that may sweep must name the same one. */
export function createProcesses(options: { env: Environment; recordsDir: string }): Processes {
  const { env, recordsDir } = options;
  return {
    run: (spec) => runProcess(spec, options),
    sweep: (marker) => sweep(marker, recordsDir, env),
    locate: (program, cwd) => locate(program, cwd, childEnvironment(env, {}, thisHost.platform), thisHost),
  };
}
