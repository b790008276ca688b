// Helpers for reaching the issue or the pull request that a job is about.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Pulls } from '../../model/ports/pulls.ts';
import type { Services } from '../../model/services.ts';
import type { Subject } from '../../model/state.ts';

export async function requirePulls(services: Pick<Services, 'forge'>): Promise<Result<Pulls>> {
  const forge = await services.forge();
  if (failed(forge)) return forge;
  if (forge.pulls) return forge.pulls;
  const cause = 'With the forge "none", a pull request is a file, and has no reviews or checks.';
  return failure('settings', cause, 'Set "forge": { "kind": "github" } in tflo.json.');
}

/** Posts a comment, or updates the one that has the same key. */
export async function commentOn(
  services: Pick<Services, 'forge' | 'tracker'>,
  { kind, key, source }: Pick<Subject, 'kind' | 'key' | 'source'>,
  commentKey: string,
  text: string,
): Promise<Result> {
  if (kind === 'pull') {
    const pulls = await requirePulls(services);
    return failed(pulls) ? pulls : pulls.comment(Number(key), commentKey, text);
  }
  const tracker = await services.tracker(source);
  return failed(tracker) ? tracker : tracker.comment(key, commentKey, text);
}
