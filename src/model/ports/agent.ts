// The port for a coding agent, such as Claude Code: one run takes a prompt and returns a JSON answer.
import type { FailedCommand } from '../escalation.ts';
import type { Failure, Result } from '../failure.ts';
import type { Denial } from '../sandbox.ts';
import type { Usage } from '../usage.ts';
import type { Environment, Scope } from './processes.ts';

export const tiers = ['fast', 'standard', 'deep'] as const;
export type Tier = (typeof tiers)[number];

/** A conversation with an agent, which outlives the agent's process. Each run is one turn of it. */
export interface Conversation {
  /** An existing folder of this conversation's own. In the sandbox, the agent's records are kept there. */
  folder: string;
  /** The agent's name for the conversation. Without it, the run begins a new one. */
  id?: string;
  /** The folder in which the earlier turns worked, if that is not this run's. A rework gets a new worktree. */
  movedFrom?: string;
  /** What the earlier turns have used, for an agent that reports only the total of all turns. */
  usage: Usage;
  /**
   * Several roles take turns in it, and some of them write. The model's service bills the whole conversation again
   * if its tools or its system prompt change, so those must not depend on `writes`.
   */
  isShared: boolean;
}

/** How to start the agent's own interface for a person. */
export interface TerminalLaunch {
  command: readonly string[];
  /** Changes to the user's environment. */
  env: Environment;
  /** Call this once the program has ended. It keeps what the person added to the conversation. */
  finish(): Promise<Result>;
}

export interface AgentTask {
  prompt: string;
  /** Without this, the agent keeps no record of the run. */
  conversation?: Conversation;
  /** Receives the id by which a later run can continue the conversation, as soon as there is one. */
  onConversation?: (id: string) => void;
  /**
   * Called by an agent that can take a further message while it works. If `send` returns true, any answer of this
   * run was given after the model had that text. If it returns false, the text was not sent.
   */
  onListening?: (send: (text: string) => boolean) => void;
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
 * sandbox refused it, which need not be why it failed. `isConversationLost` means that the conversation cannot go
 * on, because its record is missing or damaged, or because it has grown too long for the model.
 */
export type AgentRun = { usage: Usage; denials?: Denial[] } & (
  { answer: unknown; text: string } | { failure: Failure; ran?: FailedCommand; isConversationLost?: boolean }
);

export interface Agent {
  /** Whether it can open web sources, for a task with `web`. */
  canBrowse: boolean;
  /** Checks that the program is installed and logged in, without calling the model. */
  check(): Promise<Result<{ summary: string }>>;
  /** Failure kinds: `missing`, `login`, `limit`, `network`, `crashed` and `cancelled`. */
  run(task: AgentTask): Promise<AgentRun>;
  /** Prepares to open a conversation in a terminal whose folder is `cwd`. Absent if tflo knows no way to do that. */
  openInTerminal?(conversation: Conversation & { id: string }, cwd: string): Promise<Result<TerminalLaunch>>;
}
