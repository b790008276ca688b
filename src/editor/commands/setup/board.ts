// The steps for a tracker whose account has several boards: its secrets, the board, and the board's lists.
import { readLists } from '../../../api/onboarding.ts';
import { failed, failure, isTransient, type Result } from '../../../model/failure.ts';
import {
  defaultListNames,
  findList,
  listRoles,
  roleOfName,
  type ListNames,
  type ListRole,
} from '../../../model/lists.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Provider, WithTracker } from '../../../model/provider.ts';
import type { BoardList } from '../../../model/ticket.ts';
import { answersFor, type SetupState, type SetupStep } from './steps.ts';
import { back, type Option, type Wizard } from './wizard.ts';

/** Lists the boards with the existing login, to find out whether Set Up must ask for a new one. */
export async function tryListingBoards(state: SetupState, { kind, tracker }: WithTracker): Promise<Result> {
  const answers = answersFor(state, kind);
  if (!tracker.listBoards || answers.boards || answers.needsLogin) return undefined;
  const boards = await tracker.listBoards(state.project.host.env);
  if (failed(boards) && isTransient(boards)) return boards;
  answers.needsLogin = failed(boards);
  if (!failed(boards)) answers.boards = boards;
  return undefined;
}

export function boardSteps({ kind, name, credentials, tracker }: WithTracker): SetupStep[] {
  const { listBoards } = tracker;
  if (!listBoards) return [];
  const isChosen = ({ answers }: SetupState) => answers.tracker === kind;
  const envOf = (state: SetupState) => ({ ...state.project.host.env, ...answersFor(state, kind).secrets });

  const secretSteps = (credentials?.secrets ?? []).map(
    ({ variable, noun, ask, validate }, index, all): SetupStep => ({
      title: `${name} ${noun}`,
      applies: (state) => isChosen(state) && answersFor(state, kind).needsLogin === true,
      async ask(state) {
        const answers = answersFor(state, kind);
        // The login can be tried only with its last secret. That one is not prefilled from the environment,
        // whose login has just been refused.
        const isLast = index === all.length - 1;
        const secret = await state.wizard.text({
          ...ask(envOf(state)),
          value: (isLast ? answers.secrets : envOf(state))?.[variable],
          isSecret: true,
          async check(text) {
            const problem = validate?.(text);
            if (problem !== undefined || !isLast) return problem;
            const boards = await listBoards({ ...envOf(state), [variable]: text });
            if (!failed(boards)) return void (answers.boards = boards);
            const orBack = index > 0 ? `, or go back to the ${all[index - 1]?.noun}` : '';
            return `${boards.cause} ${isTransient(boards) ? 'Enter tries again.' : `Paste another ${noun}${orBack}.`}`;
          },
        });
        if (failed(secret)) return secret;
        answers.secrets = { ...answers.secrets, [variable]: secret };
        return undefined;
      },
    }),
  );

  async function askForBoard(state: SetupState): Promise<Result> {
    const answers = answersFor(state, kind);
    if (!answers.boards?.length)
      return failure(
        'missing',
        `This ${name} account has no open board.`,
        'Make or join one, then run "tflo: Set Up" again.',
      );
    const { settings, host } = state.project;
    const variable = tracker.board?.variable;
    const current = answers.board ?? settings.tracker.board ?? (variable && host.env[variable.name]) ?? '';
    const options = answers.boards.map(({ id, board, name: label }) => ({
      label,
      description: board,
      value: board,
      isCurrent: current === id || current.includes(board),
    }));
    const chosen = await state.wizard.pick('Which board holds the tickets?', options);
    if (failed(chosen)) return chosen;
    if (chosen.value !== answers.board) answers.lists = undefined;
    answers.board = chosen.value;
    return undefined;
  }

  return [
    ...secretSteps,
    { title: `${name} board`, applies: isChosen, ask: askForBoard },
    {
      title: `${name} lists`,
      applies: isChosen,
      ask: (state) => askForLists(state, { kind, name }, envOf(state)),
    },
  ];
}

const purposes: Record<ListRole, string> = {
  todo: 'tickets that wait',
  doing: 'tickets in progress',
  review: 'tickets with a pull request',
  done: 'finished tickets',
};

/** Asks which of the board's lists hold the tickets that wait, are in progress, are in review and are done. */
async function askForLists(
  state: SetupState,
  { kind, name }: Pick<Provider, 'kind' | 'name'>,
  env: Environment,
): Promise<Result> {
  const { wizard, project } = state;
  const answers = answersFor(state, kind);
  const names = { ...(answers.lists ?? project.settings.tracker.lists) };
  for (;;) {
    wizard.showBusy("Reading the board's lists…");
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
  const isChosenTwice = listRoles.some((other) => other !== role && findList(lists, other, names) === list);
  return isChosenTwice
    ? warning(`${list.name} is chosen twice`)
    : { ...row, label: list.name, icon: 'list-flat' };
}
