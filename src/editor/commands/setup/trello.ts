import { failed, failure, isTransient, type Result } from '../../../model/failure.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import { trelloBoards, trelloKeyPage, trelloTokenPage } from '../../../onboarding/init.ts';
import type { Setting, Step } from './steps.ts';

const isTrello = ({ answers }: Setting) => answers.tracker === 'trello';
const needsLogin = (setting: Setting) => isTrello(setting) && setting.answers.trello.needsLogin === true;

/** The environment, with the key and the token that were typed. */
export function withTrelloLogin({ project, answers: { trello } }: Setting): Environment {
  const { env } = project.host;
  return trello.token ? { ...env, TRELLO_API_KEY: trello.key, TRELLO_TOKEN: trello.token } : env;
}

/** Finds out whether a key and a token must be asked for. */
export async function tryTrello({ project, answers: { trello } }: Setting): Promise<Result> {
  if (trello.needsLogin !== undefined) return undefined;
  const boards = await trelloBoards(project.host.env);
  if (failed(boards) && isTransient(boards)) return boards;
  trello.needsLogin = failed(boards);
  if (!failed(boards)) trello.boards = boards;
  return undefined;
}

const keyStep: Step = {
  title: 'Trello key',
  applies: needsLogin,
  async ask({ wizard, project, answers: { trello } }) {
    const key = await wizard.text({
      prompt: `Paste your Trello API key, from [Trello's page for keys](${trelloKeyPage}).`,
      page: { title: "Open Trello's page for keys", address: trelloKeyPage },
      value: trello.key ?? project.host.env.TRELLO_API_KEY,
      isSecret: true,
      check: (text) => (/^[\w-]+$/.test(text) ? undefined : 'A key is one word of letters and digits.'),
    });
    if (failed(key)) return key;
    trello.key = key;
    return undefined;
  },
};

const tokenStep: Step = {
  title: 'Trello token',
  applies: needsLogin,
  async ask({ wizard, project, answers: { trello } }) {
    const address = trelloTokenPage(trello.key ?? '');
    const token = await wizard.text({
      prompt: `[Authorise tflo on Trello](${address}), then paste the token. It is kept in the editor's secret storage.`,
      page: { title: 'Authorise tflo on Trello', address },
      value: trello.token,
      isSecret: true,
      async check(text) {
        const login = { TRELLO_API_KEY: trello.key, TRELLO_TOKEN: text };
        const boards = await trelloBoards({ ...project.host.env, ...login });
        if (!failed(boards)) return void (trello.boards = boards);
        return `${boards.cause} ${isTransient(boards) ? 'Enter tries again.' : 'Paste another token, or go back to the key.'}`;
      },
    });
    if (failed(token)) return token;
    trello.token = token;
    return undefined;
  },
};

const boardStep: Step = {
  title: 'Trello board',
  applies: isTrello,
  async ask({ wizard, project, answers: { trello } }) {
    if (!trello.boards?.length)
      return failure(
        'missing',
        'This Trello account has no open board.',
        'Make or join one, then run "tflo: Set Up" again.',
      );
    const current = trello.board ?? project.settings.tracker.board ?? project.host.env.TRELLO_BOARD_ID ?? '';
    const options = trello.boards.map(({ id, shortLink, name }) => ({
      label: name,
      description: shortLink,
      value: shortLink,
      isCurrent: current === id || current.includes(shortLink),
    }));
    const chosen = await wizard.pick('Which board holds the tickets?', options);
    if (failed(chosen)) return chosen;
    if (chosen.value !== trello.board) trello.lists = undefined;
    trello.board = chosen.value;
    return undefined;
  },
};

export const trelloSteps = [keyStep, tokenStep, boardStep];
