// `tflo trust` shows, accepts or undoes changes that an agent or its code made to git's hooks and config.
import { failed, type Result } from '../../model/failure.ts';
import { adaptersFor, type Project } from '../../model/project.ts';

interface GitChanges {
  /** Names such as `hook pre-commit` and `config core.sshcommand`. */
  changes: string[];
  /** The folder with a copy of what was undone. */
  backup?: string;
}

export async function reviewGitChanges(
  project: Project,
  { accept, restore }: { accept?: boolean; restore?: boolean },
): Promise<Result<GitChanges>> {
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const answer = restore ? 'restore' : accept ? 'accept' : undefined;
  const { gitConfigGuard } = services.worktrees;
  const changes = await gitConfigGuard.changes();
  if (failed(changes)) return changes;
  const backup = answer && changes.length > 0 ? await gitConfigGuard.settle(answer, () => false) : undefined;
  return failed(backup) ? backup : { changes, backup };
}
