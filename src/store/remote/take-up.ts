// Tickets whose owner fell silent. They come before anything new on the board.
import { isSideEffect } from '../../model/effect.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { State } from '../../model/state.ts';
import { ticketId } from '../../model/ticket.ts';
import type { ClaimPreview, RunView } from '../../model/views.ts';
import type { Owner } from '../../runtime/owner.ts';
import { runSession } from '../../runtime/session.ts';
import { lockOwner } from '../../support/lock.ts';
import { compareText } from '../../support/text.ts';
import { ticketClaim } from './claims.ts';
import { localEntry } from './portable.ts';
import type { Look } from './remote-state.ts';
import { openRef, readAbouts } from './ticket-bundle.ts';

export interface TakeUpOptions {
  pick?: string;
  except?: readonly string[];
  beforeTakingUp?: (state: State) => Promise<void>;
  confirm?: (preview: ClaimPreview) => Promise<boolean>;
}

/** A session that comes to its end leaves nothing that could run without a person. */
function isCutShort({ hold, pending }: State): boolean {
  const isHeld = hold !== undefined && hold.kind !== 'waiting';
  return pending.some(
    ({ effect, deferred }) => !deferred && (!isHeld || (hold.kind === 'person' && isSideEffect(effect))),
  );
}

/** The oldest first. A dispatch is the conductor's to take up. */
async function abandoned(
  project: Project,
  services: Services,
  { refs, heads, holders }: Look,
): Promise<Result<State[]>> {
  const ids: string[] = [];
  for (const ref of heads.keys()) {
    const id = ref.startsWith(openRef('')) ? ref.slice(openRef('').length) : '';
    const isFree = ticketId.test(id) && (holders.get(ticketClaim(id))?.hasEnded ?? true);
    if (isFree && (await lockOwner(project.layout.ticketLock(id))) === undefined) ids.push(id);
  }
  const abouts = await readAbouts(services.repository, refs, heads, ids);
  if (failed(abouts)) return abouts;
  return [...abouts.values()]
    .flatMap((about) => (failed(about) ? [] : localEntry(project, about.last)))
    .sort((a, b) => compareText(a.at, b.at))
    .map(({ state }) => state)
    .filter((state) => state.work.kind === 'ticket' && isCutShort(state));
}

/** Undefined if there was none that could be taken up. */
export async function takeUp(
  project: Project,
  services: Services,
  seen: Look,
  options: TakeUpOptions,
): Promise<Result<RunView | undefined>> {
  const states = await abandoned(project, services, seen);
  if (failed(states)) return states;
  for (const { work } of states) {
    const { id, title, url = '', type, branch, base } = work;
    if (options.except?.includes(id) || (options.pick !== undefined && options.pick !== id)) continue;
    const preview = { id, title, url, type, branch, base };
    if (options.confirm && !(await options.confirm(preview))) return { kind: 'declined', preview };
    if (project.host.signal.aborted) return undefined;

    let hasBegun = false as boolean;
    // This clone's own journal may have got further than the remote's, and then only needs sending.
    const accepts = (newest: State) =>
      newest.work.marker === work.marker &&
      (isCutShort(newest) || seen.holders.get(ticketClaim(id))?.isThisClone)
        ? undefined
        : failure('busy', `Another machine has taken up ticket ${id}.`, 'Try again.');
    async function begin(owner: Owner) {
      const state = owner.last()?.state;
      if (!state) return failure('busy', `The journal of ticket ${id} has left the remote.`, 'Try again.');
      hasBegun = true;
      notify(project.host, `Taking up ticket ${id}, whose owner's lease has ended.`);
      await options.beforeTakingUp?.(state);
      return isCutShort(state) ? owner.record({ type: 'resume' }) : undefined;
    }
    const result = await runSession(project, services, id, { accepts, begin });
    if (!failed(result) || hasBegun || options.pick !== undefined || options.confirm) return result;
    if (result.kind !== 'busy')
      notify(project.host, `Ticket ${id} could not be taken up. ${result.cause} ${result.fix}`);
  }
  return undefined;
}
