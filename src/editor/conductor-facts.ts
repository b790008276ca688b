// Which of the conductor's commands and welcome texts apply.
import type { PullView } from '../model/conductor-views.ts';
import { isActive } from './ticket-actions.ts';
import type { Folder } from './workspace/folder.ts';

/** Until git has been asked, a project is taken to have one. */
export function hasForge({ project, conductor }: Folder): boolean {
  const kind = project?.settings.forge.kind;
  return kind ? kind !== 'none' : conductor.isForgeFound !== false;
}

/** Its ticket may be too old to be among the recent ones. */
export function canRework({ tickets }: Folder, pull: PullView): boolean {
  return pull.ticket !== null && !tickets.some((ticket) => ticket.id === pull.ticket && isActive(ticket));
}

export function pullsToRework(folder: Folder): PullView[] {
  return folder.conductor.pass?.pulls.filter((pull) => canRework(folder, pull)) ?? [];
}

/** Each is a context key. */
export function conductorFacts(projects: Folder[]): Record<string, boolean> {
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
