export type Environment = Readonly<Record<string, string | undefined>>;

/** Ties child processes to one piece of work, so that they can be stopped, even after a crash. */
export interface Scope {
  /**
   * Journalled before any child starts, and inherited by every descendant. Parts are joined by `/`,
   * widest first: `3f9a1c/12.0`.
   */
  marker: string;
  signal: AbortSignal;
}

export interface ProcessSpec {
  /** A string is a command from the settings, and goes to the platform's shell. A list goes to no shell. */
  command: string | readonly string[];
  cwd: string;
  scope: Scope;
  /** Added to an environment that holds no tracker or forge token. */
  env?: Environment;
  input?: string;
  /**
   * In place of `input`, for a process that is talked to while it runs: called once it has started. What is
   * sent after it has gone is dropped, and one that leaves megabytes unread is stopped as `flooded`.
   */
  onStart?: (send: (text: string) => void, closeInput: () => void) => void;
  timeoutMs: number;
  /** Stops a process that prints nothing for this long. */
  silenceMs?: number;
  /** While this is true, printing nothing does not count as silence. */
  isBusy?: () => boolean;
  /** Gets both streams, redacted and capped: the start and the end survive. */
  logFile?: string;
  /** The process is asked for a token, so `stdout` is not redacted: tflo may know that token already. */
  printsToken?: boolean;
  /** Called for each line of standard output. A line past the size limit is cut. */
  onLine?: (line: string) => void;
  onErrorLine?: (line: string) => void;
  /** Stops a process that prints more characters than this, as `flooded`. */
  maxOutputLength?: number;
  /** Gives its descendants this long to end by themselves, and counts the rest as `leftRunning`. */
  lingerMs?: number;
  /** Leaves its descendants running if it exits by itself, for `sweep` to end later. */
  leavesRunning?: boolean;
}

export interface ProcessResult {
  ended: 'exited' | 'timeout' | 'silent' | 'flooded' | 'cancelled' | 'not-started';
  /** Absent when a signal ended the process, or it never started. */
  exitCode?: number;
  /** The end of standard output alone, redacted. */
  stdout: string;
  /** The end of both streams in order of arrival, redacted; for `not-started`, the reason. */
  output: string;
  durationMs: number;
  leftRunning?: number;
}

export interface Processes {
  /** Runs to the end with flat memory, and leaves none of the process's descendants alive. */
  run(spec: ProcessSpec): Promise<ProcessResult>;
  /** Ends every process that carries this marker or one below it, politely and then by force. */
  sweep(marker: string): Promise<{ stopped: number }>;
  /** The full path of a program, from `PATH` or else from the places where installers put it. */
  locate(program: string, cwd?: string): Promise<string | undefined>;
}
