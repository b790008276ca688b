// Decides which denials may explain a failed run. It remembers, for this project on this machine, the denials that a
// passing run had too, and those on the base that a person chose not to allow.
import path from 'node:path';
import * as z from 'zod';
import { tokenVariables } from '../integrations/providers.ts';
import { inferNeeds } from '../isolation/sandbox/needs.ts';
import { listOpenings } from '../isolation/sandbox/openings.ts';
import { filterVariables } from '../isolation/sandbox/variables.ts';
import { denialKey, deniedFailure, uniqueDenials, type Denial, type DeniedRun } from '../model/denials.ts';
import { failed } from '../model/failure.ts';
import type { DenialJudge } from '../model/ports/denials.ts';
import type { Repository } from '../model/ports/repository.ts';
import { settingsFile, type Project } from '../model/project.ts';
import { slotSuffix } from '../model/sandbox.ts';
import { agentOf } from '../model/settings.ts';
import { listFolder, megabyte, readBytes, readIfExists, writeAtomically } from '../support/files.ts';
import { parseJson } from '../support/json.ts';
import { withoutSecrets } from '../support/secrets.ts';
import { digest } from '../support/text.ts';
import { currentSandboxSetting, exposesCredentialsHere, placesOf } from './openings.ts';

const maxListed = 30;
const maxRemembered = 300;

/** A variable that only these files name is for people or for CI, and not for the checks. */
const notCode = [
  '*.md',
  '*.rst',
  '*.npmrc',
  '*.yarnrc.yml',
  '.github',
  '.gitlab-ci.yml',
  '.circleci',
  `*${settingsFile}`,
];

/** A stored list of `denialKey` values. */
function storedList(project: Project, name: string) {
  const file = path.join(
    placesOf(project).sandboxData,
    'denials',
    `${digest(`${project.folder}\n${name}`)}.json`,
  );
  const read = async () => parseJson(await readIfExists(file), z.array(z.string())) ?? [];
  async function add(denials: readonly Denial[]): Promise<void> {
    const keys = [...new Set([...(await read()), ...denials.map(denialKey)])];
    await writeAtomically(file, JSON.stringify(keys.slice(-maxRemembered)));
  }
  return { read, add };
}

/** Such a denial would come back with every ticket, so the answer holds for all of them. */
export const declinedOnBase = (project: Project) => storedList(project, 'declined');

/** An agent's program makes the same background requests in every role. */
export const harmlessFor = (project: Project, { kind, name = '' }: Pick<DeniedRun, 'kind' | 'name'>) =>
  storedList(project, kind === 'check' ? `check ${name}` : kind);

interface Sources {
  project: Project;
  repository: Repository;
}

export async function explainDenials(
  sources: Sources,
  ...[run, declinedInTicket = []]: Parameters<DenialJudge['explain']>
): ReturnType<DenialJudge['explain']> {
  const { project } = sources;
  const { isOnBase, needsPerson, ran, kind } = run;
  const [harmless, declinedEarlier] = await Promise.all([
    harmlessFor(project, run).read(),
    declinedOnBase(project).read(),
  ]);
  const isOpen = (denial: Denial) => ![...declinedInTicket, ...declinedEarlier].includes(denialKey(denial));
  // A denial that once did no harm may matter to a later base. It does if the failure names it.
  const isHarmless = (denial: Denial) =>
    harmless.includes(denialKey(denial)) &&
    !((isOnBase === true || needsPerson) && ran?.output.includes(denial.target));
  const suspects = run.denials.filter((denial) => isOpen(denial) && !isHarmless(denial));
  const denials = (await identifyPorts(sources, suspects)).filter(isOpen);
  if (denials.length === 0 && !isOnBase && !(kind === 'agent' && needsPerson)) return undefined;
  const all = uniqueDenials([...denials, ...(await findNeeds(sources, { ...run, denials }))]).filter(isOpen);
  return all.some(({ isInferred }) => !isInferred)
    ? deniedFailure({ ...run, denials: all.slice(0, maxListed) })
    : undefined;
}

/**
 * A guessed port counts only if the project names that number. If the project uses `TFLO_SLOT`, and names only the
 * port less the slot, then every worktree has a port of its own, and the denial becomes one such as "5432+slot".
 */
