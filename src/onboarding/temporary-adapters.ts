import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { adaptersFor, type Project } from '../model/project.ts';
import type { Adapters } from '../model/services.ts';
import { layoutOf } from '../store/layout.ts';
import { removeAll } from '../support/files.ts';

/**
 * Runs `work` with adapters that keep their caches and process records in a temporary folder, not in the
 * project.
 */
export async function withTemporaryAdapters<T>(
  project: Project,
  work: (adapters: Adapters) => Promise<T>,
): Promise<T> {
  const dir = await mkdtemp(path.join(tmpdir(), 'tflo-init-'));
  const { dir: memory, tickets } = project.layout;
  // These two paths are only passed to git, which needs them to be inside the repository.
  const layout = { ...layoutOf(dir), dir: memory, tickets };
  return work(adaptersFor({ ...project, layout })).finally(() => removeAll(dir));
}
