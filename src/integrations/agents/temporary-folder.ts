import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Result } from '../../model/failure.ts';
import { diskFailure } from '../../support/files.ts';

export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<Result<T>> {
  let folder: string | undefined;
  try {
    folder = await mkdtemp(path.join(tmpdir(), 'tflo-agent-'));
    return await work(folder);
  } catch (error) {
    return diskFailure(error);
  } finally {
    // A folder that stays behind is no reason to lose the work.
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}
