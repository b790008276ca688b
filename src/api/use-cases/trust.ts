// `tflo trust` shows, accepts or undoes changes that an agent or its code made to git's hooks and config. It also
// shows or accepts the sandbox's openings that expose credentials.
import { failed, type Result } from '../../model/failure.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import { acceptOpenings, unacceptedOpenings } from '../../runtime/openings.ts';

interface Decisions {
  /** Names such as `hook pre-commit` and `config core.sshcommand`. */
  changes: string[];
  /** The folder with a copy of what was undone. */
  backup?: string;
  /** A sentence for each opening that waited to be accepted. */
  openings: string[];
}

export async function reviewTrust(
  project: Project,
  { accept, restore }: { accept?: boolean; restore?: boolean },
): Promise<Result<Decisions>> {
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const answer = restore ? 'restore' : accept ? 'accept' : undefined;
  const { gitConfigGuard } = services.worktrees;
  const changes = await gitConfigGuard.changes();
  if (failed(changes)) return changes;
  const backup = answer && changes.length > 0 ? await gitConfigGuard.settle(answer, () => false) : undefined;
  if (failed(backup)) return backup;
  const openings = await unacceptedOpenings(project);
  if (answer === 'accept') await acceptOpenings(project, openings);
  return { changes, backup, openings: openings.map(({ description }) => description) };
}
