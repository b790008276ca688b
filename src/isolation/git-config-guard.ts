// An agent, or code that it wrote, can change git's hooks and config, which decide what git runs and where it
// pushes. tflo compares them before and after every untrusted process, and stops until a person has accepted
// or undone a change. src/effects/git-config-guard.ts applies this to a ticket's effects.
import { failed, failure, tagged, type Result } from '../model/failure.ts';
import type { GitConfigDigests } from '../model/ports/worktrees.ts';
import type { Services } from '../model/services.ts';

export const unacceptedChangesFix =
  'They decide which programs git runs and where it pushes. Run `tflo trust --restore` to put them back, or `tflo trust --accept` once you have checked them.';

/** Fails if a change is waiting for a person's answer. It is for commands that have no ticket on which to ask. */
export async function refuseUnacceptedChanges(
  { worktrees }: Pick<Services, 'worktrees'>,
  isRelevant: (name: string) => boolean = () => true,
): Promise<Result> {
  const changes = await worktrees.gitConfigGuard.changes();
  if (failed(changes)) return changes;
  if (!changes.some(isRelevant)) return undefined;
  const cause = `The repository's git hooks or config changed while an agent or its code ran. Changed: ${changes.join(', ')}.`;
  return tagged(failure('refused', cause, unacceptedChangesFix), 'git-changed');
}

/** Names the hooks and config entries that differ. Returns undefined if none does. */
export function describeChanges(
  before: GitConfigDigests,
  after: Result<GitConfigDigests>,
): Result<string | undefined> {
  if (failed(after)) return after;
  const changed = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  return changed.length > 0 ? `Changed: ${changed.join(', ')}.` : undefined;
}
