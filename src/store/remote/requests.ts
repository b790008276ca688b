// Pausing or aborting a ticket that another machine runs. As on one machine, only its owner writes the journal.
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
import { ticketClaim } from './claims.ts';
import { madePortable } from './portable.ts';
import { look, rivalFor, type Look } from './remote-state.ts';
import { readAbouts } from './ticket-bundle.ts';

/** The longest that an owner goes without looking for requests. */
export const maxRequestPollMs = 30_000;
const patienceMs = 3 * maxRequestPollMs;
const waitPollMs = 2000;

const types = ['pause', 'abort'] as const;
const requestFile = 'request.json';
const requestSchema = z.object({ marker: z.string(), reason: z.string().optional() });

/** One for each type, so that a pause never takes the place of an abort. */
const requestRef = (id: string, type: Interruption['type']) => `requests/${id}/${type}`;

const hasRequests = async ({ layout }: Project, id: string) =>
  (await listFolder(layout.requests(id))).some((name) => name.endsWith('.json'));

/** Sends on the requests that were left here, and succeeds once the owner has let go. With none, it gives `busy`. */
export async function askOwner(
  project: Project,
  services: Services,
  id: string,
  busy: Failure,
): Promise<Result> {
  if (!(await hasRequests(project, id))) return busy;
  const seen = await look(services, { remembers: true });
  if (failed(seen)) return seen;
  const abouts = await readAbouts(services.repository, seen.refs, seen.heads, [id]);
  const about = failed(abouts) ? abouts : (abouts.get(id) ?? busy);
  if (failed(about)) return about;
  const { work } = about.last.state;
  const requests: Interruption[] = [];
  await takeRequests(project.layout, work, (request) => Promise.resolve(void requests.push(request)));
  const request = requests.findLast(({ type }) => type === 'abort') ?? requests[0];
  if (!request) return busy;
  const unsent = await send(project, seen, work, request);
  if (unsent) await leaveRequest(project.layout, work, request);
  return unsent ?? waitForOwner(project, services, id, request);
}

async function send(
  project: Project,
  { refs, heads }: Look,
  { id, marker }: RunSpec,
  { type, ...more }: Interruption,
): Promise<Result> {
  const [text = ''] = madePortable(project, [[requestFile, JSON.stringify({ marker, ...more })]]);
  const written = await refs.write([
    { message: `A request to ${type} ticket ${id}`, files: new Map([[requestFile, text]]) },
  ]);
  const name = requestRef(id, type);
  return failed(written) ? written : refs.update([{ name, from: heads.get(name), to: written[0] }]);
}

async function waitForOwner({ host }: Project, services: Services, id: string, { type }: Interruption) {
  notify(host, `The machine that has ticket ${id} is asked to ${type} it.`);
  const untilMs = performance.now() + patienceMs;
  while (performance.now() < untilMs && !host.signal.aborted) {
    await sleep(waitPollMs);
    const seen = await look(services, { remembers: true });
    if (!failed(seen) && !rivalFor(seen, ticketClaim(id))) return undefined;
  }
  // Not `busy`, which would be tried again at once.
  return failure(
    'refused',
    `The machine that has ticket ${id} has not stopped yet. It may be suspended, or have died.`,
    `The request to ${type} stays, and is applied by that machine or by the next that runs the ticket.`,
  );
}

/** The owner's half: it turns the remote's requests into ones that were left here. */
export function inbox(project: Project, { repository }: Services, refs: Refs, id: string) {
  const taken = new Map<string, string>();

  async function take(heads: ReadonlyMap<string, string>, work: RunSpec | undefined): Promise<Result> {
    for (const type of types) {
      const name = requestRef(id, type);
      const commit = heads.get(name);
      if (!work || commit === undefined || commit === taken.get(name)) continue;
      const texts =
        (await refs.fetch([commit])) ?? (await repository.readFiles([{ commit, path: requestFile }]));
      if (failed(texts)) return texts;
      const { marker, reason } = parseJson(texts[0], requestSchema) ?? {};
      // One that was meant for an earlier claim of the ticket is dropped.
      if (marker === work.marker) await leaveRequest(project.layout, work, { type, reason });
      taken.set(name, commit);
    }
    return undefined;
  }

  return {
    take,
    async poll(work: RunSpec | undefined): Promise<Result> {
      const heads = await refs.list();
      return failed(heads) ? heads : take(heads, work);
    },
    /** For when the remote has the journal. A request that stays is applied again, to no effect. */
    async clear(): Promise<void> {
      if (taken.size === 0 || (await hasRequests(project, id))) return;
      void (await refs.update([...taken].map(([name, from]) => ({ name, from, to: undefined }))));
    },
  };
}
