import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { Adapters } from '../../model/services.ts';
import { layoutOf } from '../../store/layout.ts';
import { removeAll } from '../../support/files.ts';

/** A preview leaves nothing in the project: no cache, and no folder in which children are recorded. */
export async function withoutTraces<T>(
  project: Project,
  work: (adapters: Adapters) => Promise<T>,
): Promise<T> {
  const dir = await mkdtemp(path.join(tmpdir(), 'tflo-init-'));
  const { dir: memory, tickets } = project.layout;
  // These two are only ever named to git, which wants paths inside the repository.
  const layout = { ...layoutOf(dir), dir: memory, tickets };
  return work(adaptersFor({ ...project, layout })).finally(() => removeAll(dir));
}
