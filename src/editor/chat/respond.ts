// Answers one chat request to `@tflo`. Stopping the request pauses its ticket, as cancelling any command does.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import type { Route } from '../../api/use-cases/say.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isNoteworthy, type Progress } from '../../model/progress.ts';
import type { Project } from '../../model/project.ts';
import type { RunView } from '../../model/views.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { abortAfterAsking } from '../commands/advance.ts';
import { chooseFolder, type Editor, type FolderContext } from '../commands/command.ts';
import { internalError, untrusted } from '../commands/register.ts';
import { afterSaving, allWork, type Reads } from '../commands/run-ticket.ts';
import type { Folder } from '../workspace/folder.ts';
import {
  asText,
  failureReply,
  markdownOf,
  questionReply,
  rankingReply,
  runReply,
  statusReply,
  ticketReply,
  type Reply,
} from './replies.ts';
import { routeRequest, type Request } from './route.ts';

interface Turn extends FolderContext {
  stream: vscode.ChatResponseStream;
  stop: AbortController;
}

/** Every route but `status`, which is answered from what the workspace has already read. */
type Task =
  | Extract<Route, { command: 'dry-run' | 'loop' }>
  | { command: 'start' | 'resume' | 'pause' | 'abort'; id?: string };

const progressTitles: Record<Task['command'], string> = {
  'dry-run': 'Reading the board',
  start: 'Choosing a ticket',
  loop: 'Starting a loop',
  resume: 'Resuming',
  pause: 'Pausing',
  abort: 'Aborting',
};

export async function respond(
  editor: Editor,
  request: vscode.ChatRequest,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  const stop = new AbortController();
  const listener = token.onCancellationRequested(() => stop.abort());
  if (token.isCancellationRequested) stop.abort();
  const given = { options: {} };
  let folder: Result<Folder> | undefined;
  let result: Result<Reply>;
  try {
    await editor.workspace.refresh();
    folder = vscode.workspace.isTrusted ? await chooseFolder(editor.workspace, given) : untrusted;
    if (!folder) return {};
    result = failed(folder) ? folder : await replyTo(request, { ...editor, folder, given, stream, stop });
  } catch (error) {
    // The editor would show an uncaught error as Markdown, with any secrets that it holds.
    editor.log.bug(error);
    result = internalError;
  } finally {
    listener.dispose();
  }
  const reply = failed(result) ? failureReply(result) : result;
  stream.markdown(markdownOf(reply));
  for (const { title, command, id, options } of reply.buttons ?? []) {
    const target = { folder: failed(folder) ? undefined : folder?.path, id };
    stream.button({ title, command: `tflo.${command}`, arguments: [target, options] });
  }
  return { metadata: { followups: reply.followups } };
}

async function replyTo(request: Request, turn: Turn): Promise<Result<Reply>> {
  const { folder } = turn;
  if (!folder.usesTflo)
    return failure('settings', `tflo is not set up in ${folder.name}.`, 'Run `tflo init`.');
  const route = routeRequest(request);
  if ('question' in route) return questionReply(route.question);
  if (route.command === 'status') {
    if (route.id === undefined) return statusReply(folder.tickets);
    const ticket = folder.tickets.find(({ id }) => id === route.id);
    return ticket
      ? ticketReply(ticket)
      : questionReply(`${tagOf(route.id)} is not among the active and recent tickets.`);
  }
  const task = route as Task;
  const reads = readsOf(task, folder);
  const reply = await (reads ? afterSaving(turn, reads, () => run(task, turn)) : run(task, turn));
  return reply ?? questionReply('Nothing was changed.');
}

/** Returns undefined for a command that reads nothing editable, and for Abort, which offers to save by itself. */
function readsOf(task: Task, folder: Folder): Reads | undefined {
  if (task.command === 'start') return { board: true };
  if (task.command === 'resume' && task.id !== undefined)
    return { tickets: folder.tickets.filter(({ id }) => id === task.id) };
  return task.command === 'resume' || task.command === 'loop' ? allWork(folder) : undefined;
}

function run(task: Task, turn: Turn): Promise<Result<Reply>> {
  const { tasks, folder, stream, stop } = turn;
  stream.progress(progressTitles[task.command]);
  // A progress notification would cover the chat's input box and its Stop button.
  return tasks.runQuietlyIn(folder, stop, async (project) => {
    if (task.command === 'dry-run') {
      const ranking = await commands['dry-run'].run(project, {});
      return failed(ranking) ? ranking : rankingReply(ranking);
    }
    const onProgress = (progress: Progress) => {
      project.host.onProgress(progress);
      if (progress.kind !== 'entry' || !isNoteworthy(progress.entry) || stop.signal.aborted) return;
      const tag = task.command === 'loop' ? `${tagOf(progress.id)} ` : '';
      stream.progress(asText(tag + inEditorWords(progress.entry.message)));
    };
    const result = await runOnTickets(task, turn, { ...project, host: { ...project.host, onProgress } });
    return failed(result) ? result : runReply(result);
  });
}

function runOnTickets(
  task: Exclude<Task, { command: 'dry-run' }>,
  turn: Turn,
  project: Project,
): Promise<Result<RunView>> {
  if (task.command === 'loop') return commands.loop.run(project, { count: task.count });
  if (task.command === 'start') return commands.start.run(project, { pick: task.id });
  if (task.command === 'abort') return abortAfterAsking(turn, project, task.id);
  return commands[task.command].run(project, { id: task.id });
}
