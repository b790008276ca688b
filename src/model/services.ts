// What the use cases and effects receive in order to reach anything outside tflo. api/wiring creates them.
import type { Meter } from './budget.ts';
import type { Message } from './channels.ts';
import type { Entry } from './entry.ts';
import type { Result } from './failure.ts';
import type { Layout } from './layout.ts';
import type { Agent } from './ports/agent.ts';
import type { DenialJudge } from './ports/denials.ts';
import type { Forge } from './ports/forge.ts';
import type { MemoryBank } from './ports/memory-bank.ts';
import type { Processes, Scope } from './ports/processes.ts';
import type { Repository } from './ports/repository.ts';
import type { Store } from './ports/store.ts';
import type { Tracker } from './ports/tracker.ts';
import type { Webhook } from './ports/webhook.ts';
import type { Worktrees } from './ports/worktrees.ts';
import type { Settings } from './settings.ts';
import type { RunSpec } from './state.ts';

export interface Git {
  repository: Repository;
  worktrees: Worktrees;
}

interface RoleInstructions {
  text: string;
  /** Whether the text replaces the role's built-in instructions. Otherwise it is added to them. */
  replaces: boolean;
}

/** Everything outside tflo that effects use. Each is created on first use, so a pause needs no token. */
export interface Services {
  settings: Settings;
  /** Where tflo is installed. */
  packageRoot: string;
  repository: Repository;
  worktrees: Worktrees;
  processes: Processes;
  denials: DenialJudge;
  layout: Layout;
  meter: Meter;
  /** The journal entries of one run. */
  entriesOfRun(work: Pick<RunSpec, 'id' | 'marker'>): Promise<Entry[]>;
  /** Undefined unless the settings name a memory bank. */
  memoryBank(): Promise<MemoryBank | undefined>;
  /** A ticket passes its `Board.source`, to stay with its own board. The default is the one in the settings. */
  tracker(source?: string): Promise<Result<Tracker>>;
  forge(): Promise<Result<Forge>>;
  /** Posts to one of the conductor's channels. */
  post(message: Message): Promise<Result>;
  /** Keeps the machine awake until the scope's signal aborts. Returns whether that worked. */
  keepAwake(scope: Scope): Promise<boolean>;
  /** Undefined when the role's agent is `manual`. */
  agent(role: string | undefined): Promise<Agent | undefined>;
  /** The instructions that the user's checkout adds to a role. */
  instructions(role: string): Promise<Result<RoleInstructions | undefined>>;
}

/** The services that work without a git repository, and the way to open the rest. Each loads on first use. */
export interface Adapters extends Pick<Services, 'processes' | 'agent' | 'instructions' | 'tracker'> {
  /** The board that the settings name, in the form of a `Board.source`. */
  boardSource: () => string;
  store: () => Promise<Store>;
  /** `variable` names the environment variable that holds `address`. */
  webhook: (variable: string, address: string) => Promise<Result<Webhook>>;
  git: () => Promise<Result<Git>>;
  services: () => Promise<Result<Services>>;
}
