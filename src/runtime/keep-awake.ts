import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { digest } from '../support/text.ts';

/** Keeps the machine awake while `work` runs. `what` names the work in the warning if that fails. */
export async function whileAwake<T>(
  { folder, host }: Project,
  services: Services,
  { id, what }: { id: string; what: string },
  work: () => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const scope = { processTag: `awake${digest(folder + id)}`, signal: controller.signal };
  const keepingAwake = services.keepAwake(scope).then((succeeded) => {
    if (!succeeded)
      notify(host, `tflo cannot keep this machine awake. If it sleeps, ${what} goes on when it wakes.`);
  });
  try {
    return await work();
  } finally {
    controller.abort();
    await keepingAwake;
  }
}
