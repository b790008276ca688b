import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Environment } from '../../model/ports/processes.ts';
import { exists } from '../../support/files.ts';
import { gitEnvironment } from './environment.ts';
import { catchDiskErrors, noGit } from './failures.ts';
import { createGit } from './git.ts';
import { readIdentity } from './identity.ts';

/** Makes `folder` a repository with one commit, for the demo. The user's signing and global hooks are off in it. */
export function initRepository(folder: string, env: Environment, message: string): Promise<Result> {
  return catchDiskErrors(initialise(path.resolve(folder), env, message));
}

async function initialise(folder: string, env: Environment, message: string): Promise<Result> {
  if (await exists(path.join(folder, '.git'))) {
    return failure('usage', `${folder} is a git repository already.`, 'Choose a new or empty folder.');
  }
  await mkdir(folder, { recursive: true });
  // The user's global ignore rules must not keep files out of the commit.
  const config = ['core.excludesFile=', 'user.useConfigOnly=true'];
  const git = createGit({ binary: 'git', cwd: folder, baseEnv: gitEnvironment(env), config });
  if ((await git.find(['version'])) === undefined) return noGit();
  // The template is empty, since the user's own may contain hooks.
  const initFailure = await git.do(['init', '--quiet', '--template=', '--initial-branch=main']);
  if (failed(initFailure)) return initFailure;
  const hooks = path.join(folder, '.git', 'hooks');
  await mkdir(hooks, { recursive: true });
  const identity = failed(await readIdentity(git)) && { 'user.name': 'tflo', 'user.email': 'tflo@localhost' };
  const settings = { 'commit.gpgSign': 'false', 'core.hooksPath': hooks, ...identity };
  const configure = Object.entries(settings).map((entry) => ['config', ...entry]);
  const stageFailure = await git.do(...configure, ['add', '-A']);
  return stageFailure ?? git.with({ input: message }).do(['commit', '--quiet', '--allow-empty', '--file=-']);
}
