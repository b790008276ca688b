// The port for a coding agent, such as Claude Code: one run takes a prompt and returns a JSON answer.
import type { FailedCommand } from '../escalation.ts';
import type { Failure, Result } from '../failure.ts';
import type { Denial } from '../sandbox.ts';
import type { Usage } from '../usage.ts';
import type { Environment, Scope } from './processes.ts';

export const tiers = ['fast', 'standard', 'deep'] as const;
export type Tier = (typeof tiers)[number];

export interface AgentTask {
  prompt: string;
  /** The answer's JSON Schema, and a file that holds it. */
  schema: Record<string, unknown>;
  schemaFile: string;
  /** The root of the worktree, which is `cwd` or a folder above it. */
  worktree: string;
  cwd: string;
  /** False runs the agent in its read-only mode, where it has one. */
  writes: boolean;
  tier: Tier;
  /** Folders outside `cwd` that the prompt points to, such as the ticket's attachments. */
  readable: readonly string[];
  /** The folder of the ticket's artifacts, which the sandbox lets the agent read. */
  artifacts?: string;
  /** Shell commands, by their first words, that the agent must refuse where it can be told to. */
  deny: readonly string[];
  /** When given, the only shell commands that it may run, even in a read-only step. `deny` wins. */
  allow?: readonly string[];
  /** Whether it may search the web and open pages. */
  web?: boolean;
  /** An existing folder outside `cwd` in which a step with `writes` may also write. */
  scratch?: string;
  /** `TFLO_ROLE`, `TFLO_STEP`, `TFLO_TICKET`, `TFLO_ATTEMPT`, `TFLO_SCHEMA` and `TFLO_SLOT`. */
  env: Environment;
  scope: Scope;
  timeoutMs: number;
  silenceMs: number;
  logFile: string;
  /** Receives one short line of plain text for each thing that the agent does. */
  onActivity: (text: string) => void;
  /** Receives the run's total usage so far, whenever the agent reports it. */
  onUsage?: (usage: Usage) => void;
  /** Receives each finished shell command, if the agent reports them. `output` is bounded. */
  onCommand?: (ran: { command: string; hasFailed: boolean; output: string }) => void;
  /** Called when the agent has changed a file with one of its editing tools. */
  onEdit?: () => void;
}

/**
 * `answer` is the JSON object that the agent gave, not yet validated, or undefined if it gave none;
 * `text` is the end of what it said. A run that failed may still have cost something. `denials` are what the
 * sandbox refused it, which need not be why it failed.
 */
export type AgentRun = { usage: Usage; denials?: Denial[] } & (
  { answer: unknown; text: string } | { failure: Failure; ran?: FailedCommand }
);

export interface Agent {
  /** Whether it can open web sources, for a task with `web`. */
  canBrowse: boolean;
  /** Checks that the program is installed and logged in, without calling the model. */
  check(): Promise<Result<{ summary: string }>>;
  /** Failure kinds: `missing`, `login`, `limit`, `network`, `crashed` and `cancelled`. */
  run(task: AgentTask): Promise<AgentRun>;
}
