// Finds tflo's other open pull requests that a change conflicts with, so that its description can say so.
import { failed, type Result } from '../../model/failure.ts';
import type { Pulls } from '../../model/ports/pulls.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import { deliveredBranchOf } from '../../model/run.ts';
import { code } from '../../support/markdown.ts';
import { findConflicts } from '../base/conflicts.ts';
import type { EffectContext } from '../context.ts';
import { hasProof } from './outdated-proof.ts';

const maxPullsCompared = 30;
const maxFilesNamed = 5;

export async function describeConflictingPulls(
  { services, state: { work, commit = work.baseCommit }, scope }: EffectContext,
  pulls: Pulls | undefined,
  files: readonly ChangedFile[],
): Promise<Result<string | undefined>> {
  const { repository } = services;
  const open = (await pulls?.list()) ?? [];
  if (failed(open)) return open;
  const others = open.filter(
    ({ isFork, base, branch, body }) =>
      !isFork && base === work.base && branch !== deliveredBranchOf(work) && hasProof(body),
  );
  const ownPaths = new Set(files.flatMap(({ path, previousPath = path }) => [path, previousPath]));
  const found: string[] = [];
  for (const { number, branch, head: listedHead } of others.slice(-maxPullsCompared)) {
    const head = (await repository.resolve(listedHead)) ?? (await repository.fetchBranch(branch));
    const conflicts =
      typeof head === 'string'
        ? await findConflicts(services, commit, head, { holder: work.marker, scope })
        : head;
    if (failed(conflicts)) return conflicts;
    // A conflict in another file is between that pull request and the base.
    const names = conflicts?.filter((path) => ownPaths.has(path)).slice(0, maxFilesNamed) ?? [];
    if (names.length > 0) found.push(`#${number} (in ${names.map((path) => code(path)).join(', ')})`);
  }
  return found.length > 0
    ? `**This conflicts with ${found.join(' and ')}.** Whichever is merged later needs that resolved first.`
    : undefined;
}
