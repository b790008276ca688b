// Keeps the remote's copy of a ticket up to date while its claim is held.
import type { Entry } from '../../model/entry.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { diskFailure } from '../../support/files.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { saveLastSync } from './clone-cache.ts';
import { releaseLease, trustedFraction, type Lease, type RefChanges } from './lease.ts';
import { createPacker, type Packed } from './pack.ts';
import type { RemoteContext } from './remote-state.ts';
import { headOf, type About } from './ticket-bundle.ts';

/** `found` describes what the remote had when the claim was taken. */
export function createPublisher(context: RemoteContext, lease: Lease, id: string, found: About | undefined) {
  const { project } = context;
  const pack = createPacker(context, lease, id);
  const serially = oneAtATime();
  let hasReported = false;
  let sent: Packed | undefined;

  function reportWithheldWork({ withheld, about }: Packed): void {
    // An answer may remove the reason, but that shows only after its effects have run.
    if (about.last.event === 'answer') return;
    if (withheld && !hasReported)
      notify(
        project.host,
        `The newest work on ticket ${id} stays on this machine for now. ${withheld.cause}`,
      );
    hasReported = withheld !== undefined;
  }

  async function publish(
    send: (changes?: RefChanges) => Promise<Result>,
    refusal?: Failure,
  ): Promise<Result> {
    const packed = await pack(sent?.about ?? found, refusal);
    if (failed(packed)) return packed;
    if (!packed || packed.key === sent?.key) return send();
    const problem = await send(packed.changes);
    // The remote may reject a commit for its content. The journal must still arrive, so it is sent again
    // without the commit.
    if (problem) return problem.kind === 'refused' && !refusal ? publish(send, problem) : problem;
    faultPoint('shared.published');
    reportWithheldWork(packed);
    sent = packed;
    await saveLastSync(project.layout, id, { ...packed.lastSync, commit: headOf(lease.heads, id) });
    return undefined;
  }

  const sendIfNew = (changes?: RefChanges) =>
    changes ? lease.send(changes) : lease.renewIfOlder(trustedFraction);
  const enqueue = (work: () => Promise<Result>) => serially(work).catch(diskFailure);
  const remoteHas = (seq: number) => (sent?.about.last.seq ?? 0) >= seq;
  const sendUpTo = (seq: number) => enqueue(() => (remoteHas(seq) ? sendIfNew() : publish(sendIfNew)));
  let triedSeq = 0;
  return {
    /** Succeeds once the remote has the journal up to entry `seq` and the claim still holds. */
    sendUpTo,
    /**
     * The journal is normally sent before each effect. No effect follows a step that ends while others still
     * run, so a timer calls this.
     */
    async sendFinishedSteps(last: Entry | undefined): Promise<Result> {
      if (!last || last.seq === triedSeq || finishedStepIds(last) === finishedStepIds(sent?.about.last))
        return undefined;
      triedSeq = last.seq;
      return sendUpTo(last.seq);
    },
    sendChanges: () => enqueue(() => publish(sendIfNew)),
    sendAndRelease: () => enqueue(() => publish((changes) => releaseLease(lease, changes))),
  };
}

function finishedStepIds(entry: Entry | undefined): string {
  const steps = Object.entries(entry?.state.steps ?? {});
  return steps.flatMap(([step, { status }]) => (status === 'done' ? step : [])).join();
}
