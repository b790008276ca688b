// GitHub as a `Forge`. The repository is read on first use, and then passed to the functions in pulls/.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Forge } from '../../model/ports/forge.ts';
import { webUrlOf } from './api/addresses.ts';
import { createGitHubClient } from './api/client.ts';
import { putComment } from './api/comments.ts';
import { permissionFix } from './api/failures.ts';
import { ensureLabels, setLabel } from './api/labels.ts';
import type { GitHubOptions } from './api/octokit.ts';
import { readRepository, type Repository } from './api/repository.ts';
import { readDetails } from './pulls/details.ts';
import { readFeedback } from './pulls/feedback.ts';
import { editPullRequest, findEndedPull, getPull, listOpenPulls, retarget } from './pulls/list.ts';
import { dequeue, mergePull } from './pulls/merge.ts';
import { findPull, openPullRequest, toPullRequest } from './pulls/open.ts';
import { postReply, postReview } from './pulls/reviews.ts';

/** Branches are pushed to `headRepo`, which may be a fork. Pull requests always open on `repo`. */
export function createGitHubForge(options: GitHubOptions & { repo: string; headRepo?: string }): Forge {
  const client = createGitHubClient(options);
  let cachedRepository: Repository | undefined;

  async function readWithFork(): Promise<Result<Repository>> {
    const { repo, headRepo = repo } = options;
    const repository = await readRepository(client, repo);
    if (failed(repository) || headRepo.toLowerCase() === repo.toLowerCase()) return repository;
    const fork = await readRepository(client, headRepo);
    if (failed(fork)) return fork;
    return fork.id === repository.id ? repository : { ...repository, fork };
  }

  async function withRepository<T>(work: (repository: Repository) => Result<T> | Promise<Result<T>>) {
    const repository = cachedRepository ?? (await readWithFork());
    if (failed(repository)) return repository;
    cachedRepository = repository;
    return work(repository);
  }

  /** Supplies the repository as the first argument of `work`. */
  function bindRepo<Args extends unknown[], T>(work: (repository: Repository, ...args: Args) => Promise<T>) {
    return (...args: Args) => withRepository((repository) => work(repository, ...args));
  }

  return {
    pulls: {
      list: bindRepo(listOpenPulls),
      get: bindRepo(getPull),
      details: bindRepo(readDetails),
      feedback: bindRepo(readFeedback),
      label: bindRepo(setLabel),
      ensureLabels: bindRepo(ensureLabels),
      comment: bindRepo(putComment),
      review: bindRepo(postReview),
      reply: bindRepo(postReply),
      isByCollaborator: bindRepo(({ people }, { author }) =>
        people.isCollaborator(author === undefined ? null : { login: author }),
      ),
      findEndedPull: bindRepo(findEndedPull),
      dequeue: bindRepo(dequeue),
      edit: bindRepo(editPullRequest),
      retarget: bindRepo(retarget),
      merge: bindRepo(mergePull),
    },
    repo: options.repo,
    check() {
      cachedRepository = undefined;
      return withRepository(checkAccess);
    },
    openPullRequest: bindRepo(openPullRequest),
    findPullRequest: bindRepo(async (repository, branch: string) => {
      const pull = await findPull(repository, branch);
      if (failed(pull)) return pull;
      return pull?.state === 'open' ? toPullRequest(pull) : undefined;
    }),
    fileUrl(commit, file, line) {
      const encoded = file.split('/').map(encodeURIComponent).join('/');
      // A bracket would end a Markdown link.
      const path = encoded.replaceAll('(', '%28').replaceAll(')', '%29');
      return `${webUrlOf(options.apiUrl)}/${options.repo}/blob/${commit}/${path}${line ? `#L${line}` : ''}`;
    },
    commitUrl: (commit) => `${webUrlOf(options.apiUrl)}/${options.repo}/commit/${encodeURIComponent(commit)}`,
  };
}

function checkAccess(repository: Repository): Result<{ summary: string }> {
  const { name, archived, fork: pushedTo = repository } = repository;
  if (archived) {
    const fix = 'Unarchive it on GitHub, or set "forge.repo" in tflo.json to another repository.';
    return failure('settings', `${name} is archived, so it takes no pull requests.`, fix);
  }
  if (pushedTo.readOnly)
    return failure('login', `The GitHub token may read ${pushedTo.name}, but not push to it.`, permissionFix);
  return {
    summary: `Pull requests open on ${name}${repository.fork ? `, from branches on ${pushedTo.name}` : ''}`,
  };
}
