import { appendFileSync, chmodSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { barePath, scratchFolder, writeFiles } from '../../helpers/scratch.js';

/** `env` with a `PATH` from which a program can be taken away, and whose git notes each run. */
export function ownPrograms(env) {
  const [bin, aside] = [scratchFolder('programs'), scratchFolder('aside')];
  const runs = path.join(aside, 'git-runs');
  for (const name of readdirSync(barePath).filter((each) => each !== 'git'))
    symlinkSync(path.join(barePath, name), path.join(bin, name));
  writeFiles(bin, {
    git: `#!/bin/sh\necho "$PWD $*" >> "${runs}"\nexec "${path.join(barePath, 'git')}" "$@"\n`,
  });
  chmodSync(path.join(bin, 'git'), 0o755);
  appendFileSync(runs, '');
  return {
    env: { ...env, PATH: env.PATH.replace(barePath, bin) },
    remove: (name) => renameSync(path.join(bin, name), path.join(aside, name)),
    restore: (name) => renameSync(path.join(aside, name), path.join(bin, name)),
    gitRunsIn: (folder) =>
      readFileSync(runs, 'utf8')
        .split('\n')
        .filter((line) => line.includes(folder)),
  };
}
