import path from 'node:path';
import { failed } from '../../model/failure.ts';
import type { Store } from '../../model/ports/store.ts';
import type { Project } from '../../model/project.ts';
import { readIfExists } from '../../support/files.ts';
import { readJournal } from '../journal.ts';

const nothingToDo = () => Promise.resolve(undefined);
const neverAborted = () => new AbortController().signal;

/** The store for a single machine. The callers' file locks are all it needs, so every claim succeeds. */
export function createLocalStore({ layout }: Project): Store {
  return {
    processTag: (claimId) => claimId,
    claimTicket: (services) =>
      Promise.resolve({
        services,
        lost: neverAborted(),
        newestState: nothingToDo,
        importNewest: nothingToDo,
        follow: nothingToDo,
        publish: nothingToDo,
        release: nothingToDo,
        abandon: nothingToDo,
      }),
    catchUp: nothingToDo,
    newestJournal: (_openServices, _id, localJournal) => Promise.resolve(localJournal),
    applyKnownClaims: (view) => Promise.resolve(view),
    readOtherMachines: () =>
      Promise.resolve({
        tickets: () => Promise.resolve(new Map()),
        unclaimedTickets: () => Promise.resolve([]),
      }),
    journalReader: () =>
      Promise.resolve(async (id) => {
        const journal = await readJournal(layout.journal(id));
        return failed(journal) ? journal : { entries: journal.entries, isOwned: false };
      }),
    withClaim: (_services, _name, work) => work({ signal: neverAborted(), confirm: nothingToDo }),
    withConductorFolder: (_services, _untilMs, work) => work(nothingToDo, nothingToDo),
    readConductorFile: (_services, name) => readIfExists(path.join(layout.conductor, name)),
    check: nothingToDo,
  };
}
