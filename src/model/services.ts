// What the use cases and effects receive in order to reach anything outside tflo. api/wiring creates them.
import type { Message } from './channels.ts';
import type { Entry } from './entry.ts';
import type { Result } from './failure.ts';
import type { Layout } from './layout.ts';
import type { Meter } from './meter.ts';
import type { Agent } from './ports/agent.ts';
import type { Forge } from './ports/forge.ts';
import type { Repository } from './ports/git.ts';
import type { Worktrees } from './ports/worktrees.ts';
import type { MemoryBank } from './ports/memory-bank.ts';
import type { Processes } from './ports/processes.ts';
import type { Tracker } from './ports/tracker.ts';
import type { Settings } from './settings.ts';
import type { RunSpec } from './state.ts';

export interface Git {
  repository: Repository;
  worktrees: Worktrees;
}

export interface RoleInstructions {
  text: string;
  /** Whether the text replaces the role's built-in instructions. Otherwise it is added to them. */
  replaces: boolean;
}

/** Everything outside that effects act on. Services are made on first use, so a pause needs no token. */
export interface Services {
  settings: Settings;
  repository: Repository;
  worktrees: Worktrees;
  processes: Processes;
  layout: Layout;
  meter: Meter;
  /** The journal's lines for one claim of a ticket. */
  roundOf(work: Pick<RunSpec, 'id' | 'marker'>): Promise<Entry[]>;
  /** Undefined unless one is set. */
  memoryBank(): Promise<MemoryBank | undefined>;
  /** The tracker of this `Board.source`, so that a ticket keeps its own board; by default, the settings'. */
  tracker(source?: string): Promise<Result<Tracker>>;
  forge(): Promise<Result<Forge>>;
  /** To one of the conductor's channels. */
  post(message: Message): Promise<Result>;
  /** Undefined when the role's agent is `manual`. */
  agent(role: string | undefined): Promise<Agent | undefined>;
  /** What the person's checkout adds to a role's instructions. */
  instructions(role: string): Promise<Result<RoleInstructions | undefined>>;
}

/** The services that work without a git repository, and the way to open the rest. Each loads on first use. */
export interface Adapters extends Pick<Services, 'processes' | 'agent' | 'instructions' | 'tracker'> {
  git: () => Promise<Result<Git>>;
  services: () => Promise<Result<Services>>;
}
