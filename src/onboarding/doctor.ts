// `tflo doctor`: tries everything that a ticket will need, and reports each result with its fix.
import { findTracker } from '../integrations/providers.ts';
import { refuseUnacceptedChanges } from '../isolation/git-config-guard.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { adaptersFor, storeFor, type Project } from '../model/project.ts';
import type { Adapters, Services } from '../model/services.ts';
import { ticketRoles } from '../playbooks/catalogue.ts';
import { readCheckedJournals } from '../runtime/before-command.ts';
import {
  checkAgents,
  checkFolders,
  checkForge,
  checkInstructions,
  workingLists,
} from '../runtime/preflight.ts';
import { readBoard } from '../runtime/skip-tickets.ts';
import { plural } from '../support/text.ts';
import type { Diagnosis, ReportDiagnosis } from './diagnosis.ts';
import { tryAndOfferOpenings, type OfferOptions } from './offer-openings.ts';
import { tryChecksOnBase } from './try-checks.ts';

export function doctor(project: Project, options: OfferOptions): Promise<Diagnosis[]> {
  return tryAndOfferOpenings(project, tryEverything, options);
}

/** For `init`: tries only what runs in the sandbox. */
export async function trySandboxedParts(project: Project, report: ReportDiagnosis): Promise<void> {
  const adapters = adaptersFor(project);
  if (!(await checkSandboxAndAgents(project, adapters, report))) return;
  const services = await adapters.services();
  if (failed(services)) return report('git', services);
  const base =
    (await refuseUnacceptedChanges(services)) ?? (await services.repository.freshBase(project.settings.base));
  if (failed(base)) report('git', base);
  else if (project.settings.checks.test !== undefined)
    await tryChecksOnBase(project, services, base.commit, report);
}

/** Continues after a failure wherever the later checks can still run. */
async function tryEverything(project: Project, report: ReportDiagnosis): Promise<void> {
  const adapters = adaptersFor(project);
  const folderFailure = await checkFolders(project);
  const { hasSettingsFile } = project;
  report('settings', hasSettingsFile ? 'tflo.json is valid' : 'There is no tflo.json, so the defaults apply');
  report('files', folderFailure ?? (await checkJournals(project)));
  await checkTracker(project, adapters, report);
  const canRunCode = await checkSandboxAndAgents(project, adapters, report);

  const services = await adapters.services();
  if (failed(services)) report('git', services);
  else await checkRepository(project, services, report, { folderFailure, canRunCode });
}

/** Returns false if the sandbox cannot start. Nothing that would run in it is tried then. */
async function checkSandboxAndAgents(project: Project, adapters: Adapters, report: ReportDiagnosis) {
  const sandbox = await adapters.processes.checkSandbox();
  report('sandbox', failed(sandbox) ? sandbox : sandbox.summary);
  if (!failed(sandbox)) await checkRoles(project, adapters, report);
  return !failed(sandbox);
}

async function checkRoles({ settings }: Project, { agent, instructions }: Adapters, report: ReportDiagnosis) {
  const roles = [...new Set([...ticketRoles(settings), ...Object.keys(settings.roles)])];
  for (const { role, result } of await checkAgents({ settings, agent }, roles)) {
    const name = settings.roles[role]?.agent ? `agent of ${role}` : 'agent';
    report(name, failed(result) ? result : (result?.summary ?? 'manual: a person does the implementing'));
  }
  const problem = await checkInstructions({ instructions }, roles);
  if (problem) report('instructions', problem);
}

async function checkJournals(project: Project): Promise<Result<string>> {
  const journals = await readCheckedJournals(project);
  if (failed(journals)) return journals;
  return (
    journals.damaged[0]?.failure ??
    `${plural(journals.readable.length, 'active ticket')}; tflo's folders are writable`
  );
}

async function checkTracker(
  { settings }: Project,
  adapters: Adapters,
  report: ReportDiagnosis,
): Promise<void> {
  const board = await readBoard(await adapters.tracker());
  if (failed(board)) return report('tracker', board);
  const { kind } = settings.tracker;
  const lists = workingLists(board, settings.tracker.lists);
  const summary = `${kind} board "${board.name}", with ${plural(board.cards.length, 'open ticket')}`;
  report('tracker', failed(lists) ? lists : (findTracker(kind)?.tracker.describeBoard?.(board) ?? summary));
  for (const { reason } of board.unreadable)
    report('ticket', failure('damaged', reason, 'tflo skips it until it is fixed.'));
}

async function checkRepository(
  project: Project,
  services: Services,
  report: ReportDiagnosis,
  { folderFailure, canRunCode }: { folderFailure: Result; canRunCode: boolean },
) {
  const { repository, settings } = services;
  const [identity, base, forge] = await Promise.all([
    repository.identity(),
    repository.freshBase(settings.base),
    checkForge(services),
  ]);
  const baseOrigin = repository.remote
    ? `fetched from ${repository.remote.name}`
    : 'local, as there is no remote';
  if (failed(identity)) report('git', identity);
  else if (failed(base)) report('git', base);
  else report('git', `The base is ${base.branch}, ${baseOrigin}; commits are by ${identity.name}`);
  const sharedStoreResult = folderFailure ? undefined : await (await storeFor(project)).check(services);
  if (sharedStoreResult !== undefined) report('shared', sharedStoreResult);
  report('forge', failed(forge) ? forge : forge.summary);
  if (settings.checks.test === undefined) {
    const cause = 'No test command is set, so no change can be proven.';
    report('checks', failure('settings', cause, 'Run `tflo init`, or set "checks.test" in tflo.json.'));
  }
  // The trial commit runs git hooks, so it is skipped if an agent may have changed them.
  const unacceptedChanges = await refuseUnacceptedChanges(services);
  if (unacceptedChanges) report('hooks', unacceptedChanges);
  else if (!failed(base) && !failed(identity) && !folderFailure && canRunCode)
    await tryChecksOnBase(project, services, base.commit, report);
}
