import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { inspect } from 'node:util';
import { simpleGit } from 'simple-git';
import { cancelled, failed, failure, messageOf, type Failure, type Result } from '../../model/failure.ts';
import type { Processes, Scope } from '../../model/ports/processes.ts';
import { withMarker } from '../../support/markers.ts';
import { globalOptions } from './environment.ts';
import { commandFailure } from './failures.ts';
import { collector, fromBytes, showable, toBytes } from './output.ts';

export interface RunOptions {
  binary: string;
  cwd: string;
  /** The result of `gitEnvironment`. */
  baseEnv: Record<string, string>;
  /** Variables to add for this command. */
  env?: Record<string, string>;
  /** Ends what git started, when git itself has to be stopped. */
  processes?: Pick<Processes, 'sweep'>;
  /** `key=value` entries for this command alone. */
  config?: readonly string[];
  input?: string;
  /** Gets standard output as it comes, which is then not kept. */
  onStdout?: (chunk: Buffer) => void;
  scope?: Scope;
  timeoutMs?: number;
  /** For a query about `core.hooksPath`, which tflo otherwise overrides to switch the hooks off. */
  keepsHooksPath?: boolean;
  /** A hook, ssh or a credential cache may leave a child that keeps git's output open for ever. */
  mayLeaveChildren?: boolean;
}

export interface GitOutput {
  exitCode: number;
  stdout: string;
  stderr: string;
}

const defaultTimeoutMs = 30 * 60_000;
const lastOutputMs = 200;
const maxStdoutBytes = 256 * 2 ** 20;
const maxStderrBytes = 256 * 2 ** 10;

/** Fails only if git did not run to its end. The exit code is the caller's to judge. */
export async function runGit(args: readonly string[], options: RunOptions): Promise<Result<GitOutput>> {
  const { scope, timeoutMs = defaultTimeoutMs } = options;
  // A marker below the scope's, so that stopping this command stops nothing else of the ticket's.
  const marker = `${scope ? `${scope.marker}/` : ''}git-${randomBytes(6).toString('hex')}`;
  if (scope?.signal.aborted) return cancelled();
  const stopper = new AbortController();
  let swept: Promise<unknown> | undefined;
  const stop = () => {
    stopper.abort();
    swept ??= options.processes?.sweep(marker);
  };
  const timer = setTimeout(stop, timeoutMs);
  scope?.signal.addEventListener('abort', stop);
  const env = withMarker({ ...options.baseEnv, ...options.env }, marker);
  const output = await spawnGit(args, { ...options, env }, stopper.signal);
  clearTimeout(timer);
  scope?.signal.removeEventListener('abort', stop);
  await swept;
  if (scope?.signal.aborted) return cancelled();
  if (stopper.signal.aborted) return timedOut(args, options.cwd, timeoutMs);
  return typeof output === 'string' ? couldNotRun(args, options.cwd, output) : output;
}

export function couldNotRun([name = '']: readonly string[], cwd: string, reason: string): Failure {
  const cause = `\`git ${name}\` could not run in ${cwd}: ${showable(reason, 300)}`;
  return failure('crashed', cause, 'Check that the folder exists and that `git status` works in it.');
}

export function timedOut([name = '']: readonly string[], cwd: string, timeoutMs: number): Failure {
  const cause = `\`git ${name}\` did not finish within ${Math.ceil(timeoutMs / 1000)} seconds.`;
  return failure('crashed', cause, `Run \`git ${name}\` in ${cwd} to see what it waits for.`);
}

export function isTimeout({ kind, cause }: Failure): boolean {
  return kind === 'crashed' && /^`git \S*` did not finish within/.test(cause);
}

/** Standard output, if git exits with 0. */
export async function readGit(args: readonly string[], options: RunOptions): Promise<Result<string>> {
  const output = await runGit(args, options);
  if (failed(output)) return output;
  return output.exitCode === 0 ? output.stdout : commandFailure(args, options.cwd, output);
}

/** Gives the reason if git did not start, or did not end by itself. */
async function spawnGit(args: readonly string[], options: RunOptions, abort: AbortSignal) {
  const [stdout, stderr] = [collector(maxStdoutBytes), collector(maxStderrBytes)];
  const streams: Readable[] = [];
  const closeStreams = () => streams.forEach((stream) => stream.destroy());
  const ending: { exitCode?: number | null } = {};
  abort.addEventListener('abort', closeStreams);
  try {
    await client(options, abort, (exitCode) => (ending.exitCode = exitCode))
      .outputHandler((_binary, out, err) => {
        divert(out, options.onStdout ?? stdout.add);
        divert(err, stderr.add);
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

function client(options: RunOptions, abort: AbortSignal, onExit: (exitCode: number | null) => void) {
  // With DEBUG set, simple-git prints the environment, which may hold a token.
  const env = { ...options.env, [inspect.custom]: () => '[environment]' };
  return simpleGit({
    baseDir: options.cwd,
    binary: options.binary,
    abort,
    // simple-git closes standard input only after writing something to it.
    input: () => toBytes(options.input || '\n'),
    completion: { onClose: true, onExit: options.mayLeaveChildren ? lastOutputMs : false },
    // Left to itself, it takes a failure that printed nothing for a success.
    errors: (_error, { exitCode }) => void onExit(exitCode),
    // Its guards are against settings from strangers; these are tflo's own and the person's.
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

function divert(stream: NodeJS.ReadableStream, onData: (chunk: Buffer) => void): void {
  // simple-git's own listener would keep every byte that a hook prints.
  stream.removeAllListeners('data').on('data', onData);
  // It also waits 50 ms after a command from which it saw no data. An empty chunk counts as data.
  queueMicrotask(() => stream.emit('data', Buffer.alloc(0)));
}
