// `flow` and `skill`: work that begins with a person's words, and has no card.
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
import { flowPlaybook, rolesIn, skillPlaybook } from '../playbooks/catalogue.ts';
import { roleFor } from '../playbooks/roles/table.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { prepareMemory } from '../store/layout.ts';
import { withoutCredentials } from '../support/credentials/scan.ts';
import { diskFailure, errorCode, listFolder } from '../support/files.ts';
import { newMarker } from '../support/markers.ts';
import { oneLine, plain } from '../support/text.ts';
import { branchName } from '../triage/branch-name.ts';
import { detectType } from '../triage/ticket-type.ts';
import { checkedJournals } from './before-command.ts';
import type { Owner } from './owner.ts';
import { checkWritable, preflight } from './preflight.ts';
import { runSession } from './session.ts';

const maxWordsLength = 50_000;

type Order = Pick<RunSpec, 'kind' | 'type' | 'playbook' | 'scratch' | 'marker'> & { words: string };

export function flow(
  project: Project,
  { request, pr, type }: { request: string; pr?: boolean; type?: TicketType },
): Promise<Result<RunView>> {
  const chosen = type ?? detectType({ title: titleOf(request), labels: [] });
  const playbook = flowPlaybook(project.settings, chosen, pr ? 'pull-request' : 'branch');
  return begin(project, { kind: 'flow', type: chosen, playbook, marker: newMarker(), words: request }).catch(
    diskFailure,
  );
}

/** `scratch` is an absolute path. tflo works in a new folder inside it, and removes only that. */
export async function skill(
  project: Project,
  { idea, scratch = tmpdir(), keep = false }: { idea: string; scratch?: string; keep?: boolean },
): Promise<Result<RunView>> {
  const unwritable = await checkWritable(scratch, 'Give --scratch a folder that you can write in.');
  if (unwritable) return { ...unwritable, kind: 'usage' };
  const marker = newMarker();
  return begin(project, {
    kind: 'skill',
    type: 'feature',
    playbook: skillPlaybook(project.settings),
    scratch: { dir: path.join(scratch, `tflo-skill-${marker}`), isKept: keep },
    marker,
    words: idea,
  }).catch(diskFailure);
}

function titleOf(words: string): string {
  return oneLine(withoutCredentials(plain(words)).trim().split('\n')[0] ?? '', 100);
}

async function begin(project: Project, { words, ...order }: Order): Promise<Result<RunView>> {
  const { kind, playbook } = order;
  const example = `For example: "${kind === 'skill' ? 'Write release notes from merged pull requests' : 'Add a --quiet flag'}".`;
  if (titleOf(words) === '')
    return failure('usage', `The ${kind === 'skill' ? 'idea' : 'request'} is empty.`, example);
  if (words.length > maxWordsLength)
    return failure(
      'usage',
      `The text is over ${maxWordsLength} characters long.`,
      'Put the details in a file in the repository, and name that.',
    );
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const journals = await checkedJournals(project);
  if (failed(journals)) return journals;
  const needs = { roles: rolesIn(playbook), needsForge: playbook.ending === 'pull-request' };
  const base =
    (kind === 'skill' ? await checkSkillsFolder(project, services) : undefined) ??
    (await checkBrowsers(services, order)) ??
    (await preflight(project, services, needs));
  if (failed(base)) return base;
  if (project.host.signal.aborted) return { ...cancelled(), fix: 'Nothing was begun.' };

  const id = await newId(project, kind);
  // The secrets in the `copy` files are known only now that the repository is open.
  const title = titleOf(words);
  const work: RunSpec = {
    ...order,
    id,
    title,
    branch: branchName(id, title, base.branches),
    base: base.branch,
    baseCommit: base.commit,
    claimedFromBranch: await services.repository.currentBranch(),
  };
  const claim = async (owner: Owner) => {
    await artifactsIn(project.layout.ticket(id)).writeJson(
      ticketFile,
      bareTicket({ id, title, description: words }),
    );
    return owner.record({ type: 'claim', work });
  };
  return runSession(project, services, id, { begin: claim });
}

async function checkSkillsFolder({ folder, settings }: Project, { repository }: Services): Promise<Result> {
  const { dir } = settings.skills;
  return (await repository.ignores(path.join(folder, dir, 'a-skill', 'SKILL.md')))
    ? failure(
        'settings',
        `git ignores ${dir}, so a skill there could not be committed. Nothing was begun.`,
        'Take it out of .gitignore, or set "skills.dir" in tflo.json to another folder.',
      )
    : undefined;
}

async function checkBrowsers(services: Services, { playbook, type }: Omit<Order, 'words'>): Promise<Result> {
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

/** Making the folder is what takes the number, so two at once cannot get the same. */
async function newId({ layout }: Project, kind: string): Promise<string> {
  await prepareMemory(layout);
  await mkdir(layout.tickets, { recursive: true });
  const taken = (await listFolder(layout.tickets)).map((name) =>
    Number(new RegExp(`^${kind}-(\\d{1,9})$`).exec(name)?.[1] ?? 0),
  );
  for (let number = taken.reduce((most, each) => Math.max(most, each), 0) + 1; ; number++) {
    try {
      await mkdir(layout.ticket(`${kind}-${number}`));
      return `${kind}-${number}`;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}
