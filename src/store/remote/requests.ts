// Passes a request, such as a pause or a message, to the machine that is running a ticket. Only the owner writes
// the journal, so the request is pushed to a ref that the owner polls.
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
import { isForRun, leaveRequest, requestSchema, takeRequests, type Interruption } from '../requests.ts';
import { makePortable } from './portable.ts';
import {
  otherHolderOf,
  readRemote,
  refsBelow,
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

const requestFile = 'request.json';
const sentSchema = z.looseObject({ marker: z.string() });

const requestsRef = (id: string) => `requests/${id}/`;

/** Each type, and each message, has its own ref, so that one request never replaces another. */
const requestRef = (id: string, request: Interruption) =>
  requestsRef(id) + (request.type === 'tell' ? `tell-${request.id}` : request.type);

const hasRequests = async ({ layout }: Project, id: string) =>
  (await listFolder(layout.requests(id))).some((name) => name.endsWith('.json'));

/**
 * Sends this clone's waiting requests to the owner, and succeeds once it has released the ticket. If no request
 * asks for that, it returns `busyFailure`.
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
  const sent: Interruption[] = [];
  const problem = await takeRequests(project.layout, run, (request) => {
    const isRepeated = sent.some((each) => requestRef(id, each) === requestRef(id, request));
    sent.push(request);
    return isRepeated ? Promise.resolve(undefined) : send(project, remote, run, request);
  });
  const stop = sent.findLast(({ type }) => type !== 'tell');
  return problem ?? (stop ? waitForOwner(project, services, id, stop) : busyFailure);
}

async function send(
  project: Project,
  { refs, heads }: RemoteState,
  { id, marker: claimId }: RunSpec,
  request: Interruption,
): Promise<Result> {
  const { type, ...details } = request;
  const [text = ''] = makePortable(project, [[requestFile, JSON.stringify({ marker: claimId, ...details })]]);
  const written = await refs.write([
    { message: `A request to ${type} ticket ${id}`, files: new Map([[requestFile, text]]) },
  ]);
  const name = requestRef(id, request);
  return failed(written) ? written : refs.update([{ name, from: heads.get(name), to: written[0] }]);
}

async function waitForOwner({ host }: Project, services: Services, id: string, { type }: Interruption) {
  notify(
    host,
    `The machine that has ticket ${id} is asked to ${type === 'take-over' ? 'hand it over' : `${type} it`}.`,
  );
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
  const cleared = new Set<string>();

  async function receive(heads: Heads, run: RunSpec | undefined): Promise<Result> {
    for (const { name: refName, commit } of refsBelow(heads, requestsRef(id))) {
      const name = requestsRef(id) + refName;
      if (!run || commit === received.get(name)) continue;
      const texts =
        (await refs.fetch([commit])) ?? (await repository.readFiles([{ commit, path: requestFile }]));
      if (failed(texts)) return texts;
      const sent = parseJson(texts[0], sentSchema);
      const request = requestSchema.safeParse({ ...sent, type: refName.replace(/^tell-.*/, 'tell') }).data;
      if (request && isForRun(request, sent?.marker, run)) await leaveRequest(project.layout, run, request);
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
    /** Deletes the applied requests once `sendJournal` has succeeded. One that stays can safely be applied again. */
    async clear(sendJournal?: () => Promise<Result>): Promise<undefined> {
      const applied = [...received].filter(([, commit]) => !cleared.has(commit));
      if (applied.length === 0 || (await hasRequests(project, id)) || (await sendJournal?.())) return;
      const problem = await refs.update(applied.map(([name, from]) => ({ name, from, to: undefined })));
      if (!problem) for (const [, commit] of applied) cleared.add(commit);
    },
  };
}
