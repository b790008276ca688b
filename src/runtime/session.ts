// Owning a ticket and driving it: what every command that changes one has in common.
import { markerHere, sweeperFor } from '../api/wiring/processes.ts';
import { unjournalledSpending } from '../effects/budget/unjournalled-spending.ts';
import { perform } from '../effects/handlers.ts';
import { failed, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { isShared, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import type { RunView } from '../model/views.ts';
import { keepActivity } from '../store/activity.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { diskFailure } from '../support/files.ts';
import { redact } from '../support/secrets.ts';
import { oneLine } from '../support/text.ts';
import { drive } from './drive.ts';
import { journalOf, viewOf } from './journals.ts';
import { asOwner, type Owner, type OwnerOptions } from './owner.ts';

const handoffs = () => import('../handoffs/automatic.ts');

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
  given: Services,
  id: string,
  session: Session,
): Promise<Result<RunView>> {
  const { layout, host } = project;
  const sharing = isShared(project, id)
    ? (await import('../store/remote/sharing.ts')).shareTicket(project, given, id, session.accepts)
    : undefined;
  const services = sharing?.services ?? given;
  const artifacts = artifactsIn(layout.ticket(id));
  const activity = keepActivity(layout.ticket(id));
  const onActivity = (said: string) => {
    const text = oneLine(redact(said));
    activity.add(text);
    host.onProgress({ kind: 'activity', id, text });
  };
  const options = {
    layout,
    processes: sweeperFor(project, services.processes),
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
    if (found) await (await handoffs()).handOverKilled(project, services, found);
    await drive(owner, {
      layout,
      signal: host.signal,
      lost: sharing?.lost,
      async perform({ pending, state, signal, emit }) {
        const unfenced = await sharing?.fence(signal);
        if (unfenced) return unfenced;
        const scope = { marker: `${markerHere(project, state.work.marker)}/${pending.id}`, signal };
        return perform(
          {
            services,
            state,
            effectId: pending.id,
            scope,
            artifacts,
            emit,
            onActivity,
            notify: (text) => notify(host, text),
          },
          pending.effect,
        );
      },
    }).finally(activity.close);
    if (!sharing?.lost.aborted) await (await handoffs()).handOverStopped(project, services, owner.last());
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
