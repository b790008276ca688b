// Keeps the remote's copy of a ticket up to date while its claim is held.
import type { Entry } from '../../model/entry.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { diskFailure } from '../../support/files.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { noteExchange } from './last-sync.ts';
import type { Cargo, Lease } from './lease.ts';
import { packer, type Packed } from './pack.ts';
import { headOf, type About } from './ticket-bundle.ts';
import { giveUp, trustedShare } from './with-lease.ts';

/** `found` is what the remote had when the claim was taken. */
export function publisher(
  project: Project,
  services: Services,
  lease: Lease,
  id: string,
  found: About | undefined,
) {
  const pack = packer(project, services, lease, id);
  const inTurn = oneAtATime();
  let wasTold = false;
  let sent: Packed | undefined;

  function tellOfWithheld({ withheld, about }: Packed): void {
    // An answer may have removed the reason, which shows only once it is acted on.
    if (about.last.event === 'answer') return;
    if (withheld && !wasTold)
      notify(
        project.host,
        `The newest work on ticket ${id} stays on this machine for now. ${withheld.cause}`,
      );
    wasTold = withheld !== undefined;
  }

  async function publish(send: (cargo?: Cargo) => Promise<Result>, refusal?: Failure): Promise<Result> {
    const packed = await pack(sent?.about ?? found, refusal);
    if (failed(packed)) return packed;
    if (!packed || packed.key === sent?.key) return send();
    const problem = await send(packed.cargo);
    // A remote may turn down a commit for what is in it. The journal must get there all the same.
    if (problem) return problem.kind === 'refused' && !refusal ? publish(send, problem) : problem;
    faultPoint('shared.published');
    tellOfWithheld(packed);
    sent = packed;
    await noteExchange(project.layout, id, { ...packed.exchange, commit: headOf(lease.heads, id) });
    return undefined;
  }

  const sendIfNew = (cargo?: Cargo) => (cargo ? lease.send(cargo) : lease.renewPast(trustedShare));
  const guarded = (work: () => Promise<Result>) => inTurn(work).catch(diskFailure);
  const has = (seq: number) => (sent?.about.last.seq ?? 0) >= seq;
  const upTo = (seq: number) => guarded(() => (has(seq) ? sendIfNew() : publish(sendIfNew)));
  let triedSeq = 0;
  return {
    /** Succeeds once the remote has the journal up to that line, under a claim that still holds. */
    upTo,
    /** A step that ends beside others is followed by no effect, whose fence would send it. */
    async finishedSteps(last: Entry | undefined): Promise<Result> {
      if (!last || last.seq === triedSeq || doneIn(last) === doneIn(sent?.about.last)) return undefined;
      triedSeq = last.seq;
      return upTo(last.seq);
    },
    whatIsNew: () => guarded(() => publish(sendIfNew)),
    lastly: () => guarded(() => publish((cargo) => giveUp(lease, cargo))),
  };
}

function doneIn(entry: Entry | undefined): string {
  const steps = Object.entries(entry?.state.steps ?? {});
  return steps.flatMap(([step, { status }]) => (status === 'done' ? step : [])).join();
}
