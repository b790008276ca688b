/** Identifies a ticket. The folder is needed because two folders of a workspace may each have a ticket 1. */
export interface Target {
  folder: string;
  id: string;
}

/** Stands for a folder's conductor in a set of tickets. No ticket has an empty id. */
export function conductorOf(folder: string): Target {
  return { folder, id: '' };
}

export function keyOf({ folder, id }: Target): string {
  return `${id}@${folder}`;
}

/** Reads a command's argument, which may be a ticket's id, a whole or partial target, or a tree row. */
export function targetOf(given: unknown): Partial<Target> {
  if (typeof given === 'string' || typeof given === 'number') return { id: String(given) };
  if (typeof given !== 'object' || given === null) return {};
  if ('target' in given) return targetOf(given.target);
  return {
    folder: 'folder' in given && typeof given.folder === 'string' ? given.folder : undefined,
    id: 'id' in given && typeof given.id === 'string' ? given.id : undefined,
  };
}