async function identifyPorts(sources: Sources, denials: Denial[]): Promise<Denial[]> {
  const firstPortOf = ({ target, slot = 0 }: Denial) => String(Number(target) - slot);
  const numbers = denials
    .filter(({ setting, isGuess, slot }) => setting === 'ports' && (isGuess === true || slot))
    .flatMap((denial) => [denial.target, firstPortOf(denial)])
    .filter((port) => Number(port) > 1023);
  const named = numbers.length > 0 ? await findInProject(sources, [...numbers, 'TFLO_SLOT']) : [];
  return denials.flatMap((each) => {
    const { isGuess, slot, ...denial } = each;
    if (named.includes(denial.target)) return denial;
    if (slot && !denial.isCredential && named.includes('TFLO_SLOT') && named.includes(firstPortOf(each)))
      return { ...denial, target: firstPortOf(each) + slotSuffix };
    return isGuess ? [] : denial;
  });
}

/**
 * Returns the words that stand in the project's files, its `.env` files, its settings, or a variable with an address that
 * one of those names. Other variables, such as `DOCKER_HOST`, lead to servers that have nothing to do with the project.
 */
async function findInProject({ project, repository }: Sources, wanted: string[]): Promise<string[]> {
  const { folder, settings, host } = project;
  const envFiles = (await listFolder(folder)).filter((name) => name.startsWith('.env'));
  const texts = await Promise.all(
    envFiles.map((name) => readBytes(path.join(folder, name), megabyte).catch(() => '')),
  );
  const wordsOf = (text = ''): string[] => text.match(/\w+/g) ?? [];
  const variables = Object.keys(host.env).filter(
    (name) =>
      /PORT|URL|URI|HOST|ADDR/.test(name) && wordsOf(host.env[name]).some((word) => wanted.includes(word)),
  );
  const inFiles = await repository.findWords('HEAD', [...wanted, ...variables], notCode);
  const words = new Set([
    ...wordsOf([JSON.stringify([settings.checks, settings.services]), ...texts].join(' ')),
    ...(failed(inFiles) ? [] : inFiles),
  ]);
  const inVariables = variables.flatMap((name) => (words.has(name) ? wordsOf(host.env[name]) : []));
  return wanted.filter((word) => words.has(word) || inVariables.includes(word));
}

async function findNeeds(
  { project, repository }: Sources,
  { kind, name, denials }: DeniedRun,
): Promise<Denial[]> {
  const { host, settings } = project;
  const isAgent = kind === 'agent';
  const opened = listOpenings(await currentSandboxSetting(project))
    .filter(({ isForAgents }) => isAgent || !isForAgents)
    .map(denialKey);
  const withheld = filterVariables(withoutSecrets(host.env, tokenVariables), host.env, []).withheld.filter(
    (variable) => !opened.includes(`env ${variable}`),
  );
  if (withheld.length === 0) return [];
  const agentText = isAgent ? await readCustomAgent(project, name) : '';
  const words = new Set(
    (isAgent ? agentText : JSON.stringify([settings.checks, settings.build, settings.setup])).match(/\w+/g),
  );
  const inFiles =
    isAgent || kind === 'skill-test' ? [] : await repository.findWords('HEAD', withheld, notCode);
  const mentioned = withheld.filter(
    (each) => words.has(each) || (!failed(inFiles) && inFiles.includes(each)),
  );
  return inferNeeds({ denials, withheld, mentioned, agentText }, host.env)
    .filter((need) => !opened.includes(denialKey(need)))
    .map((need) => ({
      ...need,
      isCredential: exposesCredentialsHere(project, { ...need, isForAgents: isAgent }),
    }));
}

/** Returns the command line of a custom agent, and the text of each small script that it names. */
async function readCustomAgent({ settings, folder }: Project, role: string | undefined): Promise<string> {
  const agent = agentOf(settings, role);
  const command = agent.kind === 'command' || agent.kind === 'acp' ? agent.command : [];
  const read = (word: string) => readBytes(path.resolve(folder, word), megabyte / 4).catch(() => '');
  return [...command, ...(await Promise.all(command.map(read)))].join('\n');
}
