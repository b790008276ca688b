import { refuseUnacceptedChanges } from '../../lifecycle/trust.ts';
import type { World } from '../../lifecycle/world.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { ticketRoles } from '../../playbooks/catalogue.ts';
import { plural } from '../../support/text.ts';
import { checkedJournals } from '../before-command.ts';
import { checkAgents, checkFolders, checkForge, checkInstructions, workingLists } from '../preflight.ts';
import type { Project } from '../project.ts';
import { rehearse, type Note } from '../rehearsal.ts';
import { readBoard } from '../survey.ts';
import { servicesFor, type Services } from '../wiring/services.ts';

export interface Diagnosis {
  name: string;
  ok: boolean;
  message: string;
  fix?: string;
}

/** Tries everything that a ticket will need, and goes on past a failure where it can. */
export async function doctor(
  project: Project,
  onDiagnosis: (diagnosis: Diagnosis) => void,
): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  const note: Note = (name, result) => {
    const diagnosis = failed(result)
      ? { name, ok: false, message: result.cause, fix: result.fix }
      : { name, ok: true, message: result };
    found.push(diagnosis);
    onDiagnosis(diagnosis);
  };
  const services = servicesFor(project);
  const unwritable = await checkFolders(project);
  note(
    'settings',
    project.hasSettingsFile ? 'tflo.json is valid' : 'There is no tflo.json, so the defaults hold',
  );
  note('files', unwritable ?? (await checkJournals(project)));
  await checkTracker(project, services, note);
  await checkRoles(project, services, note);

  const world = await services.world();
  if (failed(world)) note('git', world);
  else await checkRepository(project, world, note, unwritable);
  return found;
}

async function checkRoles(
  { settings }: Project,
  { agent, instructions }: Services,
  note: Note,
): Promise<void> {
  const roles = [...new Set([...ticketRoles(settings), ...Object.keys(settings.roles)])];
  for (const { role, result } of await checkAgents({ settings, agent }, roles)) {
    const name = settings.roles[role]?.agent ? `agent of ${role}` : 'agent';
    note(name, failed(result) ? result : (result?.summary ?? 'manual: a person does the implementing'));
  }
  const problem = await checkInstructions({ instructions }, roles);
  if (problem) note('instructions', problem);
}

async function checkJournals(project: Project): Promise<Result<string>> {
  const journals = await checkedJournals(project);
  if (failed(journals)) return journals;
  return (
    journals.damaged[0]?.failure ??
    `${plural(journals.readable.length, 'active ticket')}; tflo's folders are writable`
  );
}

async function checkTracker({ settings }: Project, services: Services, note: Note): Promise<void> {
  const board = await readBoard(await services.tracker());
  if (failed(board)) return note('tracker', board);
  const lists = workingLists(board, settings.tracker.lists);
  note(
    'tracker',
    failed(lists)
      ? lists
      : settings.tracker.kind === 'github'
        ? `GitHub Issues of ${board.name}, with ${plural(board.cards.length, 'open issue')}; tflo acts as ${board.me.name}`
        : `${settings.tracker.kind} board "${board.name}", with ${plural(board.cards.length, 'open card')}`,
  );
  for (const { reason } of board.unreadable)
    note('ticket', failure('damaged', reason, 'tflo skips it until it is mended.'));
}

async function checkRepository(
  project: Project,
  world: World,
  note: Note,
  unwritable: Failure | undefined,
): Promise<void> {
  const { repository, settings } = world;
  const [identity, base, forge] = await Promise.all([
    repository.identity(),
    repository.freshBase(settings.base),
    checkForge(world),
  ]);
  const from = repository.remote ? `fetched from ${repository.remote.name}` : 'local, as there is no remote';
  note(
    'git',
    failed(identity)
      ? identity
      : failed(base)
        ? base
        : `The base is ${base.branch}, ${from}; commits are by ${identity.name}`,
  );
  if (settings.shared && !unwritable)
    note('shared', await (await import('../shared/remote-access.ts')).checkSharing(world));
  note('forge', failed(forge) ? forge : forge.summary);
  if (settings.checks.test === undefined) {
    note(
      'checks',
      failure(
        'settings',
        'No test command is set, so no change can be proven.',
        'Run `tflo init`, or set "checks.test" in tflo.json.',
      ),
    );
  }
  // The trial commit would run a hook that an agent planted.
  const untrusted = await refuseUnacceptedChanges(world);
  if (untrusted) note('hooks', untrusted);
  else if (!failed(base) && !failed(identity) && !unwritable)
    await rehearse(project, world, base.commit, note);
}
