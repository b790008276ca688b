// Trello as a tracker.
import { failed, failure, missingTokenFailure, type Result } from '../../model/failure.ts';
import type { Environment } from '../../model/ports/processes.ts';
import type { Provider } from '../../model/provider.ts';
import { keyPage, tokenPage } from './failures.ts';
import type { TrelloLogin } from './http.ts';
import { textRules } from './text-rules.ts';

export const trello: Provider = {
  kind: 'trello',
  name: 'Trello',
  text: textRules,
  credentials: {
    apiUrl: { variable: 'TRELLO_API_URL', editorSetting: 'trelloApiUrl' },
    secrets: [
      {
        variable: 'TRELLO_API_KEY',
        noun: 'key',
        ask: () => ({
          prompt: `Paste your Trello API key, from [Trello's page for keys](${keyPage}).`,
          page: { title: "Open Trello's page for keys", address: keyPage },
        }),
        validate: (text) => (/^[\w-]+$/.test(text) ? undefined : 'A key is one word of letters and digits.'),
      },
      {
        variable: 'TRELLO_TOKEN',
        noun: 'token',
        ask({ TRELLO_API_KEY: key = '' }) {
          const address = tokenPage(key);
          return {
            prompt: `[Authorise tflo on Trello](${address}), then paste the token. It is kept in the editor's secret storage.`,
            page: { title: 'Authorise tflo on Trello', address },
          };
        },
      },
    ],
    formats: [['a Trello or Atlassian token', /\b(?:ATTA[0-9a-fA-F]{64,80}\b|ATATT3[\w=-]{100,250})/g]],
  },
  tracker: {
    choice: { label: 'Trello', description: 'cards on one of your boards', icon: 'project' },
    idPattern: /\d+/,
    board: {
      hint: "On Trello, the board's short link, id or address.",
      variable: { name: 'TRELLO_BOARD_ID', holds: "the short link in the board's address" },
    },
    aliasInUrl: (url) => /^https?:\/\/[^/]+\/c\/(\w+)/.exec(url)?.[1],
    isAvailable: ({ project }) => !failed(readLogin(project.host.env)),
    async listBoards(env) {
      const login = readLogin(env);
      return failed(login) ? login : (await import('./reads.ts')).listTrelloBoards(login);
    },
    async open({ project: { host, settings } }, board) {
      const login = readLogin(host.env);
      if (failed(login)) return login;
      const fix = 'Set "tracker.board" in tflo.json, or TRELLO_BOARD_ID, to the short link in its address.';
      if (!board) return failure('settings', 'No Trello board is named.', fix);
      const { createTrelloTracker } = await import('./tracker.ts');
      return createTrelloTracker({ ...login, board, lists: settings.tracker.lists });
    },
    exportFile: {
      title: "A Trello board's JSON export",
      howToExport:
        'In Trello, open the board\'s menu, then "Print, export, and share", then "Export as JSON", and give that file.',
      read: async (text) => (await import('./export.ts')).readTrelloExport(text),
    },
  },
};

function readLogin(env: Environment): Result<TrelloLogin> {
  const key = env.TRELLO_API_KEY?.trim();
  const token = env.TRELLO_TOKEN?.trim();
  if (key && token) return { key, token, apiUrl: env.TRELLO_API_URL || undefined };
  const missing = [!key && 'TRELLO_API_KEY', !token && 'TRELLO_TOKEN'].filter(Boolean).join(' and ');
  return missingTokenFailure(
    `Trello needs a key and a token, and ${missing} ${key || token ? 'is' : 'are'} not set.`,
    `Get a key at ${keyPage} and a token at ${tokenPage('KEY')}, then set the variables, or run "tflo: Set Up" in VS Code.`,
  );
}
