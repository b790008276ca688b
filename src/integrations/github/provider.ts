// GitHub as a tracker (Issues) and as a forge.
import { failed, failure, missingTokenFailure, type Result } from '../../model/failure.ts';
import type { Environment, Processes } from '../../model/ports/processes.ts';
import type { Remote } from '../../model/ports/repository.ts';
import type { Project } from '../../model/project.ts';
import { noForgeAdvice, type Provider, type ProviderContext } from '../../model/provider.ts';
import { newRandomId } from '../../support/process-tags.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine, plural } from '../../support/text.ts';
import { addressesOf } from '../git-addresses.ts';
import {
  isRunByGitHub,
  isGitHubComApi,
  isRepoName,
  parseRemote,
  repoOnHost,
  webHostOf,
} from './api/addresses.ts';
import { textRules } from './text-rules.ts';

const ghTimeoutMs = 10_000;
const tokenPage = 'https://github.com/settings/personal-access-tokens/new';
const tokenPrompt = "Paste a token that may write the repository's contents, issues and pull requests.";
const tokenFix = 'Set GITHUB_TOKEN, run `gh auth login`, or run "tflo: Set Up" in VS Code.';

const gitHubHostOf = (env: Environment) => webHostOf(env.GITHUB_API_URL);
const isGitHubCom = (env: Environment) => isGitHubComApi(env.GITHUB_API_URL);
const findRepo = (remote: Remote | undefined, env: Environment) =>
  repoOnHost(addressesOf(remote), gitHubHostOf(env));

export const github: Provider = {
  kind: 'github',
  name: 'GitHub',
  text: textRules,
  credentials: {
    apiUrl: { variable: 'GITHUB_API_URL', editorSetting: 'githubApiUrl' },
    secrets: [
      {
        variable: 'GITHUB_TOKEN',
        noun: 'token',
        ask: (env) =>
          isGitHubCom(env)
            ? {
                prompt: `${tokenPrompt} [Make one](${tokenPage}).`,
                page: { title: "Open GitHub's page for tokens", address: tokenPage },
              }
            : { prompt: tokenPrompt },
      },
    ],
    otherVariables: ['GH_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
    findToken: async (project, processes) =>
      project.host.env.GITHUB_TOKEN?.trim() ||
      project.host.env.GH_TOKEN?.trim() ||
      readGhCliToken(project, processes),
    // Without `workflow`, GitHub refuses a push that changes a workflow file. The editor's account is for
    // github.com, so its token must go nowhere else.
    editorAccount: { id: 'github', scopes: ['repo', 'workflow'], isUsable: isGitHubCom },
  },
  tracker: {
    choice: {
      label: 'GitHub Issues',
      description: "this repository's issues, with a label for each list",
      icon: 'github',
    },
    idPattern: /\d+/,
    board: { hint: "On GitHub, the repository, if it is not the forge's.", defaultsToForgeRepo: true },
    hasListLabels: true,
    closesWhenDone: true,
    triggersActions: true,
    closingLine: ({ board, id }, repo) =>
      `Closes ${board.toLowerCase() === repo.toLowerCase() ? '' : board}#${id}`,
    describeBoard: ({ name, cards, me }) =>
      `GitHub Issues of ${name}, with ${plural(cards.length, 'open issue')}; tflo acts as ${me.name}`,
    async isAvailable(context) {
      const repo = context.project.settings.forge.repo ?? (await findIssuesRepo(context, ''));
      return !failed(repo) && (await context.token()) !== undefined;
    },
    async open(context, board) {
      const repo = await findIssuesRepo(context, board);
      if (failed(repo)) return repo;
      const token = await context.token();
      if (token === undefined)
        return missingTokenFailure(`There is no GitHub token to read the issues of ${repo} with.`, tokenFix);
      const { project } = context;
      const { createGitHubTracker } = await import('./issues/tracker.ts');
      const { lists } = project.settings.tracker;
      return createGitHubTracker({ ...clientOptions(project), repo, token, lists });
    },
  },
  forge: {
    host: gitHubHostOf,
    findRepo,
    adviseOnHost: (host) =>
      `If the repository is on GitHub, set "forge": { "repo": "owner/name" }. If it is a GitHub Enterprise Server, set GITHUB_API_URL to https://${host}/api/v3.`,
    async open({ project, token: findToken }, remote) {
      const { env } = project.host;
      const repo = project.settings.forge.repo ?? findRepo(remote, env) ?? parseRemote(remote.url)?.repo;
      if (repo === undefined)
        return failure(
          'settings',
          `The remote ${remote.url} does not name a GitHub repository.`,
          `Set "forge.repo" to "owner/name". ${noForgeAdvice}`,
        );
      const token = await findToken();
      if (token === undefined)
        return missingTokenFailure(
          `There is no GitHub token to open a pull request on ${repo} with.`,
          `${tokenFix} ${noForgeAdvice}`,
        );
      const headRepo =
        repoOnHost(remote.resolved?.push ?? [], gitHubHostOf(env)) ?? findRepo(remote, env) ?? repo;
      const { createGitHubForge } = await import('./forge.ts');
      return createGitHubForge({ ...clientOptions(project), repo, headRepo, token });
    },
  },
};

function clientOptions({ host, layout }: Project) {
  return { apiUrl: host.env.GITHUB_API_URL || undefined, cacheFile: layout.gitHubCache };
}

/** Asks GitHub's own CLI for the token that the user logged in with. */
async function readGhCliToken({ host, folder }: Project, processes: Processes): Promise<string | undefined> {
  const gh = isRunByGitHub(host.env.GITHUB_API_URL) ? await processes.locate('gh') : undefined;
  if (gh === undefined) return undefined;
  const { exitCode, stdout } = await processes.runTrusted({
    command: [gh, 'auth', 'token', '--hostname', gitHubHostOf(host.env)],
    cwd: folder,
    scope: { processTag: newRandomId(), signal: host.signal },
    timeoutMs: ghTimeoutMs,
    printsToken: true,
  });
  return exitCode === 0 ? stdout.trim() : undefined;
}

/** `board` is `owner/name`, or the address of any page of the repository. If it is empty, the remote decides. */
async function findIssuesRepo({ project, git }: ProviderContext, board: string): Promise<Result<string>> {
  if (isRepoName(board)) return board;
  const opened = board ? undefined : await git();
  if (failed(opened)) return opened;
  const host = gitHubHostOf(project.host.env);
  const addresses = board
    ? [board.replace(/^(https?:\/\/[^/]+\/[^/]+\/[^/?#]+).*/, '$1')]
    : addressesOf(opened?.repository.remote);
  return (
    repoOnHost(addresses, host) ??
    failure(
      'settings',
      `${board ? `"${oneLine(redact(board))}"` : "The project's remote"} names no repository on ${host} to take issues from.`,
      'Set "tracker.board" in tflo.json to "owner/name". On Enterprise Server, set GITHUB_API_URL to https://HOST/api/v3.',
    )
  );
}
