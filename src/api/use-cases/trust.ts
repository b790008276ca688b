// `trust`: shows, accepts or undoes changes that an agent or its code made to git's hooks and config.
import { failed, type Result } from '../../model/failure.ts';
import { adaptersFor, type Project } from '../../model/project.ts';

export interface GitChanges {
  /** Names such as `hook pre-commit` and `config core.sshcommand`. */
  changes: string[];
  /** The folder with a copy of what was undone. */
  backup?: string;
}

export async function reviewGitChanges(
  project: Project,
  answer?: 'accept' | 'restore',
): Promise<Result<GitChanges>> {
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const { gitConfigGuard: watches } = services.worktrees;
  const changes = await watches.changes();
  if (failed(changes)) return changes;
  const backup = answer && changes.length > 0 ? await watches.settle(answer, () => false) : undefined;
  return failed(backup) ? backup : { changes, backup };
}
