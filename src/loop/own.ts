// Owning a loop while it runs: its lock, its budget so far, the request to pause, and the machine's sleep.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../model/failure.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { RunView } from '../model/views.ts';
import { whileAwake } from '../runtime/keep-awake.ts';
import { exists } from '../support/files.ts';
import { tryLock } from '../support/lock.ts';
import { loopLock, pauseRequest, saveRecord, type LoopRecord } from './record.ts';
import { loopView, since, writeRunLog } from './report.ts';
import { runLoop } from './run.ts';

const pollMs = 200;

/** `open` gives the record once the lock is held. */
export async function ownLoop(
  given: Project,
  id: string,
  open: (project: Project, services: Services) => Promise<Result<LoopRecord>>,
): Promise<Result<RunView>> {
  const { layout, host } = given;
  const lock = await tryLock(loopLock(layout, id));
  if ('ownerPid' in lock)
    return failure(
      'busy',
      `Process ${lock.ownerPid} is already running that loop.`,
      'Stop it with `tflo pause`.',
    );
  const pausing = new AbortController();
  const project = { ...given, host: { ...host, signal: AbortSignal.any([host.signal, pausing.signal]) } };
  const request = pauseRequest(layout, id);
  await rm(request, { force: true });
  const watch = setInterval(
    () =>
      void exists(request).then(
        (isAsked) => isAsked && pausing.abort(),
        () => undefined,
      ),
    pollMs,
  );
  try {
    const services = await adaptersFor(project).services();
    if (failed(services)) return services;
    const record = await open(project, services);
    return failed(record)
      ? record
      : await whileAwake(project, services, { marker: id, what: 'the loop' }, () =>
          drive(project, services, record),
        );
  } finally {
    clearInterval(watch);
    await rm(request, { force: true });
    await lock.release();
  }
}

async function drive(project: Project, services: Services, record: LoopRecord): Promise<Result<RunView>> {
  const { layout, host } = project;
  const { tickets, spent } = await loopView(project, record);
  // A ticket is listed before its claim, which a crash may have cut short.
  record.tickets = record.tickets.filter(({ id }) => tickets.some((ticket) => ticket.id === id));
  if (record.stop?.kind === 'budget') record.forgiven = spent;
  if (record.stop) record.streak = undefined;
  record.stop = undefined;
  services.meter.carry(since(spent, record.forgiven));
  await saveRecord(layout, record);
  host.onProgress({ kind: 'loop', id: record.id });

  const unfinished = tickets.filter(
    ({ nextCommand, condition }) =>
      nextCommand !== null && condition !== 'escalated' && condition !== 'by-hand',
  );
  const stop = await runLoop(
    project,
    services,
    record,
    unfinished.map(({ id }) => id),
  );
  if (failed(stop) && record.tickets.length === 0) {
    for (const ending of ['json', 'md'])
      await rm(path.join(layout.runs, `${record.id}.${ending}`), { force: true });
    return stop;
  }
  record.stop = failed(stop) ? { kind: 'failure', message: `${stop.cause} ${stop.fix}` } : stop;
  await saveRecord(layout, record);
  return { kind: 'loop', loop: await writeRunLog(project, record) };
}
