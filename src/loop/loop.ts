// `tflo loop`, which works through many tickets in a row, and the resuming of a loop. This file checks the
// options and holds the loop's lock; run.ts decides what to start next.
import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { spendingOf } from '../model/budget.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { isManual } from '../model/settings.ts';
import type { RunView } from '../model/views.ts';
import { playbookFor, ticketRoles } from '../playbooks/catalogue.ts';
import { journalsBeforeClaiming } from '../runtime/before-command.ts';
import { entriesOfRun } from '../runtime/journals.ts';
import { whileAwake } from '../runtime/keep-awake.ts';
import { checkAgents } from '../runtime/preflight.ts';
import { readBoard } from '../runtime/skip-tickets.ts';
import { lastEntryOf } from '../store/journal-index.ts';
import { prepareMemoryDir } from '../store/layout.ts';
import { diskFailure, exists } from '../support/files.ts';
import { tryLock } from '../support/lock.ts';
import { fileTimestamp, localDay, localTime } from '../support/time.ts';
import { pickTicket } from '../triage/pick.ts';
import {
  isUnfinished,
  loopLock,
  pauseRequestFile,
  readRecord,
  saveRecord,
  unfinishedLoops,
  type LoopRecord,
} from './record.ts';
import { loopView, spentSince, writeRunLog } from './report.ts';
import { nextTimeOfDay } from './rules.ts';
import { runLoop } from './run.ts';

export { nextTimeOfDay };

export const maxCount = 1000;
export const maxParallel = 16;

interface LoopOptions {
  count: number;
  parallel?: number;
  keepGoing?: boolean;
  approvePlan?: boolean;
  /** The time of day, as `HH:MM`, after which nothing more is claimed. */
  until?: string;
  pick?: readonly string[];
}

export async function loop(project: Project, options: LoopOptions): Promise<Result<RunView>> {
  const { count, parallel = 1, keepGoing = false, approvePlan } = options;
  const now = new Date();
  const until = options.until === undefined ? undefined : nextTimeOfDay(options.until, now);
  const problem =
    checkRange('The number of tickets', count, maxCount) ?? checkRange('--parallel', parallel, maxParallel);
  if (problem) return problem;
  if (failed(until)) return until;
  if (isManual(project.settings, playbookFor(project.settings, 'code')))
    return failure(
      'settings',
      'A loop needs an agent, and the agent is "manual".',
      'Set "agent" in tflo.json, or run `tflo init`.',
    );

  const startedAt = now.toISOString();
  const id = `${fileTimestamp(now.getTime())}-${randomBytes(2).toString('hex')}`;
  const openRecord = async (inLoop: Project, services: Services): Promise<Result<LoopRecord>> => {
    const picks =
      (await checkStart(inLoop, services)) ?? (options.pick && (await resolvePicks(services, options.pick)));
    if (failed(picks)) return picks;
    const inherited = await inheritTickets(inLoop);
    const ids = inherited.map((each) => each.id).join(', ');
    if (ids) notify(inLoop.host, `Going on first with what an earlier loop left half done: ${ids}.`);
    // Inherited tickets do not count towards `count` when the user picked tickets by name.
    const tickets = inherited.map((each) => ({ ...each, isExtra: picks && !picks.includes(each.id) }));
    const limits = { count, parallel, keepGoing, until: until?.toISOString() };
    return { v: 1, id, startedAt, ...limits, approvePlan, picks, tickets, activeMs: 0 };
  };
  return prepareMemoryDir(project.layout)
    .then(() => withLoopLock(project, id, openRecord))
    .catch(diskFailure);
}

export function resumeLoop(project: Project, id: string): Promise<Result<RunView>> {
  return withLoopLock(project, id, async (inLoop, services) => {
    const record = await readRecord(inLoop.layout, id);
    if (!record || !isUnfinished(record))
      return failure('usage', 'That loop has ended meanwhile.', 'Run `tflo status`.');
    const { startedAt } = record;
    notify(inLoop.host, `Taking up the loop of ${localDay(startedAt)} ${localTime(startedAt)} again.`);
    return (await checkStart(inLoop, services)) ?? record;
  }).catch(diskFailure);
}

function checkRange(name: string, value: number, max: number): Result {
  if (Number.isInteger(value) && value >= 1 && value <= max) return undefined;
  const example = 'For example: `tflo loop 10 --parallel 3 --keep-going`';
  return failure('usage', `${name} must be a whole number from 1 to ${max}.`, example);
}

