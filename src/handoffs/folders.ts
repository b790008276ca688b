import path from 'node:path';
import type { Project } from '../model/project.ts';
import { listFolder } from '../support/files.ts';
import { staysInside } from '../support/links.ts';

/** tflo's own folder, then Serena's memories where the repository uses Serena. */
export async function handoffFolders({ layout, folder, root }: Project): Promise<[string, ...string[]]> {
  const own = layout.handoffs;
  for (const top of [folder, root]) {
    const memories = path.join(top, '.serena', 'memories');
    if ((await listFolder(top)).includes('.serena') && (await staysInside(root, memories)))
      return [own, memories];
  }
  return [own];
}
