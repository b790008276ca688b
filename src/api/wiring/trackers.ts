// Opens the tracker that the settings, or a ticket's journal, name.
import { boardOfSource, findTracker } from '../../integrations/providers.ts';
import { failure, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { Project } from '../../model/project.ts';
import type { ProviderContext, TokenFinder } from '../../model/provider.ts';

/** Returns the board that the settings name, in the form of a `Board.source`. */
export function configuredSource({ settings, host }: Project): string {
  const { kind, board } = settings.tracker;
  const rules = findTracker(kind)?.tracker.board;
  if (!rules) return kind;
  const fallback = rules.defaultsToForgeRepo
    ? settings.forge.repo
    : rules.variable && host.env[rules.variable.name];
  return `${kind}:${board ?? fallback ?? ''}`;
}

export async function trackerFor(
  project: Project,
  source: string,
  { git, findToken }: { git: ProviderContext['git']; findToken: TokenFinder },
): Promise<Result<Tracker>> {
  const provider = findTracker(source);
  if (!provider)
    return failure('settings', `This tflo has no tracker "${source.split(':')[0]}".`, 'Update tflo.');
  return provider.tracker.open({ project, git, token: () => findToken(provider) }, boardOfSource(source));
}
