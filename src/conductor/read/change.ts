// Uses git to find what a pull request changes. The result is reused until its head or its base changes.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Pull } from '../../model/ports/pulls.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { Services } from '../../model/services.ts';
import type { SubjectRecord } from '../decide/ledger.ts';
import { isManifest, risksOf } from '../decide/risks.ts';
import type { PullSnapshot } from '../decide/snapshot.ts';

export async function fetchTip(repository: Repository, branch: string): Promise<Result<string>> {
  const missing = `The remote has no branch ${branch}.`;
  const tip = await repository.fetchBranch(branch);
  return tip ?? failure('missing', missing, "Check that it is the pull request's repository.");
}

/** Makes sure that the pull request's head is in the local repository. */
export async function fetchHead(repository: Repository, { number, branch, head }: Pull): Promise<Result> {
  const tip = (await repository.resolve(head)) ?? (await fetchTip(repository, branch));
  if (failed(tip)) return tip;
  return tip === head
    ? undefined
    : failure('network', `Pull request #${number} was pushed to just now.`, 'Try again in a moment.');
}

/** Returns the commit at which the pull request left `base`. */
export async function mergeBaseOf(repository: Repository, base: string, pull: Pull): Promise<Result<string>> {
  const unrelated = `Pull request #${pull.number} shares no history with its base.`;
  const commit = await repository.mergeBase(base, pull.head);
  return commit ?? failure('refused', unrelated, 'In a shallow clone, run `git fetch --unshallow`.');
}

interface ChangeSources {
  known: SubjectRecord['version'];
  /** A stacked pull request is compared with this commit, since its base branch may be merged and deleted. */
  stackBase?: string;
  tipOf: (branch: string) => Promise<Result<string>>;
}

export async function readChange(
  { repository, settings }: Services,
  pull: Pull,
  { known: lastSeen, stackBase, tipOf }: ChangeSources,
): Promise<Result<PullSnapshot['change']>> {
  const { head } = pull;
  if (lastSeen?.head === head && lastSeen.base === pull.base && lastSeen.stackBase === stackBase)
    return { diff: lastSeen.diff, risks: lastSeen.risks, stackBase };
  const base = (await fetchHead(repository, pull)) ?? stackBase ?? (await tipOf(pull.base));
  const mergeBase = failed(base) ? base : await mergeBaseOf(repository, base, pull);
  if (failed(mergeBase)) return mergeBase;
  const [diffId, files] = await Promise.all([
    repository.diffId(mergeBase, head),
    repository.changedFiles(mergeBase, head),
  ]);
  if (failed(diffId)) return diffId;
  if (failed(files)) return files;
  const changedManifests = files.filter(({ path }) => isManifest(path));
  const texts = await repository.readFiles(
    changedManifests.flatMap(({ path, previousPath = path }) => [
      { commit: mergeBase, path: previousPath },
      { commit: head, path },
    ]),
  );
  if (failed(texts)) return texts;
  const manifests = changedManifests.map(({ path }, index) => ({
    path,
    before: texts[2 * index],
    after: texts[2 * index + 1],
  }));
  return { diff: diffId, stackBase, risks: risksOf(files, manifests, settings.conductor.escalate) };
}
