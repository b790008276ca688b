// Asks which of a board's lists holds the tickets that wait, are in progress, are in review and are done.
import { readLists } from '../../../api/onboarding.ts';
import { failed, type Result } from '../../../model/failure.ts';
import {
  defaultListNames,
  findList,
  listRoles,
  roleOfName,
  type ListNames,
  type ListRole,
} from '../../../model/lists.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Provider } from '../../../model/provider.ts';
import type { BoardList } from '../../../model/ticket.ts';
import { answersFor, type SetupState } from './steps.ts';
import { back, type Option, type Wizard } from './wizard.ts';

const purposes: Record<ListRole, string> = {
  todo: 'tickets that wait',
  doing: 'tickets in progress',
  review: 'tickets with a pull request',
  done: 'finished tickets',
};

export async function askForLists(
  state: SetupState,
  { kind, name }: Pick<Provider, 'kind' | 'name'>,
  env: Environment,
): Promise<Result> {
  const { wizard, project } = state;
  const answers = answersFor(state, kind);
  const names = { ...(answers.lists ?? project.settings.tracker.lists) };
  for (;;) {
    wizard.wait("Reading the board's lists…");
    const lists = await readLists({ ...project, host: { ...project.host, env } }, kind, answers.board ?? '');
    if (failed(lists)) return lists;
    const outcome = await confirmLists(wizard, name, lists, names);
    if (outcome === 'read') continue;
    answers.lists = names;
    return outcome;
  }
}

/** Changes `names` as the user chooses. Returns 'read' if the user wants the board to be read again. */
async function confirmLists(
  wizard: Wizard,
  service: string,
  lists: BoardList[],
  names: ListNames,
): Promise<Result<'read' | undefined>> {
  for (;;) {
    const rows = listRoles.map((role) => describeRole(role, lists, names));
    const isComplete = !rows.some(({ isCurrent }) => isCurrent);
    const chosen = await wizard.pick<ListRole | 'use' | 'read'>(
      isComplete
        ? 'Are these the right lists? Pick one to change it.'
        : 'Pick each row with a warning, and choose its list.',
      [
        ...(isComplete ? [{ label: 'Use these lists', icon: 'check', value: 'use' as const }] : []),
        ...rows,
        {
          label: 'Read the board again',
          description: `after a change in ${service}`,
          icon: 'refresh',
          value: 'read',
        },
      ],
    );
    if (failed(chosen)) return chosen;
    const role = chosen.value;
    if (role === 'use' || role === 'read') return role === 'read' ? role : undefined;
    const list = await wizard.pick<string | undefined>(`Which list holds ${purposes[role]}?`, [
      ...lists.map(({ name }) => ({ label: name, value: name, isCurrent: roleOfName(name, names) === role })),
      ...(role === 'done' && names.done ? [{ label: 'Go by the usual names', value: undefined }] : []),
    ]);
    if (!failed(list)) names[role] = list.value;
    else if (list !== back) return list;
  }
}

/** A row that needs a choice is marked as current, so that the first such row has the focus. */
function describeRole(role: ListRole, lists: BoardList[], names: ListNames): Option<ListRole> {
  const row = { value: role, description: `for ${purposes[role]}` };
  const warning = (label: string) => ({ ...row, label, icon: 'warning', isCurrent: true });
  const list = findList(lists, role, names);
  if (failed(list)) {
    if (role === 'done' && names.done === undefined) return { ...row, label: 'None', icon: 'circle-slash' };
    const name = names[role] ?? defaultListNames[role];
    const isAmbiguous = lists.some((each) => !failed(findList([each], role, names)));
    return warning(isAmbiguous ? `Several lists could be "${name}"` : `No list is called "${name}"`);
  }
  const isShared = listRoles.some((other) => other !== role && findList(lists, other, names) === list);
  return isShared ? warning(`${list.name} is chosen twice`) : { ...row, label: list.name, icon: 'list-flat' };
}
