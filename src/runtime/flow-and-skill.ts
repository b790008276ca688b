// `tflo flow` and `tflo skill`: runs that start from the user's own text, and have no ticket on the board.
import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ticketFile } from '../effects/ticket/read.ts';
import { cancelled, failed, failure, type Result } from '../model/failure.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { RunSpec } from '../model/state.ts';
import { bareTicket, type TicketType } from '../model/ticket.ts';
import type { RunView } from '../model/views.ts';
import { flowPlaybook, rolesIn, skillPlaybook, withApprovalIfWanted } from '../playbooks/catalogue.ts';
import { roleFor } from '../playbooks/roles/table.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { prepareMemoryDir } from '../store/layout.ts';
import { withoutCredentials } from '../support/credentials/scan.ts';
import { diskFailure, errorCode, listFolder } from '../support/files.ts';
import { newRandomId } from '../support/process-tags.ts';
import { oneLine, plain } from '../support/text.ts';
import { branchName } from '../triage/branch-name.ts';
import { detectType } from '../triage/ticket-type.ts';
import { readCheckedJournals } from './before-command.ts';
import type { Owner } from './owner.ts';
import { checkWritable, preflight } from './preflight.ts';
import { runSession } from './session.ts';

const maxTextLength = 50_000;

type RunRequest = Pick<RunSpec, 'kind' | 'type' | 'playbook' | 'scratch' | 'marker'> & { text: string };

export function flow(
  project: Project,
  {
    request,
    pr,
    type,
    approvePlan,
  }: { request: string; pr?: boolean; type?: TicketType; approvePlan?: boolean },
): Promise<Result<RunView>> {
  const ticketType = type ?? detectType({ title: titleOf(request), labels: [] });
  const usual = flowPlaybook(project.settings, ticketType, pr ? 'pull-request' : 'branch');
  const playbook = withApprovalIfWanted(usual, project.settings, approvePlan);
  const run: RunRequest = { kind: 'flow', type: ticketType, playbook, marker: newRandomId(), text: request };
  return startRun(project, run).catch(diskFailure);
}

/** `scratch` is an absolute path. tflo works in a new folder inside it, and removes only that folder. */
export async function skill(
  project: Project,
  { idea, scratch = tmpdir(), keep = false }: { idea: string; scratch?: string; keep?: boolean },
): Promise<Result<RunView>> {
  const unwritable = await checkWritable(scratch, 'Give --scratch a folder that you can write in.');
  if (unwritable) return { ...unwritable, kind: 'usage' };
  const claimId = newRandomId();
  return startRun(project, {
    kind: 'skill',
    type: 'feature',
    playbook: skillPlaybook(project.settings),
    scratch: { dir: path.join(scratch, `tflo-skill-${claimId}`), isKept: keep },
    marker: claimId,
    text: idea,
  }).catch(diskFailure);
}

function titleOf(text: string): string {
  return oneLine(withoutCredentials(plain(text)).trim().split('\n')[0] ?? '', 100);
}

async function startRun(project: Project, { text, ...request }: RunRequest): Promise<Result<RunView>> {
  const { kind, playbook } = request;
  const example = `For example: "${kind === 'skill' ? 'Write release notes from merged pull requests' : 'Add a --quiet flag'}".`;
  if (titleOf(text) === '')
    return failure('usage', `The ${kind === 'skill' ? 'idea' : 'request'} is empty.`, example);
  if (text.length > maxTextLength)
    return failure(
      'usage',
      `The text is over ${maxTextLength} characters long.`,
      'Put the details in a file in the repository, and name that.',
    );
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const journals = await readCheckedJournals(project);
  if (failed(journals)) return journals;
  const needs = { roles: rolesIn(playbook), needsForge: playbook.ending === 'pull-request' };
  const base =
    (kind === 'skill' ? await checkSkillsFolder(project, services) : undefined) ??
    (await checkWebAccess(services, request)) ??
    (await preflight(project, services, needs));
  if (failed(base)) return base;
  if (project.host.signal.aborted) return { ...cancelled(), fix: 'Nothing was begun.' };

  const id = await reserveRunId(project, kind);
  // The title is computed again: the secrets in files such as .env are known only once the repository is open.
  const title = titleOf(text);
  const run: RunSpec = {
    ...request,
    id,
    title,
    branch: branchName(project.settings.titles.branch, { id, title, type: request.type }, base.branches),
    base: base.branch,
    baseCommit: base.commit,
    claimedFromBranch: await services.repository.currentBranch(),
  };
  const recordClaim = async (owner: Owner) => {
    const ticket = bareTicket({ id, title, description: text });
    await artifactsIn(project.layout.ticket(id)).writeJson(ticketFile, ticket);
    return owner.record({ type: 'claim', work: run });
  };
  return runSession(project, services, id, { begin: recordClaim });
}

async function checkSkillsFolder({ folder, settings }: Project, { repository }: Services): Promise<Result> {
  const { dir } = settings.skills;
  if (!(await repository.ignores(path.join(folder, dir, 'a-skill', 'SKILL.md')))) return undefined;
  return failure(
    'settings',
    `git ignores ${dir}, so a skill there could not be committed. Nothing was begun.`,
    'Take it out of .gitignore, or set "skills.dir" in tflo.json to another folder.',
  );
}

async function checkWebAccess(
  services: Services,
  { playbook, type }: Omit<RunRequest, 'text'>,
): Promise<Result> {
  for (const { role = '' } of playbook.steps.filter((step) => step.role && roleFor(step, type).browses)) {
    if ((await services.agent(role))?.canBrowse) continue;
    return failure(
      'settings',
      `A skill is researched on the web, and the agent of the ${role} cannot open web sources. Nothing was begun.`,
      `In tflo.json, set "agent", or "roles.${role}.agent", to one that can, such as { "kind": "claude" }. If yours is of kind "command" and can, add "web": true to it.`,
    );
  }
  return undefined;
}

/** Creating the folder reserves the number, so two processes cannot get the same one. */
async function reserveRunId({ layout }: Project, kind: string): Promise<string> {
  await prepareMemoryDir(layout);
  await mkdir(layout.tickets, { recursive: true });
  const usedNumbers = (await listFolder(layout.tickets)).map((name) =>
    Number(new RegExp(`^${kind}-(\\d{1,9})$`).exec(name)?.[1] ?? 0),
  );
  for (let number = usedNumbers.reduce((most, each) => Math.max(most, each), 0) + 1; ; number++) {
    try {
      await mkdir(layout.ticket(`${kind}-${number}`));
      return `${kind}-${number}`;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}
