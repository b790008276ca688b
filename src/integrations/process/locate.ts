import type { Environment } from '../../model/ports/processes.ts';
import { foldersIn } from './usual-folders.ts';
import { readVariable } from '../../support/variables.ts';
import type { Host } from './host.ts';
import { usualFolders } from './usual-folders.ts';

/** A name is looked for on `PATH` and then in the usual folders. A path is taken as it is, from `cwd`. */
export async function locate(
  program: string,
  cwd: string | undefined,
  env: Environment,
  host: Host,
): Promise<string | undefined> {
  const { path, platform } = host;
  const names =
    platform === 'win32' ? windowsNames(program, readVariable(env, 'PATHEXT', platform)) : [program];
  const findIn = (folders: string[]) =>
    firstProgram(
      folders.flatMap((folder) => names.map((name) => path.resolve(folder, name))),
      host,
    );
  if (path.basename(program) !== program) return findIn([cwd ?? '.']);
  const onPath = await findIn(foldersIn(readVariable(env, 'PATH', platform), host));
  return onPath ?? findIn(await usualFolders(env, host));
}

/** Never the bare name: beside `claude.cmd`, npm puts a `claude` that only a POSIX shell can run. */
function windowsNames(program: string, pathExt: string | undefined): string[] {
  const endings = (pathExt?.trim() ? pathExt : '.COM;.EXE;.BAT;.CMD')
    .toLowerCase()
    .split(';')
    .filter(Boolean);
  const hasEnding = endings.some((ending) => program.toLowerCase().endsWith(ending));
  return hasEnding ? [program] : endings.map((ending) => program + ending);
}

async function firstProgram(files: string[], host: Host): Promise<string | undefined> {
  for (const file of files) if ((await host.kindOf(file)) === 'program') return file;
  return undefined;
}
