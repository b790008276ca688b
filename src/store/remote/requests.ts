// Pauses or aborts a ticket that another machine is running. Only the owner writes the journal, so the
// request is pushed to a ref that the owner polls.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Refs } from '../../model/ports/refs.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { RunSpec } from '../../model/state.ts';
import { listFolder } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { leaveRequest, takeRequests, type Interruption } from '../requests.ts';
import { makePortable } from './portable.ts';
import {
  otherHolderOf,
  readRemote,
  ticketClaimName,
  type Heads,
  type RemoteContext,
  type RemoteState,
} from './remote-state.ts';
import { readSummaries } from './ticket-bundle.ts';

/** The longest that an owner goes without looking for requests. */
export const maxRequestPollMs = 30_000;
const ownerTimeoutMs = 3 * maxRequestPollMs;
const waitPollMs = 2000;

const requestTypes = ['pause', 'abort'] as const;
const requestFile = 'request.json';
const requestSchema = z.object({ marker: z.string(), reason: z.string().optional() });

/** Each type has its own ref, so that a pause never replaces an abort. */
const requestRef = (id: string, type: Interruption['type']) => `requests/${id}/${type}`;

const hasRequests = async ({ layout }: Project, id: string) =>
  (await listFolder(layout.requests(id))).some((name) => name.endsWith('.json'));

/**
 * Sends this clone's waiting requests to the owner, and succeeds once it has released the ticket. Without any
 * requests it returns `busyFailure`.
 */
export async function forwardRequests(
  { project, services }: RemoteContext,
  id: string,
  busyFailure: Failure,
): Promise<Result> {
  if (!(await hasRequests(project, id))) return busyFailure;
  const remote = await readRemote(services, { saveClaims: true });
  if (failed(remote)) return remote;
  const summaries = await readSummaries(remote, [id]);
  const summary = failed(summaries) ? summaries : (summaries.get(id) ?? busyFailure);
  if (failed(summary)) return summary;
  const { work: run } = summary.last.state;
  const requests: Interruption[] = [];
  await takeRequests(project.layout, run, (request) => Promise.resolve(void requests.push(request)));
  const request = requests.findLast(({ type }) => type === 'abort') ?? requests[0];
  if (!request) return busyFailure;
  const problem = await send(project, remote, run, request);
  if (problem) await leaveRequest(project.layout, run, request);
  return problem ?? waitForOwner(project, services, id, request);
}

async function send(
  project: Project,
  { refs, heads }: RemoteState,
  { id, marker: claimId }: RunSpec,
  { type, ...details }: Interruption,
): Promise<Result> {
  const [text = ''] = makePortable(project, [[requestFile, JSON.stringify({ marker: claimId, ...details })]]);
  const written = await refs.write([
    { message: `A request to ${type} ticket ${id}`, files: new Map([[requestFile, text]]) },
  ]);
  const name = requestRef(id, type);
  return failed(written) ? written : refs.update([{ name, from: heads.get(name), to: written[0] }]);
}

async function waitForOwner({ host }: Project, services: Services, id: string, { type }: Interruption) {
  notify(host, `The machine that has ticket ${id} is asked to ${type} it.`);
  const untilMs = performance.now() + ownerTimeoutMs;
  while (performance.now() < untilMs && !host.signal.aborted) {
    await sleep(waitPollMs);
    const remote = await readRemote(services, { saveClaims: true });
    if (!failed(remote) && !otherHolderOf(remote, ticketClaimName(id))) return undefined;
  }
  // The failure is not `busyFailure`, because the caller would retry that at once.
  return failure(
    'refused',
    `The machine that has ticket ${id} has not stopped yet. It may be suspended, or have died.`,
    `The request to ${type} stays, and is applied by that machine or by the next that runs the ticket.`,
  );
}

/** For the ticket's owner: copies requests from the remote into the local request folder. */
export function createInbox({ project, services: { repository } }: RemoteContext, refs: Refs, id: string) {
  const received = new Map<string, string>();

  async function receive(heads: Heads, run: RunSpec | undefined): Promise<Result> {
    for (const type of requestTypes) {
      const name = requestRef(id, type);
      const commit = heads.get(name);
      if (!run || commit === undefined || commit === received.get(name)) continue;
      const texts =
        (await refs.fetch([commit])) ?? (await repository.readFiles([{ commit, path: requestFile }]));
      if (failed(texts)) return texts;
      const { marker: claimId, reason } = parseJson(texts[0], requestSchema) ?? {};
      // A request for an earlier run of the ticket is dropped.
      if (claimId === run.marker) await leaveRequest(project.layout, run, { type, reason });
      received.set(name, commit);
    }
    return undefined;
  }

  return {
    receive,
    async poll(run: RunSpec | undefined): Promise<Result> {
      const heads = await refs.list();
      return failed(heads) ? heads : receive(heads, run);
    },
    /** Call this once the remote has the journal. A request that stays can safely be applied again. */
    async clear(): Promise<void> {
      if (received.size === 0 || (await hasRequests(project, id))) return;
      void (await refs.update([...received].map(([name, from]) => ({ name, from, to: undefined }))));
    },
  };
}
