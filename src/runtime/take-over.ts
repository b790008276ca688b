// Continues a ticket whose machine crashed or went offline. Such tickets come before new ones on the board.
import { isSideEffect } from '../model/effect.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { OtherMachines } from '../model/ports/store.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import type { RunView } from '../model/views.ts';
import { runSession } from './session.ts';
import type { StartOptions } from './start.ts';

/** Whether the last owner stopped while effects were due. An owner that ends normally leaves none. */
function wasInterrupted({ hold, pending }: State): boolean {
  const isOnHold = hold !== undefined && hold.kind !== 'waiting';
  return pending.some(
    ({ effect, deferred }) => !deferred && (!isOnHold || (hold.kind === 'person' && isSideEffect(effect))),
  );
}

/** Runs the oldest abandoned ticket, and returns undefined if there is none. `options.pick` must be an id. */
export async function takeOverAbandoned(
  project: Project,
  services: Services,
  others: OtherMachines,
  options: StartOptions,
): Promise<Result<RunView | undefined>> {
  const { pick, except, confirm } = options;
  const unclaimed = await others.unclaimedTickets();
  if (failed(unclaimed)) return unclaimed;
  // The conductor takes over its own jobs.
  const abandoned = unclaimed.filter(({ state }) => state.work.kind === 'ticket' && wasInterrupted(state));
  for (const { state, wasClaimedHere } of abandoned) {
    const { id, title, url = '', type, branch, base, marker: claimId } = state.work;
    if (except?.includes(id) || (pick !== undefined && pick !== id)) continue;
    const preview = { id, title, url, type, branch, base };
    if (confirm && !(await confirm(preview))) return { kind: 'declined', preview };
    if (project.host.signal.aborted) return undefined;

    let hasBegun = false as boolean;
    const result = await runSession(project, services, id, {
      // If this clone had the claim, its journal may be ahead of the remote's and only needs to be sent.
      accepts: (newest) =>
        newest.work.marker === claimId && (wasInterrupted(newest) || wasClaimedHere)
          ? undefined
          : failure('busy', `Another machine has taken up ticket ${id}.`, 'Try again.'),
      async begin(owner) {
        const current = owner.last()?.state;
        if (!current)
          return failure('busy', `The journal of ticket ${id} has left the remote.`, 'Try again.');
        hasBegun = true;
        notify(project.host, `Taking up ticket ${id}, whose owner's lease has ended.`);
        await options.beforeTakingUp?.(current);
        return wasInterrupted(current) ? owner.record({ type: 'resume' }) : undefined;
      },
    });
    if (!failed(result) || hasBegun || pick !== undefined || confirm) return result;
    if (result.kind !== 'busy')
      notify(project.host, `Ticket ${id} could not be taken up. ${result.cause} ${result.fix}`);
  }
  return undefined;
}
