// Decides which of the conductor's commands and welcome texts apply to a folder.
import type { PullView } from '../model/conductor-views.ts';
import { isActive } from './ticket-actions.ts';
import type { Folder } from './workspace/folder.ts';

/** A project is assumed to have a forge until its git remote has been checked. */
export function hasForge({ project, conductor }: Folder): boolean {
  const kind = project?.settings.forge.kind;
  return kind ? kind !== 'none' : conductor.isForgeFound !== false;
}

/** Whether the pull request is tflo's and no run is working on it. Its ticket need not be a recent one. */
export function canRework({ tickets }: Folder, pull: PullView): boolean {
  return pull.ticket !== null && !tickets.some((ticket) => ticket.id === pull.ticket && isActive(ticket));
}

export function pullsToRework(folder: Folder): PullView[] {
  return folder.conductor.pass?.pulls.filter((pull) => canRework(folder, pull)) ?? [];
}

/** Returns context keys for the `when` clauses in package.json. */
export function conductorContextKeys(projects: Folder[]): Record<string, boolean> {
  const states = projects.map(({ conductor }) => conductor.state);
  return {
    canConduct: states.includes('off'),
    canStopConducting: states.includes('here'),
    isConducting: states.some((state) => state !== 'off'),
    hasForge: projects.some(hasForge),
    hasPass: projects.some(({ conductor }) => conductor.pass),
    hasPullToRework: projects.some((folder) => pullsToRework(folder).length > 0),
  };
}
