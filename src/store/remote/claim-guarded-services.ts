import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { Services } from '../../model/services.ts';

type Request = (...args: never[]) => Promise<unknown>;

/** An effect can be suspended between two of its requests, so each of them first makes sure of the claim. */
export function claimGuardedServices(
  services: Services,
  check: () => Promise<Result>,
  push: Repository['push'],
): Services {
  function fenced<Service extends Record<keyof Service, Request>>(service: Service): Service {
    const methods = Object.entries<Request>(service).map(([name, request]) => [
      name,
      async (...args: never[]) => (await check()) ?? request(...args),
    ]);
    return Object.fromEntries(methods) as Service;
  }
  return {
    ...services,
    repository: { ...services.repository, push },
    async tracker(source) {
      const tracker = await services.tracker(source);
      return failed(tracker) ? tracker : fenced(tracker);
    },
    async forge() {
      const forge = await services.forge();
      if (failed(forge)) return forge;
      return {
        ...forge,
        openPullRequest: async (spec) => (await check()) ?? forge.openPullRequest(spec),
        pulls: forge.pulls && fenced(forge.pulls),
      };
    },
  };
}
