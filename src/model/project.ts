import type { Host } from './host.ts';
import type { Layout } from './layout.ts';
import type { Adapters } from './services.ts';
import type { Settings } from './settings.ts';

export const settingsFile = 'tflo.json';
export const ticketsFolder = 'tickets';

/** The folder that a command works on, with its settings. Every use case receives one. */
export interface Project {
  folder: string;
  /** The top of the checkout that it is in. */
  root: string;
  /** Where the command was given. It may be a ticket's worktree. */
  startedIn: string;
  hasSettingsFile: boolean;
  settings: Settings;
  layout: Layout;
  host: Host;
  /** Injected by whoever opens the project. Call it through `adaptersFor`. */
  createAdapters: (project: Project) => Adapters;
}

/** Creates the adapters for one command. They follow the settings and the host of the project as given. */
export function adaptersFor(project: Project): Adapters {
  return project.createAdapters(project);
}

/** Flows and skills are numbered by each machine for itself, so they stay on it. */
export function isShared({ settings }: Project, id: string): boolean {
  return settings.shared && !/^(flow|skill)-\d+$/.test(id);
}
