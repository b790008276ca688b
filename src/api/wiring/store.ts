import type { Store } from '../../model/ports/store.ts';
import type { Project } from '../../model/project.ts';
import { createLocalStore } from '../../store/local/store.ts';

/** Chooses the store. This is the only place that reads the `shared` setting. */
export async function createStore(project: Project): Promise<Store> {
  const local = createLocalStore(project);
  if (!project.settings.shared) return local;
  const [{ createRemoteStore }, { createWorkTransfer }, { withCarriedCache }] = await Promise.all([
    import('../../store/remote/store.ts'),
    import('../../runtime/work-transfer.ts'),
    import('./pulls-cache.ts'),
  ]);
  const remote: Store = createRemoteStore(project, local, (services) =>
    createWorkTransfer(project, services, remote),
  );
  return {
    ...remote,
    // The forge's cached replies are shared with the ledger, so that a fresh CI runner needs no extra requests.
    withConductorFolder: (services, untilMs, work) =>
      remote.withConductorFolder(services, untilMs, (save, confirm) =>
        withCarriedCache(project, services, () => work(save, confirm)),
      ),
  };
}
