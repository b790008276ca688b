import { failed, failure, type Result } from '../../../model/failure.ts';
import type { ListNames } from '../../../model/lists.ts';
import type { Tracker } from '../../../model/ports/tracker.ts';
import { cannotReorder, type Board } from '../../../model/ticket.ts';
import { oneLine } from '../../../support/text.ts';
import { webUrlOf } from '../api/addresses.ts';
import { createGitHubClient } from '../api/client.ts';
import { putComment } from '../api/comments.ts';
import { ensureLabels, setLabel } from '../api/labels.ts';
import type { GitHubOptions } from '../api/octokit.ts';
import { readRepository, type Repository } from '../api/repository.ts';
import { readIssue, type Issue } from './issues.ts';
import { listLabelSpec, listsOf, readListLabels, type ListLabels } from './lists.ts';
import { addPart } from './parts.ts';
import { readProvenance } from './provenance.ts';
import { appAccount, readSummaries, toPerson, toTicket } from './reads.ts';
import { assign, move, tick } from './writes.ts';

interface GitHubTrackerOptions extends GitHubOptions {
  /** `owner/name`. */
  repo: string;
  lists: ListNames;
}

type Work<T, Loaded> = (repository: Repository, loaded: Loaded) => Promise<Result<T>>;

/** Creates the tracker for GitHub Issues. It makes no request: invalid options make later calls fail instead. */
export function createGitHubTracker({ repo, lists: names, ...options }: GitHubTrackerOptions): Tracker {
  const client = createGitHubClient(options);
  let cachedRepository: Promise<Result<Repository>> | undefined;
  /** The issues from the latest `board()`, by key. */
  let latestIssues = new Map<string, Issue>();

  async function inRepository<T>(work: (repository: Repository) => Promise<Result<T>>): Promise<Result<T>> {
    const repository = await (cachedRepository ??= readRepository(client, repo).then(requireIssues));
    if (!failed(repository)) return work(repository);
    cachedRepository = undefined;
    return repository;
  }

  const withLoaded = <T, Loaded>(
    read: (repository: Repository) => Promise<Result<Loaded>>,
    work: Work<T, Loaded>,
  ) =>
    inRepository<T>(async (repository) => {
      const value = await read(repository);
      return failed(value) ? value : work(repository, value);
    });
  const withLists = <T>(work: Work<T, ListLabels>) =>
    withLoaded((repository) => readListLabels(repository, names), work);
  // The issue is read first, because the number may be a pull request's or may redirect to another repository.
  const withIssue = <T>(key: string, work: Work<T, Issue>) =>
    withLoaded((repository) => readIssue(repository, key), work);

  const board: Work<Board, ListLabels> = async (repository, lists) => {
    const [me, summaries] = await Promise.all([repository.people.me(), readSummaries(repository, lists)]);
    if (failed(me)) return me;
    if (failed(summaries)) return summaries;
    latestIssues = new Map(summaries.issues.map((issue) => [String(issue.number), issue]));
    return {
      source: `github:${repository.name}`,
      name: repository.name,
      url: `${webUrlOf(options.apiUrl)}/${repository.name}/issues`,
      me: me.login === undefined ? appAccount : toPerson(me.login),
      lists: listsOf(lists, names),
      cards: summaries.cards,
      unreadable: summaries.unreadable,
      isUnordered: true,
    };
  };

  return {
    board: () => withLists(board),
    ticket: (key) =>
      withIssue(key, (_, issue) => withLists((repository, lists) => toTicket(repository, lists, issue))),
    move: (key, list) => withLists((repository, lists) => move(repository, lists, key, list)),
    reorder: () => Promise.resolve(cannotReorder()),
    assign: (key, person, assigned) =>
      inRepository((repository) => assign(repository, key, person, assigned)),
    comment: (key, commentKey, text) =>
      withIssue(key, (repository, { number }) => putComment(repository, number, commentKey, text)),
    // An issue cannot have attachments. The status comment shows the address instead.
    link: () => Promise.resolve(undefined),
    tick: (key, criteria) => inRepository((repository) => tick(repository, key, criteria)),
    download(_key, { name }) {
      const cause = `The attachment "${oneLine(name)}" is a link, not a file.`;
      return Promise.resolve(failure('refused', cause, "Put the part that matters in the issue's text."));
    },
    provenance: ({ key, labels }) =>
      withLoaded(
        async (repository) => latestIssues.get(key) ?? readIssue(repository, key),
        (repository, issue) => readProvenance(repository, issue, labels),
      ),
    label: (key, name, isOn) =>
      withIssue(key, (repository, { number }) => setLabel(repository, number, name, isOn)),
    ensureLabels: (specs, labelOptions) =>
      withLists((repository, lists) => {
        // The done list needs no label, because it consists of the closed issues.
        const listSpecs = (['todo', 'doing', 'review'] as const).map((role) => listLabelSpec(role, lists));
        return ensureLabels(repository, [...specs, ...listSpecs], labelOptions);
      }),
    addPart: (key, subTicket) =>
      withIssue(key, (repository, parent) => addPart(repository, parent, subTicket)),
  };
}

function requireIssues(repository: Result<Repository>): Result<Repository> {
  if (failed(repository) || repository.hasIssues) return repository;
  return failure(
    'settings',
    `${repository.name} has its issues turned off, which is the default for a fork.`,
    'Turn them on in its settings, or set "tracker.board" in tflo.json to the repository that has them.',
  );
}
