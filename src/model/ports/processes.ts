// How tflo starts other programs. A caller must say whether it trusts the program; src/isolation/processes.ts
// implements that choice on top of a `ProcessRunner`.
import type { Result } from '../failure.ts';
import type { Access, Denial } from '../sandbox.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Ties child processes to one piece of work, so that they can be stopped, even after a crash. */
export interface Scope {
  /**
   * The process tag, which every descendant inherits in its environment. It is in the journal before any
   * child starts. Its parts are joined by `/`, widest first: `3f9a1c/12.0`.
   */
  processTag: string;
  signal: AbortSignal;
}

export interface ProcessSpec {
  /** A string is a command line from the settings, and runs in the platform's shell. A list runs without a shell. */
  command: string | readonly string[];
  cwd: string;
  scope: Scope;
  /** Changes to the user's environment, from which tflo's tokens are removed. `undefined` unsets a variable. */
  env?: Environment;
  input?: string;
  /**
   * Replaces `input` for a process that tflo talks to while it runs. Text sent after the process has ended
   * is dropped, and a process that leaves megabytes unread is stopped as `flooded`.
   */
  onStart?: (send: (text: string) => void, closeInput: () => void) => void;
  timeoutMs: number;
  /** The process is stopped if it prints nothing for this long. */
  silenceMs?: number;
  /** While this returns true, `silenceMs` does not apply. */
  isBusy?: () => boolean;
  /** Receives both streams, redacted. A long log keeps only its start and its end. */
  logFile?: string;
  /** Called for each line of standard output. A line over the size limit is cut. */
  onLine?: (line: string) => void;
  onErrorLine?: (line: string) => void;
  /** Called with all output as it arrives, redacted but never cut. */
  onText?: (text: string, stream: 'stdout' | 'stderr') => void;
  /** The process is stopped as `flooded` if it prints more characters than this. */
  maxOutputLength?: number;
}

export interface TrustedSpec extends ProcessSpec {
  /** Leaves the result's `stdout` unredacted, for a program whose job is to print a token. */
  printsToken?: boolean;
}

export type UntrustedKind = 'agent' | 'check' | 'build' | 'setup' | 'service' | 'git-hook' | 'skill-test';

export interface UntrustedSpec extends ProcessSpec {
  kind: UntrustedKind;
  /** The root of the worktree that the process works in, or of the temporary folder that it gets instead. */
  worktree: string;
  /** In the sandbox, the process cannot change the worktree. */
  isReadOnly?: boolean;
  access?: Access;
}

/** What lets one sandboxed process use git. */
export interface GitAccess extends Access {
  /** Call this once the process has ended. It keeps what the process committed, if that is to be kept. */
  finish?(): Promise<Result>;
}

export interface ProcessResult {
  ended: 'exited' | 'timeout' | 'silent' | 'flooded' | 'cancelled' | 'not-started';
  /** Absent when a signal ended the process, or when it never started. */
  exitCode?: number;
  /** The end of standard output, redacted. */
  stdout: string;
  /** The end of both streams in order of arrival, redacted. For `not-started`, it is the reason. */
  output: string;
  durationMs: number;
  /** For `not-started`: the sandbox failed, and not the program. */
  isSandboxAtFault?: boolean;
  /** How many processes a check left running, which tflo then stopped. */
  leftRunning?: number;
  /** What the sandbox refused the process. This need not be why it failed, and it may not have failed at all. */
  denials?: Denial[];
}

export interface Processes {
  /** Whether `runUntrusted` uses the sandbox. It is false only if the user has turned that off. */
  isSandboxed: boolean;
  /**
   * Whether the sandbox is on, and has no opening that exposes a credential, git's or tflo's files, or a way out. Then
   * no untrusted process can change git's hooks and config, push, or write in a read-only step.
   */
  isConfined(): Promise<boolean>;
  /** Fails, with the cause and the fix, if the sandbox is on but cannot be used. */
  checkSandbox(): Promise<Result<{ summary: string }>>;
  /** Runs a program that tflo chose and that reads nothing from a ticket's branch, such as `gh auth token`. */
  runTrusted(spec: TrustedSpec): Promise<ProcessResult>;
  /** Runs an agent, or anything that executes code from a ticket's branch. */
  runUntrusted(spec: UntrustedSpec): Promise<ProcessResult>;
  /** Stops every process that carries this tag or one below it, first with a request and then by force. */
  sweep(processTag: string): Promise<{ stopped: number }>;
  /** Finds a program's full path on `PATH`, or else in the folders where installers put programs. */
  locate(program: string, cwd?: string): Promise<string | undefined>;
}

/** By default, all of a process's descendants are stopped as soon as it ends. */
export interface Supervision {
  /** Descendants get this long to end by themselves, and the rest count as `leftRunning`. */
  lingerMs?: number;
  /** If the process exits by itself, its descendants keep running until a `sweep`. */
  leavesRunning?: boolean;
  /** The process stays in tflo's process group, so that it can open the user's terminal. */
  keepsTerminal?: boolean;
}

/** A process that is ready to start: `env` is its whole environment, and `scope` has a tag of its own. */
export interface PreparedProcess extends TrustedSpec, Supervision {
  env: Record<string, string>;
  launcher?: Launcher;
}

/** The extra file descriptors of a sandbox's launcher. A launcher is not asked to stop, as it ends with its command. */
export interface Launcher {
  /** Receives Node's messages from descriptor 3, with the sockets that they carry. Returning true closes it. */
  onMessage(message: unknown, handle: unknown): boolean;
  /** Receives what is written to descriptor 4. */
  onReport(text: string): void;
  /** What the launcher reads from descriptor 5 and the following ones. */
  inputs: readonly Uint8Array[];
}

/** A command whose program has been found, and that needs no shell around it. */
export interface PlannedLaunch {
  command: readonly string[];
  env: Record<string, string>;
}

/** The operating system's side of `Processes`. Only src/isolation calls `run`. */
export interface ProcessRunner extends Pick<Processes, 'sweep' | 'locate'> {
  run(prepared: PreparedProcess): Promise<ProcessResult>;
  /** Works out what `run` would start, so that the sandbox can start it instead. */
  plan(prepared: PreparedProcess): Promise<PlannedLaunch | { problem: string }>;
  /** Returns the result of a process that cannot be started, and writes the reason to its log. */
  refuse(prepared: PreparedProcess, reason: string): Promise<ProcessResult>;
}
