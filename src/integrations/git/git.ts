import { failed, type Result } from '../../model/failure.ts';
import type { PathList } from '../../model/ports/git.ts';
import { pathList } from '../../support/path-list.ts';
import { fields } from './output.ts';
import { readGit, runGit, type GitOutput, type RunOptions } from './run.ts';

type Args = readonly string[];

/** Git in one folder, with tflo's precautions. */
export interface Git {
  readonly options: RunOptions;
  /** The same with other options. `env` and `config` add to what is there. */
  with(options: Partial<RunOptions>): Git;
  /** For a command whose exit code is an answer. */
  run(args: Args): Promise<Result<GitOutput>>;
  /** Standard output without its last line break. Any exit code but 0 is a failure. */
  read(args: Args): Promise<Result<string>>;
  /** The same, where every failure just means that there is no such thing. */
  find(args: Args): Promise<string | undefined>;
  /** The fields printed by a command that was given `-z`. */
  list(args: Args): Promise<Result<string[]>>;
  /** The same for one that lists a whole repository. */
  paths(args: Args): Promise<Result<PathList>>;
  /** Runs commands in turn, until one fails. */
  do(...commands: Args[]): Promise<Result>;
}

export function createGit(options: RunOptions): Git {
  const git: Git = {
    options,
    with: (more) =>
      createGit({
        ...options,
        ...more,
        env: { ...options.env, ...more.env },
        config: [...(options.config ?? []), ...(more.config ?? [])],
      }),
    run: (args) => runGit(args, options),
    async read(args) {
      const output = await readGit(args, options);
      return failed(output) ? output : output.replace(/\n$/, '');
    },
    async find(args) {
      const output = await git.read(args);
      return failed(output) ? undefined : output;
    },
    async list(args) {
      const output = await readGit(args, options);
      return failed(output) ? output : fields(output);
    },
    async paths(args) {
      const output = await readGit(args, options);
      return failed(output) ? output : pathList(output);
    },
    async do(...commands) {
      for (const args of commands) {
        const output = await readGit(args, options);
        if (failed(output)) return output;
      }
      return undefined;
    },
  };
  return git;
}

/** Defines the git command `tflo-shell`, which runs a command line in git's own shell. Windows has that shell too. */
export function shellAlias(command: string): string {
  return `alias.tflo-shell=!${command}`;
}
