// A project is the folder that tflo works on. Use cases reach their services and the store through it.
import type { Result } from './failure.ts';
import type { Host } from './host.ts';
import type { Layout } from './layout.ts';
import type { Store } from './ports/store.ts';
import type { Adapters } from './services.ts';
import type { Settings } from './settings.ts';

export const settingsFile = 'tflo.json';
export const ticketsFolder = 'tickets';

/** The folder that a command works on, with its settings. Every use case receives one. */
export interface Project {
  folder: string;
  /** The top folder of the checkout that contains `folder`. */
  root: string;
  /** The folder in which the command was run. It may be a ticket's worktree. */
  startedIn: string;
  hasSettingsFile: boolean;
  settings: Settings;
  layout: Layout;
  host: Host;
  /** Injected by whoever opens the project. Call it through `adaptersFor`. */
  createAdapters: (project: Project) => Adapters;
  /** Opens the same folder again, with the settings as they are now. */
  reopen: () => Promise<Result<Project>>;
}

/** Creates the adapters for one command. They follow the settings and the host of the project as given. */
export function adaptersFor(project: Project): Adapters {
  return project.createAdapters(project);
}

export function isSandboxOn({ host, settings }: Pick<Project, 'host' | 'settings'>): boolean {
  return settings.sandbox !== false && host.env.TFLO_SANDBOX !== 'off';
}

export function storeFor(project: Project): Promise<Store> {
  return adaptersFor(project).store();
}
