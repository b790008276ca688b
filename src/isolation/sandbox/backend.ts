// What the sandbox needs from an operating system. linux/ uses bubblewrap, and macos/ uses Seatbelt.
import type { PreparedProcess, ProcessResult } from '../../model/ports/processes.ts';
import type { Gateway } from './network/gateway.ts';
import type { Policy } from './policy.ts';

export interface Backend {
  /** For people, such as "bubblewrap". */
  name: string;
  /**
   * Runs `policy.command` in place of the prepared one. If the sandbox itself fails to start, the result is
   * `not-started`.
   */
  run(prepared: PreparedProcess, policy: Policy, gateway: Gateway): Promise<ProcessResult>;
  /** The ports on which this machine's programs listen for connections from localhost. */
  listeningPorts(): Promise<number[]>;
}

/** A command of tflo's own, with the one folder that it may write and the ports that it may reach. */
export interface Trial {
  command: string[];
  worktree: string;
  ports: number[];
}

/** Without `trial`, this runs a command that does nothing, to see whether the sandbox starts. */
export type TryBackend = (backend: Backend, trial?: Trial) => Promise<ProcessResult>;

export const withoutSandbox = 'To go without a sandbox, set "sandbox": false in tflo.json.';
