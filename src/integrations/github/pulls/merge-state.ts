// Reads whether GitHub's own rules allow a pull request to merge.
import { failed, type Result } from '../../../model/failure.ts';
import type { MergeState } from '../../../model/ports/pulls.ts';
import { oneLine } from '../../../support/text.ts';
import type { Repository } from '../api/repository.ts';
import { readFullPull, type FullPull } from './list.ts';

/** GitHub computes the merge state only after it is first asked for, so this may ask twice. */
export async function readComputedPull(repository: Repository, number: number): Promise<Result<FullPull>> {
  const pull = await readFullPull(repository, number);
  if (failed(pull) || pull.state !== 'open' || pull.mergeable_state !== 'unknown') return pull;
  await repository.client.backOff(0);
  return readFullPull(repository, number);
}

/** `unstable` means that some check which the branch does not require has not passed. */
export function toMergeState({ mergeable_state: state }: FullPull, seesAllChecks = true): MergeState {
  switch (state) {
    case 'clean':
    case 'has_hooks':
      return { kind: 'allowed' };
    case 'unstable':
      return seesAllChecks
        ? { kind: 'allowed' }
        : {
            kind: 'blocked',
            why: 'GitHub reports a check that has not passed, which the token may not read.',
          };
    case 'behind':
    case 'unknown':
      return { kind: state };
    case 'dirty':
      return { kind: 'conflicting' };
    case 'blocked':
      return {
        kind: 'blocked',
        why: "GitHub reports it as blocked by the base branch's rules, such as required approvals or checks.",
      };
    default:
      return {
        kind: 'blocked',
        why: `GitHub reports its merge state as "${oneLine(state ?? '', 40)}", which tflo does not take as permission to merge.`,
      };
  }
}
