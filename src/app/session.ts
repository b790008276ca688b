// Owning a ticket and driving it: what every command that changes one has in common.
import { drive } from '../engine/drive.ts';
import { asOwner, type Owner, type OwnerOptions } from '../engine/owner.ts';
import { perform } from '../lifecycle/perform.ts';
import { unjournalledSpending } from '../lifecycle/unjournalled-spending.ts';
import type { World } from '../lifecycle/world.ts';
import { keepActivity } from '../memory/activity.ts';
import { artifactsIn } from '../memory/artifacts.ts';
import { failed, type Result } from '../model/failure.ts';
import type { State } from '../model/state.ts';
import { diskFailure } from '../support/files.ts';
import { redact } from '../support/secrets.ts';
import { oneLine } from '../support/text.ts';
import { notify } from './host.ts';
import { isShared, type Project } from './project.ts';
import { journalOf, viewOf } from './journals.ts';
import type { RunView } from './view-state.ts';
import { markerHere, sweeperFor } from './wiring/processes.ts';

const handoffs = () => import('./handoffs/automatic.ts');

export interface Session {
  /** Runs as the ticket's owner, before any effect does. It records the command's event. */
  begin(owner: Owner): Promise<Result<unknown>>;
  beforeReading?: OwnerOptions['beforeReading'];
  /** With `shared`: sees the newest state of any machine, and can refuse before that ticket is brought here. */
  accepts?: (newest: State) => Result | Promise<Result>;
}

/** Returns once the ticket needs a person, or has ended. */
export async function runSession(
  project: Project,
  given: World,
  id: string,
  session: Session,
): Promise<Result<RunView>> {
  const { layout, host } = project;
  const sharing = isShared(project, id)
    ? (await import('./shared/sharing.ts')).shareTicket(project, given, id, session.accepts)
    : undefined;
  const world = sharing?.world ?? given;
  const artifacts = artifactsIn(layout.ticket(id));
  const activity = keepActivity(layout.ticket(id));
  const onActivity = (said: string) => {
    const text = oneLine(redact(said));
    activity.add(text);
    host.onProgress({ kind: 'activity', id, text });
  };
  const options = {
    layout,
    processes: sweeperFor(project, world.processes),
    onProgress: host.onProgress,
    within: sharing?.within,
    beforeReading: session.beforeReading,
  };

  const began = await asOwner(id, options, async (owner) => {
    const found = owner.last();
    const afterSeq = found?.seq ?? 0;
    for (const event of found ? await unjournalledSpending(found.state, artifacts) : [])
      void (await owner.record(event));
    const problem = await session.begin(owner);
    if (failed(problem)) return problem;
    await sharing?.afterBegin(owner);
    if (found) await (await handoffs()).handOverKilled(project, world, found);
    await drive(owner, {
      layout,
      signal: host.signal,
      lost: sharing?.lost,
      async perform({ pending, state, signal, tell }) {
        const unfenced = await sharing?.fence(signal);
        if (unfenced) return unfenced;
        const scope = { marker: `${markerHere(project, state.work.marker)}/${pending.id}`, signal };
        return perform(
          {
            world,
            state,
            effectId: pending.id,
            scope,
            artifacts,
            tell,
            onActivity,
            notify: (text) => notify(host, text),
          },
          pending.effect,
        );
      },
    }).finally(activity.close);
    if (!sharing?.lost.aborted) await (await handoffs()).handOverStopped(project, world, owner.last());
    return { afterSeq };
  }).catch(diskFailure);
  if (failed(began)) return began;

  const entries = await journalOf(project, id);
  if (failed(entries)) return entries;
  const verdict = entries
    .slice(began.afterSeq)
    .findLast(({ event }) =>
      ['gate-passed', 'gate-failed', 'proof-voided', 'commented', 'base-changed'].includes(event),
    );
  const ticket = await viewOf(project, entries);
  if (ticket.outcome?.kind === 'not-claimed' && began.afterSeq < entries.length)
    return ticket.outcome.failure;
  return { kind: 'ticket', ticket, gateFailed: verdict !== undefined && verdict.event !== 'gate-passed' };
}
