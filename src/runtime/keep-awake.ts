import { keepAwake } from '../integrations/process/keep-awake.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { digest } from '../support/text.ts';

/** `what` names the work to a person. */
export async function whileAwake<T>(
  { folder, host }: Project,
  { processes }: Services,
  { marker, what }: { marker: string; what: string },
  work: () => Promise<T>,
): Promise<T> {
  const ending = new AbortController();
  const scope = { marker: `awake${digest(folder + marker)}`, signal: ending.signal };
  const keeping = keepAwake(processes, folder, scope).then((hasHeld) => {
    if (!hasHeld)
      notify(host, `tflo cannot keep this machine awake. If it sleeps, ${what} goes on when it wakes.`);
  });
  try {
    return await work();
  } finally {
    ending.abort();
    await keeping;
  }
}
