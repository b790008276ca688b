// The handoffs that tflo writes by itself. Both run as the ticket's owner, and neither can fail it.
import type { Entry } from '../model/entry.ts';
import { messageOf } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { latestHandoff } from './store.ts';
import { writeTicketHandoff } from './write.ts';

/** `found` is the journal's last line as the owner found it. Work that nothing held was killed. */
export async function handOverKilled(project: Project, services: Services, found: Entry): Promise<void> {
  const { phase, hold } = found.state;
  if (phase !== 'idle' && (!hold || hold.kind === 'waiting')) await handOver(project, services, found);
}

/** A line gets one handoff, though both the process that stops and the one that asked it to come here. */
export async function handOverStopped(
  project: Project,
  services: Services,
  last: Entry | undefined,
): Promise<void> {
  if (!last) return;
  const { work, outcome, hold, isBranchKept } = last.state;
  const isUnfinished = outcome ? outcome.kind === 'aborted' && isBranchKept : hold !== undefined;
  if (!isUnfinished) return;
  const latest = await latestHandoff(artifactsIn(project.layout.ticket(work.id))).catch(() => undefined);
  if (latest?.seq !== last.seq) await handOver(project, services, last);
}

async function handOver(project: Project, services: Services, entry: Entry): Promise<void> {
  const { id, kind } = entry.state.work;
  // It only reads, so there is nothing to hand over.
  if (kind === 'dispatch') return;
  const notice = await writeTicketHandoff(project, services, entry).then(
    ({ file }) => `The handoff is in ${file}`,
    (error: unknown) =>
      `No handoff was written: ${messageOf(error)}. The ticket is safe, and \`tflo handoff ${id}\` tries again.`,
  );
  notify(project.host, notice);
}
