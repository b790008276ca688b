// Chooses the handoff that `tflo handoff-receive` reads.
import { failed, failure, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import type { State } from '../model/state.ts';
import { nearest, oneLine } from '../support/text.ts';
import { bmadFields, findBmadStatus } from './bmad.ts';
import { asRole, newest } from './format.ts';
import { handoffFolders, listHandoffs, type StoredHandoff } from './store.ts';
import { rolesThatFit } from './ticket-text.ts';

export interface ReceiveOptions {
  /** A handoff's name or path. A role's name selects the newest handoff for that role. */
  name?: string;
  /** Asks the user to choose among equally new handoffs. Without it, a tie is a failure. */
  choose?: (names: string[]) => Promise<string | undefined>;
}

export async function chooseHandoff(
  project: Project,
  active: readonly State[],
  { name, choose }: ReceiveOptions,
): Promise<Result<StoredHandoff | undefined>> {
  const folders = await handoffFolders(project);
  const all = await listHandoffs(folders);
  const noHandoffText = `There is no handoff in ${folders.join(' or ')}.`;
  if (all.length === 0) return failure('missing', noHandoffText, 'Write one with `tflo handoff`.');
  const tied = newest(name === undefined ? all : findByName(all, name), await fittingRoles(project, active));
  const names = tied.map((each) => each.name);
  if (tied.length === 0) {
    const typed = oneLine(name ?? '', 100);
    const known = all.map((each) => each.name);
    const fix = `The nearest name is ${nearest(typed, known) ?? ''}. Without a name, the newest is taken.`;
    return failure('usage', `There is no handoff "${typed}".`, fix);
  }
  if (tied.length === 1) return tied[0];
  if (!choose) {
    const cause = `Several handoffs are equally new:\n${names.map((each) => `  ${oneLine(each)}`).join('\n')}`;
    return failure('usage', cause, 'Name one: `tflo handoff-receive NAME`.');
  }
  const chosen = await choose(names);
  return tied.find((each) => each.name === chosen);
}

function findByName(all: readonly StoredHandoff[], typed: string): StoredHandoff[] {
  const exact = all.filter(({ name }) => name === typed);
  const bare = (name: string) =>
    name
      .trim()
      .replace(/^.*[\\/]|\.md$/gi, '')
      .toLowerCase();
  return exact.length > 0 ? exact : all.filter(({ name, role }) => [bare(name), role].includes(bare(typed)));
}

async function fittingRoles(project: Project, active: readonly State[]): Promise<string[]> {
  if (active.length > 0) return active.flatMap(rolesThatFit);
  const status = await findBmadStatus(project);
  const fields = bmadFields(failed(status) ? '' : status.text);
  return ['NEXT_AGENT', 'CURRENT_AGENT'].flatMap((key) => fields.get(key) ?? []).map(asRole);
}
