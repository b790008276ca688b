// Describes what the sandbox denied a failed run, and which openings would allow it.
import type { FailedCommand, StoredDenials } from './escalation.ts';
import { failed, failure, type Failure } from './failure.ts';
import { slotSuffix, type Denial as SandboxDenial, type Openings } from './sandbox.ts';

/** One entry of the `sandbox` setting, or of `sandbox.agent`. */
export interface Opening {
  setting: keyof Openings;
  target: string;
  isForAgents: boolean;
}

export type Denial = StoredDenials['denials'][number] & Pick<SandboxDenial, 'isGuess' | 'slot'>;

/** A run that failed, with what it was denied. */
export interface DeniedRun extends StoredDenials {
  denials: Denial[];
  ran?: FailedCommand;
  /** The failure would stop the ticket anyway, so less evidence is enough to name a denial. */
  needsPerson?: boolean;
}

/** A symbol, so that it is neither journalled nor printed with the failure. */
const deniedKey = Symbol.for('tflo.denied');
type DeniedFailure = Failure & { [deniedKey]?: DeniedRun };

/** Marks a failure as one that followed these denials. In a ticket, it then becomes a question. */
export function withDenials(
  problem: Failure,
  { denials = [], ...run }: Omit<DeniedRun, 'denials'> & { denials?: Denial[] },
): Failure {
  const marked: DeniedFailure = { ...problem, [deniedKey]: { ...run, denials } };
  return denials.length > 0 ? marked : problem;
}

export function deniedRunOf(result: unknown): DeniedRun | undefined {
  return failed(result) ? (result as DeniedFailure)[deniedKey] : undefined;
}

export const denialKey = ({ setting, target }: Pick<Denial, 'setting' | 'target'>) => `${setting} ${target}`;

/** If a denial is there twice, the first is kept. */
export function uniqueDenials<T extends Pick<Denial, 'setting' | 'target'>>(denials: readonly T[]): T[] {
  return denials.filter(
    (denial, index) => denials.findIndex((each) => denialKey(each) === denialKey(denial)) === index,
  );
}

/** The denials that tflo may recommend allowing. */
export const ordinaryDenials = (denials: readonly Denial[]) =>
  denials.filter(({ isCredential, isInferred }) => !isCredential && !isInferred);

/** The withheld variables, and the addresses that they lead to. Other credentials are opened only by hand. */
export const variableDenials = (denials: readonly Denial[]) =>
  denials.filter(
    ({ setting, isCredential, isInferred }) => setting === 'env' || (isInferred && !isCredential),
  );

/** What an agent was denied is opened for agents only, so that the tests never get its key. */
export function openingsFor({ kind, denials }: Pick<DeniedRun, 'kind' | 'denials'>): Opening[] {
  return denials.map(({ setting, target }) => ({ setting, target, isForAgents: kind === 'agent' }));
}

const joined = (items: readonly string[]) => new Intl.ListFormat('en').format(items);

export const targetName = ({ setting, target }: Pick<Denial, 'setting' | 'target'>) =>
  setting === 'ports' ? `localhost:${target}` : target;

export const listTargets = (denials: readonly Denial[]) => joined(denials.map(targetName));

/** The entry as it stands in tflo.json. */
export const settingValue = ({ setting, target }: Opening) =>
  setting === 'ports' && !target.endsWith(slotSuffix) ? Number(target) : target;

/** Such as `5432 in "sandbox.ports"`. */
export function describeOpenings(openings: readonly Opening[]): string {
  const listOf = ({ setting, isForAgents }: Opening) => `"sandbox.${isForAgents ? 'agent.' : ''}${setting}"`;
  const valueOf = (opening: Opening) => JSON.stringify(settingValue(opening));
  const valuesIn = (list: string) => openings.filter((each) => listOf(each) === list).map(valueOf);
  return joined([...new Set(openings.map(listOf))].map((list) => `${joined(valuesIn(list))} in ${list}`));
}

const subjects: Record<DeniedRun['kind'], string> = {
  agent: 'The agent',
  check: 'The tests',
  build: 'The build',
  setup: 'The setup command',
  'git-hook': 'A git hook',
  'skill-test': "The skill's tests",
};

/** Each verb, the settings that it is for, and what stands for their paths in public. */
const verbs: [verb: string, settings: Denial['setting'][], publicName?: string][] = [
  ['tried to reach', ['ports', 'hosts']],
  ['tried to connect to', ['sockets'], 'a socket'],
  ['tried to read', ['read'], 'outside the worktree'],
  ['tried to write to', ['write'], 'a place outside the worktree'],
  ['did not get', ['env']],
];

/** One sentence, such as "The tests tried to reach localhost:5432." With `isPublic`, it names no local path. */
export function describeDenials({ kind, name, denials }: DeniedRun, { isPublic = false } = {}): string {
  const subject = kind === 'check' && name && name !== 'test' ? `The check "${name}"` : subjects[kind];
  const actions = verbs.flatMap(([verb, settings, publicName]) => {
    const own = denials.filter(({ setting, isInferred }) => settings.includes(setting) && !isInferred);
    return own.length === 0 ? [] : `${verb} ${(isPublic && publicName) || listTargets(own)}`;
  });
  return `${subject} ${joined(actions)}.`;
}

/** Says which entries of tflo.json would allow the denials. It never advises opening a credential. */
export function describeRemedy({ kind, denials }: DeniedRun): string {
  const entries = (chosen: Denial[]) => describeOpenings(openingsFor({ kind, denials: chosen }));
  const ordinary = ordinaryDenials(denials);
  const credentials = denials.filter(({ isCredential }) => isCredential);
  const others = denials.filter((denial) => !ordinary.includes(denial));
  return [
    ordinary.length > 0 && `To allow ${listTargets(ordinary)}, tflo.json needs ${entries(ordinary)}.`,
    credentials.length > 0 &&
      `Opening ${listTargets(credentials)} would hand a credential, or a way out of the sandbox, to code that an agent writes, so tflo does not recommend it. It would take ${entries(others)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function deniedFailure(run: DeniedRun): Failure {
  const blame = run.isOnBase ? 'That happened on the base, so' : 'So';
  const cause = `${describeDenials(run)} The sandbox denied that, and the run failed. ${blame} the failure says nothing about the change.`;
  return withDenials(failure('settings', cause, describeRemedy(run)), run);
}
