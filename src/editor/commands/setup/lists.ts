// Which of a Trello board's lists plays which part.
import { failed, type Result } from '../../../model/failure.ts';
import {
  defaultListNames,
  findList,
  listRoles,
  roleOfName,
  type ListNames,
  type ListRole,
} from '../../../model/lists.ts';
import type { BoardList } from '../../../model/ticket.ts';
import { trelloLists } from '../../../onboarding/connections.ts';
import type { Step } from './steps.ts';
import { withTrelloLogin } from './trello.ts';
import { back, type Option, type Wizard } from './wizard.ts';

const purposes: Record<ListRole, string> = {
  todo: 'tickets that wait',
  doing: 'tickets in progress',
  review: 'tickets with a pull request',
  done: 'finished tickets',
};

export const listsStep: Step = {
  title: 'Trello lists',
  applies: ({ answers }) => answers.tracker === 'trello',
  async ask(setting) {
    const { wizard, project, answers } = setting;
    const names = { ...(answers.trello.lists ?? project.settings.tracker.lists) };
    const host = { ...project.host, env: withTrelloLogin(setting) };
    for (;;) {
      wizard.wait("Reading the board's lists…");
      const lists = await trelloLists({ ...project, host }, answers.trello.board ?? '');
      if (failed(lists)) return lists;
      const outcome = await confirm(wizard, lists, names);
      if (outcome === 'read') continue;
      answers.trello.lists = names;
      return outcome;
    }
  },
};

/** Changes `names` as the person chooses. */
async function confirm(
  wizard: Wizard,
  lists: BoardList[],
  names: ListNames,
): Promise<Result<'read' | undefined>> {
  for (;;) {
    const rows = listRoles.map((role) => rowOf(role, lists, names));
    const isSound = !rows.some(({ isCurrent }) => isCurrent);
    const chosen = await wizard.pick<ListRole | 'use' | 'read'>(
      isSound
        ? 'Are these the right lists? Pick one to change it.'
        : 'Pick each row with a warning, and choose its list.',
      [
        ...(isSound ? [{ label: 'Use these lists', icon: 'check', value: 'use' as const }] : []),
        ...rows,
        {
          label: 'Read the board again',
          description: 'after a change in Trello',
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

/** The first row that needs a choice has the focus. */
function rowOf(role: ListRole, lists: BoardList[], names: ListNames): Option<ListRole> {
  const row = { value: role, description: `for ${purposes[role]}` };
  const flawed = (label: string) => ({ ...row, label, icon: 'warning', isCurrent: true });
  const list = findList(lists, role, names);
  if (failed(list)) {
    if (role === 'done' && names.done === undefined) return { ...row, label: 'None', icon: 'circle-slash' };
    const name = names[role] ?? defaultListNames[role];
    const isAmbiguous = lists.some((each) => !failed(findList([each], role, names)));
    return flawed(isAmbiguous ? `Several lists could be "${name}"` : `No list is called "${name}"`);
  }
  const isShared = listRoles.some((other) => other !== role && findList(lists, other, names) === list);
  return isShared ? flawed(`${list.name} is chosen twice`) : { ...row, label: list.name, icon: 'list-flat' };
}
