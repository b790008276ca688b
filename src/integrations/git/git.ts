// Runs git commands with tflo's precautions and with hooks switched off. run-hooks.ts runs those that need hooks.
import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { inspect } from 'node:util';
import { simpleGit } from 'simple-git';
import { cancelled, failed, failure, messageOf, type Failure, type Result } from '../../model/failure.ts';
import type { Processes, Scope } from '../../model/ports/processes.ts';
import type { PathList } from '../../model/ports/repository.ts';
import { pathList } from '../../support/path-list.ts';
import { withProcessTag } from '../../support/process-tags.ts';
import { globalOptions } from './environment.ts';
import { commandFailure } from './failures.ts';
import { cleanOutput, collector, fromBytes, joinWithNul, splitAtNul, toBytes } from './output.ts';

type Args = readonly string[];

/** Runs git in one folder. */
export interface Git {
  readonly options: RunOptions;
  /** Returns a copy with other options. `env` and `config` are added to the existing ones. */
  with(options: Partial<RunOptions>): Git;
  /** Runs a command and leaves the exit code to the caller. It fails only if git did not run to its end. */
  run(args: Args): Promise<Result<GitOutput>>;
  /** Returns standard output without its last line break. Any exit code but 0 is a failure. */
  read(args: Args): Promise<Result<string>>;
  /** Like `read`, but returns undefined for any failure. */
  find(args: Args): Promise<string | undefined>;
  /** Returns the fields printed by a command that was given `-z`. */
  list(args: Args): Promise<Result<string[]>>;
  /** Like `list`, in a compact form for a command that lists a whole repository. */
  paths(args: Args): Promise<Result<PathList>>;
  /** Runs commands in turn, until one fails. */
  do(...commands: Args[]): Promise<Result>;
}

