// The steps for a tracker whose account has several boards: its secrets, the board, and the board's lists.
import { failed, failure, isTransient, type Result } from '../../../model/failure.ts';
import type { WithTracker } from '../../../model/provider.ts';
import { askForLists } from './lists.ts';
import { answersFor, type SetupState, type Step } from './steps.ts';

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

export function boardSteps({ kind, name, credentials, tracker }: WithTracker): Step[] {
  const { listBoards } = tracker;
  if (!listBoards) return [];
  const isChosen = ({ answers }: SetupState) => answers.tracker === kind;
  const envOf = (state: SetupState) => ({ ...state.project.host.env, ...answersFor(state, kind).secrets });

  const secretSteps = (credentials?.secrets ?? []).map(
    ({ variable, noun, ask, validate }, index, all): Step => ({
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
            const flaw = validate?.(text);
            if (flaw !== undefined || !isLast) return flaw;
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
