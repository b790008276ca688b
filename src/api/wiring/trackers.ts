import path from 'node:path';
import { isRepoName, repoOnHost, webHostOf } from '../../integrations/github/api/addresses.ts';
import { failed, failure, lacksToken, type Result } from '../../model/failure.ts';
import type { Environment } from '../../model/ports/processes.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { ticketsFolder, type Project } from '../../model/project.ts';
import type { Git } from '../../model/services.ts';
import type { Settings } from '../../model/settings.ts';
import type { Person } from '../../model/ticket.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine } from '../../support/text.ts';
import { addressesOf } from './forges.ts';

type Kind = Settings['tracker']['kind'];

interface Access {
  git: () => Promise<Result<Git>>;
  gitHubToken: () => Promise<string | undefined>;
}

type Maker = (project: Project, board: string | undefined, access: Access) => Promise<Result<Tracker>>;

const makers: Record<Kind, Maker> = {
  async local({ folder, settings, layout }, _board, { git }) {
    const [{ createLocalTracker }, me] = await Promise.all([
      import('../../integrations/local/tracker.ts'),
      gitUser(git),
    ]);
    return createLocalTracker({
      dir: path.join(folder, ticketsFolder),
      lists: settings.tracker.lists,
      me,
      lockDir: layout.lock('local-board'),
    });
  },
  async trello({ host, settings }, board) {
    const login = trelloLogin(host.env);
    if (failed(login)) return login;
    if (!board)
      return failure(
        'settings',
        'No Trello board is named.',
        'Set "tracker.board" in tflo.json, or TRELLO_BOARD_ID, to the short link in its address.',
      );
    const { createTrelloTracker } = await import('../../integrations/trello/tracker.ts');
    return createTrelloTracker({ ...login, board, lists: settings.tracker.lists });
  },
  async github({ host, settings, layout }, board, { git, gitHubToken }) {
    const apiUrl = host.env.GITHUB_API_URL || undefined;
    const repo = await gitHubRepo(board, webHostOf(apiUrl), git);
    if (failed(repo)) return repo;
    const token = await gitHubToken();
    if (token === undefined) {
      const fix = 'Set GITHUB_TOKEN, run `gh auth login`, or run "tflo: Set Up" in VS Code.';
      return lacksToken(`There is no GitHub token to read the issues of ${repo} with.`, fix);
    }
    const { createGitHubTracker } = await import('../../integrations/github/issues/tracker.ts');
    return createGitHubTracker({
      repo,
      token,
      apiUrl,
      lists: settings.tracker.lists,
      cacheFile: layout.gitHubCache,
    });
  },
};

/** The board that the settings name, in the form of a `Board.source`. */
export function configuredSource({ settings, host }: Project): string {
  const { kind, board } = settings.tracker;
  if (kind === 'github') return `${kind}:${board ?? settings.forge.repo ?? ''}`;
  return kind === 'local' ? kind : `${kind}:${board ?? host.env.TRELLO_BOARD_ID ?? ''}`;
}

export function trackerFor(project: Project, source: string, access: Access): Promise<Result<Tracker>> {
  const [kind = '', ...board] = source.split(':');
  if (kind in makers) return makers[kind as Kind](project, board.join(':'), access);
  return Promise.resolve(failure('settings', `This tflo has no tracker "${kind}".`, 'Update tflo.'));
}

/** `board` is `owner/name`, or the address of the repository or of a page in it. Without one, the remote's. */
async function gitHubRepo(
  board: string | undefined,
  webHost: string,
  git: Access['git'],
): Promise<Result<string>> {
  if (board && isRepoName(board)) return board;
  const opened = board ? undefined : await git();
  if (failed(opened)) return opened;
  const addresses = board
    ? [board.replace(/^(https?:\/\/[^/]+\/[^/]+\/[^/?#]+).*/, '$1')]
    : addressesOf(opened?.repository.remote);
  const repo = repoOnHost(addresses, webHost);
  if (repo !== undefined) return repo;
  return failure(
    'settings',
    `${board ? `"${oneLine(redact(board))}"` : "The project's remote"} names no repository on ${webHost} to take issues from.`,
    'Set "tracker.board" in tflo.json to "owner/name". On Enterprise Server, set GITHUB_API_URL to https://HOST/api/v3.',
  );
}

export function trelloLogin(env: Environment): Result<{ key: string; token: string; apiUrl?: string }> {
  const key = env.TRELLO_API_KEY?.trim();
  const token = env.TRELLO_TOKEN?.trim();
  if (key && token) return { key, token, apiUrl: env.TRELLO_API_URL || undefined };
  const missing = [!key && 'TRELLO_API_KEY', !token && 'TRELLO_TOKEN'].filter(Boolean).join(' and ');
  return lacksToken(
    `Trello needs a key and a token, and ${missing} ${key || token ? 'is' : 'are'} not set.`,
    `Get a key at ${trelloKeyPage} and a token at ${trelloTokenPage('KEY')}, then set the variables, or run "tflo: Set Up" in VS Code.`,
  );
}

export const trelloKeyPage = 'https://trello.com/power-ups/admin';

export function trelloTokenPage(key: string): string {
  return `https://trello.com/1/authorize?expiration=never&name=tflo&scope=read,write&response_type=token&key=${encodeURIComponent(key)}`;
}

/** On the local board, "me" is git's user. The board can be read without one. */
async function gitUser(git: () => Promise<Result<Git>>): Promise<Person> {
  const opened = await git();
  const identity = failed(opened) ? opened : await opened.repository.identity();
  if (failed(identity)) return { id: 'me', name: 'me' };
  const { name, email } = identity;
  return { id: email, name, aliases: ['me', email, email.replace(/^\d+\+|@.*/g, '')] };
}