/** Checks the journals and the agents, and tells the user which account each agent will bill. */
async function checkStart(project: Project, services: Services): Promise<Result> {
  const journals = await journalsBeforeClaiming(project, services);
  if (failed(journals)) return journals;
  for (const { result } of await checkAgents(services, ticketRoles(services.settings))) {
    if (failed(result)) return result;
    if (result) notify(project.host, result.summary);
  }
  return undefined;
}

async function resolvePicks(services: Services, picks: readonly string[]): Promise<Result<string[]>> {
  const board = await readBoard(await services.tracker());
  if (failed(board)) return board;
  const tickets = picks.map((pick) => pickTicket(board, pick));
  return tickets.find(failed) ?? [...new Set(tickets.flatMap((each) => (failed(each) ? [] : each.id)))];
}

/** Ends every unfinished loop that is not running, and returns the tickets that those left half done. */
async function inheritTickets(project: Project): Promise<LoopRecord['tickets']> {
  const inherited: LoopRecord['tickets'] = [];
  for (const { record } of (await unfinishedLoops(project.layout)).filter(({ isRunning }) => !isRunning)) {
    const { tickets } = await loopView(project, record);
    for (const { id, marker: claimId } of record.tickets) {
      const isHalfDone = tickets.some(
        (ticket) => ticket.id === id && ['interrupted', 'paused'].includes(ticket.condition),
      );
      if (!isHalfDone) continue;
      const { state } = lastEntryOf(await entriesOfRun(project, { id, marker: claimId }));
      inherited.push({ id, marker: claimId, before: spendingOf(state) });
    }
    record.stop = { kind: 'replaced', message: 'A later loop took over.' };
    await saveRecord(project.layout, record);
    await writeRunLog(project, record);
  }
  return inherited;
}

const pollMs = 200;

/** Takes the loop's lock, gets its record from `openRecord`, and runs it while watching for `tflo pause`. */
async function withLoopLock(
  given: Project,
  id: string,
  openRecord: (project: Project, services: Services) => Promise<Result<LoopRecord>>,
): Promise<Result<RunView>> {
  const { layout, host } = given;
  const lock = await tryLock(loopLock(layout, id));
  if ('ownerPid' in lock)
    return failure(
      'busy',
      `Process ${lock.ownerPid} is already running that loop.`,
      'Stop it with `tflo pause`.',
    );
  const pauser = new AbortController();
  const project = { ...given, host: { ...host, signal: AbortSignal.any([host.signal, pauser.signal]) } };
  const pauseFile = pauseRequestFile(layout, id);
  await rm(pauseFile, { force: true });
  const checkPauseFile = async () => (await exists(pauseFile)) && pauser.abort();
  const pollTimer = setInterval(() => void checkPauseFile().catch(() => undefined), pollMs);
  try {
    const services = await adaptersFor(project).services();
    if (failed(services)) return services;
    const record = await openRecord(project, services);
    if (failed(record)) return record;
    const keepAwakeLabel = { id, what: 'the loop' };
    return await whileAwake(project, services, keepAwakeLabel, () => runAndReport(project, services, record));
  } finally {
    clearInterval(pollTimer);
    await rm(pauseFile, { force: true });
    await lock.release();
  }
}

async function runAndReport(project: Project, services: Services, record: LoopRecord) {
  const { layout, host } = project;
  const { tickets, spent } = await loopView(project, record);
  // A ticket is listed before it is claimed, so a crash in between leaves one that has no journal.
  record.tickets = record.tickets.filter(({ id }) => tickets.some((ticket) => ticket.id === id));
  if (record.stop?.kind === 'budget') record.forgiven = spent;
  if (record.stop) record.streak = undefined;
  record.stop = undefined;
  services.meter.addEarlierSpending(spentSince(spent, record.forgiven));
  await saveRecord(layout, record);
  host.onProgress({ kind: 'loop', id: record.id });

  const unfinished = tickets
    .filter(
      ({ nextCommand, condition }) => nextCommand !== null && !['escalated', 'by-hand'].includes(condition),
    )
    .map(({ id }) => id);
  const stop = await runLoop(project, services, record, unfinished);
  if (failed(stop) && record.tickets.length === 0) {
    for (const extension of ['json', 'md'])
      await rm(path.join(layout.runs, `${record.id}.${extension}`), { force: true });
    return stop;
  }
  record.stop = failed(stop) ? { kind: 'failure', message: `${stop.cause} ${stop.fix}` } : stop;
  await saveRecord(layout, record);
  return { kind: 'loop', loop: await writeRunLog(project, record) } as const;
}
