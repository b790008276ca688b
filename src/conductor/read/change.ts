// What a pull request changes. It is worked out with git, and only when its head or its base is new.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { Pull } from '../../model/ports/pulls.ts';
import type { Services } from '../../model/services.ts';
import type { Item } from '../decide/ledger.ts';
import { isManifest, risksOf } from '../decide/risks.ts';
import type { PullSeen } from '../decide/snapshot.ts';

export async function fetchTip(repository: Repository, branch: string): Promise<Result<string>> {
  return (
    (await repository.fetchBranch(branch)) ??
    failure(
      'missing',
      `The remote has no branch ${branch}.`,
      "Check that it is the pull request's repository.",
    )
  );
}

export async function fetchHead(repository: Repository, { number, branch, head }: Pull): Promise<Result> {
  const tip = (await repository.resolve(head)) ?? (await fetchTip(repository, branch));
  if (failed(tip)) return tip;
  return tip === head
    ? undefined
    : failure('network', `Pull request #${number} was pushed to just now.`, 'Try again in a moment.');
}

export async function forkPoint(
  repository: Repository,
  base: string,
  { number, head }: Pull,
): Promise<Result<string>> {
  return (
    (await repository.mergeBase(base, head)) ??
    failure(
      'refused',
      `Pull request #${number} shares no history with its base.`,
      'In a shallow clone, run `git fetch --unshallow`.',
    )
  );
}

/** One that is stacked is measured from `stackBase`, since its base may be merged and gone. */
export async function readChange(
  { repository, settings }: Services,
  pull: Pull,
  {
    known,
    stackBase,
    tipOf,
  }: { known: Item['version']; stackBase?: string; tipOf: (branch: string) => Promise<Result<string>> },
): Promise<Result<PullSeen['change']>> {
  const { head } = pull;
  if (known?.head === head && known.base === pull.base && known.stackBase === stackBase)
    return { diff: known.diff, risks: known.risks, stackBase };
  const base = (await fetchHead(repository, pull)) ?? stackBase ?? (await tipOf(pull.base));
  const fork = failed(base) ? base : await forkPoint(repository, base, pull);
  if (failed(fork)) return fork;
  const [diff, files] = await Promise.all([
    repository.diffId(fork, head),
    repository.changedFiles(fork, head),
  ]);
  if (failed(diff)) return diff;
  if (failed(files)) return files;
  const changed = files.filter(({ path }) => isManifest(path));
  const texts = await repository.readFiles(
    changed.flatMap(({ path, previousPath = path }) => [
      { commit: fork, path: previousPath },
      { commit: head, path },
    ]),
  );
  if (failed(texts)) return texts;
  const manifests = changed.map(({ path }, index) => ({
    path,
    before: texts[2 * index],
    after: texts[2 * index + 1],
  }));
  return { diff, stackBase, risks: risksOf(files, manifests, settings.conductor.escalate) };
}
