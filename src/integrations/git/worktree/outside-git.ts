// tflo's own git commands in a worktree run outside the sandbox, on files that were written inside it. Git starts
// filters, merge drivers and login helpers in the worktree's folder, where a relative path or a tool's settings file
// would be the ticket's. So with the sandbox on, each of those programs is started in another folder.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { diskFailure } from '../../../support/files.ts';
import { memoize } from '../../../support/memoize.ts';
import { listConfig, type ConfigEntry } from '../config-guard/settings.ts';
import type { Git } from '../git.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { confirmAllSubmodules } from './foreign-repositories.ts';

type Folders = Pick<PoolWorktree, 'context' | 'root' | 'gitDir'>;
type Setting = [key: string, value: string];

const startsNoProgram = ['config', 'for-each-ref', 'rev-parse', 'symbolic-ref', 'update-ref'];
/** `status` would too, but tflo always gives it `--ignore-submodules=dirty`. */
const entersSubmodules = ['add', 'commit', 'submodule'];

/** Returns the `prepare` option for git in this worktree. It reads the user's config once. */
export function outsideGit(worktree: Folders): NonNullable<Git['options']['prepare']> {
  const { context, root } = worktree;
  const emptyFolder = path.join(context.dataDir, 'empty');
  const settingsByLogin = memoize<Setting[]>();

  async function readSettings(env: Record<string, string>): Promise<Result<Setting[]>> {
    await mkdir(emptyFolder, { recursive: true, mode: 0o500 });
    const config = await listConfig(context.git.with({ cwd: root, env }));
    return failed(config) ? config : movedPrograms(config, context.root);
  }

  async function prepare(git: Git, [name = '']: readonly string[]): Promise<Result<Git>> {
    if (startsNoProgram.includes(name)) return git;
    const env = { ...git.options.baseEnv, ...git.options.env };
    const login = `${env.GIT_CONFIG_COUNT ?? ''} ${env.GIT_CONFIG_PARAMETERS ?? ''}`;
    const settings = await settingsByLogin(login, () => readSettings(git.options.env ?? {}));
    if (failed(settings)) return settings;
    const searchPath = env.PATH?.split(path.delimiter).map((folder) => path.resolve(context.root, folder));
    const safe = git.with({
      env: {
        ...asVariables(settings, Number(env.GIT_CONFIG_COUNT ?? 0)),
        ...(searchPath && { PATH: searchPath.join(path.delimiter) }),
        ...{
          TFLO_GIT_ROOT: git.options.env?.GIT_WORK_TREE ?? root,
          TFLO_GIT_CHECKOUT: context.root,
          TFLO_GIT_EMPTY: emptyFolder,
        },
      },
    });
    if (!entersSubmodules.includes(name)) return safe;
    return (await confirmAllSubmodules(worktree, safe.with({ input: undefined }))) ?? safe;
  }

  return (git, args) => prepare(git, args).catch(diskFailure);
}

/** Options of the form `-c` win over these, and unlike them could not carry a filter name that contains `=`. */
function asVariables(settings: readonly Setting[], first: number): Record<string, string> {
  const variables: Record<string, string> = { GIT_CONFIG_COUNT: String(first + settings.length) };
  for (const [index, [key, value]] of settings.entries()) {
    variables[`GIT_CONFIG_KEY_${first + index}`] = key;
    variables[`GIT_CONFIG_VALUE_${first + index}`] = value;
  }
  return variables;
}

const forgetWorktree = 'unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE';
const inCheckout = `cd "$TFLO_GIT_CHECKOUT" || exit; ${forgetWorktree}; `;
/** For a submodule's file, this is the same submodule in the checkout. */
const inSameFolderOfCheckout = `cd "$TFLO_GIT_CHECKOUT\${PWD#"$TFLO_GIT_ROOT"}" || exit; ${forgetWorktree}; TFLO_GIT_ROOT=$TFLO_GIT_CHECKOUT; `;
/**
 * Git LFS takes its server from the checkout's `.lfsconfig`, which it finds in the index. It must not see the
 * checkout's files, since it would take the size of one for that of its input.
 */
const withCheckoutsIndex = `${inSameFolderOfCheckout}GIT_DIR=$(git rev-parse --absolute-git-dir) && cd "$TFLO_GIT_EMPTY" || exit; export GIT_DIR GIT_WORK_TREE="$PWD"; `;
/** A merge driver may write to the merged file's own path, so it must not start in the checkout. */
const inEmptyFolder = 'export TFLO_GIT_MERGE="$PWD"; cd "$TFLO_GIT_EMPTY" || exit; ';

/** Returns the settings that override those of `config` which name a program. */
function movedPrograms(config: readonly ConfigEntry[], checkout: string): Setting[] {
  const inEffect = new Map(config.map(({ key, value }) => [key, value]));
  const moved = [...inEffect].flatMap(([key, value]): Setting[] => {
    const command = value === '' ? undefined : movedCommand(key, value, checkout);
    return command === undefined ? [] : [[key, command]];
  });
  const helpers = config.filter(({ key }) => /^credential\.(.*\.)?helper$/s.test(key));
  if (!helpers.some(({ value }) => value.startsWith('!'))) return moved;
  // Helpers add up, and an empty one clears the list.
  const movedHelpers = helpers.map(({ key, value }): Setting => [
    key,
    value.replace(/^!/, () => `!${inCheckout}`),
  ]);
  return [...moved, ['credential.helper', ''], ...movedHelpers];
}

function movedCommand(key: string, command: string, checkout: string): string | undefined {
  if (/^filter\..*\.(clean|smudge|process)$/s.test(key)) {
    // git-annex reads the file itself, and loads no code from its folder.
    if (/^git[- ]annex /.test(command)) return undefined;
    return (/\bgit[- ]lfs\b/.test(command) ? withCheckoutsIndex : inSameFolderOfCheckout) + command;
  }
  // Git names the three versions of a file by paths from the worktree's root.
  if (/^merge\..*\.driver$/s.test(key))
    return inEmptyFolder + command.replace(/(["']?)(%[OAB])\1/g, '"$$TFLO_GIT_MERGE"/$2');
  if (key === 'core.sshcommand') return inCheckout + command;
  // These run without a shell.
  if (/^(gpg\.(.*\.)?program|gpg\.ssh\.defaultkeycommand|core\.askpass)$/.test(key))
    return /^[\w.][^\s/]*\//.test(command) ? `${checkout}/${command}` : undefined;
  return undefined;
}