export function createGit(options: RunOptions): Git {
  async function run(args: Args): Promise<Result<GitOutput>> {
    const prepared = options.prepare ? await options.prepare(git.with({ prepare: undefined }), args) : git;
    return failed(prepared) ? prepared : runGit(args, prepared.options);
  }
  async function readAs<T>(args: Args, parse: (output: string) => T): Promise<Result<T>> {
    const output = await run(args);
    if (failed(output)) return output;
    return output.exitCode === 0 ? parse(output.stdout) : commandFailure(args, options.cwd, output);
  }
  const git: Git = {
    options,
    with: (overrides) =>
      createGit({
        ...options,
        ...overrides,
        env: { ...options.env, ...overrides.env },
        config: [...(options.config ?? []), ...(overrides.config ?? [])],
      }),
    run,
    read: (args) => readAs(args, (output) => output.replace(/\n$/, '')),
    async find(args) {
      const output = await git.read(args);
      return failed(output) ? undefined : output;
    },
    list: (args) => readAs(args, splitAtNul),
    paths: (args) => readAs(args, pathList),
    async do(...commands) {
      for (const args of commands) {
        const output = await git.read(args);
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

interface RunOptions {
  binary: string;
  cwd: string;
  /** The result of `gitEnvironment`. */
  baseEnv: Record<string, string>;
  /** Variables to add for this command. */
  env?: Record<string, string>;
  /** Stops git's own children when git is cancelled or times out. */
  processes?: Pick<Processes, 'sweep'>;
  /** `key=value` entries for this command alone. */
  config?: readonly string[];
  input?: string;
  /** Receives standard output as it arrives, which is then not kept. */
  onStdout?: (chunk: Buffer) => void;
  scope?: Scope;
  timeoutMs?: number;
  /** For a query about `core.hooksPath`, which tflo otherwise overrides to switch the hooks off. */
  keepsHooksPath?: boolean;
  /** Set this if ssh, gpg or a credential cache may leave a child that keeps git's output open. */
  mayLeaveChildren?: boolean;
  /** Called before each command. It returns the git that is to run it. */
  prepare?: (git: Git, args: Args) => Promise<Result<Git>>;
}

export interface GitOutput {
  exitCode: number;
  stdout: string;
  stderr: string;
}

const defaultTimeoutMs = 30 * 60_000;
const outputGraceMs = 200;
const maxStdoutBytes = 256 * 2 ** 20;
const maxStderrBytes = 256 * 2 ** 10;

async function runGit(args: Args, options: RunOptions): Promise<Result<GitOutput>> {
  const { scope, timeoutMs = defaultTimeoutMs } = options;
  // Each command gets a tag of its own, so that stopping it spares the scope's other processes.
  const processTag = `${scope ? `${scope.processTag}/` : ''}git-${randomBytes(6).toString('hex')}`;
  if (scope?.signal.aborted) return cancelled();
  const abortController = new AbortController();
  let childrenStopped: Promise<unknown> | undefined;
  const stop = () => {
    abortController.abort();
    childrenStopped ??= options.processes?.sweep(processTag);
  };
  const timer = setTimeout(stop, timeoutMs);
  scope?.signal.addEventListener('abort', stop);
  const env = withProcessTag({ ...options.baseEnv, ...options.env }, processTag);
  const output = await spawnGit(args, { ...options, env }, abortController.signal);
  clearTimeout(timer);
  scope?.signal.removeEventListener('abort', stop);
  await childrenStopped;
  if (scope?.signal.aborted) return cancelled();
  if (abortController.signal.aborted) return timedOut(args, options.cwd, timeoutMs);
  return typeof output === 'string' ? couldNotRun(args, options.cwd, output) : output;
}

export function couldNotRun([name = '']: Args, cwd: string, reason: string): Failure {
  const cause = `\`git ${name}\` could not run in ${cwd}: ${cleanOutput(reason, 300)}`;
  return failure('crashed', cause, 'Check that the folder exists and that `git status` works in it.');
}

export function timedOut([name = '']: Args, cwd: string, timeoutMs: number): Failure {
  const cause = `\`git ${name}\` did not finish within ${Math.ceil(timeoutMs / 1000)} seconds.`;
  return failure('crashed', cause, `Run \`git ${name}\` in ${cwd} to see what it waits for.`);
}

export function isTimeout({ kind, cause }: Failure): boolean {
  return kind === 'crashed' && /^`git \S*` did not finish within/.test(cause);
}

/** Returns the reason as a string if git did not start, or did not exit by itself. */
async function spawnGit(args: Args, options: RunOptions, abort: AbortSignal) {
  const [stdout, stderr] = [collector(maxStdoutBytes), collector(maxStderrBytes)];
  const streams: Readable[] = [];
  const closeStreams = () => streams.forEach((stream) => stream.destroy());
  const ending: { exitCode?: number | null } = {};
  abort.addEventListener('abort', closeStreams);
  try {
    await createSimpleGit(options, abort, (exitCode) => (ending.exitCode = exitCode))
      .outputHandler((_binary, out, err) => {
        takeOverStream(out, options.onStdout ?? stdout.add);
        takeOverStream(err, stderr.add);
        streams.push(...[out, err].filter((stream) => stream instanceof Readable));
      })
      .raw([...globalOptions(options.config ?? [], options.keepsHooksPath ?? false), ...args]);
  } catch (error) {
    return messageOf(error);
  } finally {
    closeStreams();
  }
  const { exitCode } = ending;
  if (typeof exitCode !== 'number') return 'a signal ended it.';
  if (exitCode < 0) return `${options.binary} did not start.`;
  if (stdout.isCut()) return 'it printed more than tflo can hold.';
  return { exitCode, stdout: fromBytes(stdout.bytes()), stderr: stderr.bytes().toString() };
}

function createSimpleGit(options: RunOptions, abort: AbortSignal, onExit: (exitCode: number | null) => void) {
  // With DEBUG set, simple-git prints the environment, which may hold a token.
  const env = { ...options.env, [inspect.custom]: () => '[environment]' };
  return simpleGit({
    baseDir: options.cwd,
    binary: options.binary,
    abort,
    // simple-git closes standard input only after writing something to it.
    input: () => toBytes(options.input || '\n'),
    completion: { onClose: true, onExit: options.mayLeaveChildren ? outputGraceMs : false },
    // By default simple-git treats a failure that printed nothing as a success.
    errors: (_error, { exitCode }) => void onExit(exitCode),
    // These guards of simple-git are against untrusted settings. Here the settings are tflo's and the user's.
    allowConfig: ['*'],
    allowEnvironment: Object.keys(env),
    unsafe: {
      allowAbbreviatedOptions: true,
      allowUnsafeConfigEnvCount: true,
      allowUnsafeCustomBinary: true,
      allowUnsafeTemplateDir: true,
    },
  }).env(env);
}

function takeOverStream(stream: NodeJS.ReadableStream, onData: (chunk: Buffer) => void): void {
  // simple-git's own listener would keep all output in memory.
  stream.removeAllListeners('data').on('data', onData);
  // It also waits 50 ms after a command from which it saw no data. An empty chunk counts as data.
  queueMicrotask(() => stream.emit('data', Buffer.alloc(0)));
}

export async function updateIndex(git: Git, options: string[], lines: string[]): Promise<Result> {
  if (lines.length === 0) return undefined;
  return git.with({ input: joinWithNul(lines) }).do(['update-index', '-z', ...options]);
}
