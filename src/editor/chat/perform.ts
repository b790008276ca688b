// Runs the use case that a person's words came to. Each loads only when it is asked for.
import type { Route } from '../../api/use-cases/say.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { RunView } from '../../model/views.ts';
import type { Editor } from '../commands/command.ts';
import type { Folder } from '../workspace/folder.ts';
import { rankingReply, runReply, type Reply } from './replies.ts';

/** Every route but `status`, which the workspace answers from what it has. */
export type Task =
  | Extract<Route, { command: 'dry-run' | 'loop' }>
  | { command: 'start' | 'resume' | 'pause' | 'abort'; id?: string };

export const titles: Record<Task['command'], string> = {
  'dry-run': 'Reading the board',
  start: 'Choosing a ticket',
  loop: 'Starting a loop',
  resume: 'Resuming',
  pause: 'Pausing',
  abort: 'Aborting',
};

export async function perform(
  editor: Editor,
  folder: Folder,
  project: Project,
  route: Task,
): Promise<Result<Reply>> {
  if (route.command === 'dry-run') {
    const ranking = await (await import('../../api/use-cases/board.ts')).dryRun(project);
    return failed(ranking) ? ranking : rankingReply(ranking);
  }
  const run = await move(editor, folder, project, route);
  return failed(run) ? run : runReply(run);
}

async function move(
  editor: Editor,
  folder: Folder,
  project: Project,
  route: Exclude<Task, { command: 'dry-run' }>,
): Promise<Result<RunView>> {
  if (route.command === 'loop')
    return (await import('../../loop/loop.ts')).loop(project, { count: route.count });
  const { command, id } = route;
  if (command === 'start') return (await import('../../runtime/start.ts')).start(project, { pick: id });
  if (command === 'resume') return (await import('../../api/use-cases/advance.ts')).resume(project, id);
  if (command === 'pause') return (await import('../../api/use-cases/interrupt.ts')).pause(project, id);
  return (await import('../commands/abort.ts')).abortAfterAsking(editor, folder, project, {
    id,
    options: {},
  });
}
