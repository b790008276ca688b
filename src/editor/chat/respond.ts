// Answers one chat request to `@tflo`. Stopping the request pauses its ticket, as cancelling any command does.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import type { Route } from '../../api/use-cases/say.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isNoteworthy, type Progress } from '../../model/progress.ts';
import type { Project } from '../../model/project.ts';
import type { RunView } from '../../model/views.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { abortAfterAsking } from '../commands/advance.ts';
import { chooseFolder, type Editor, type FolderContext } from '../commands/command.ts';
import { internalError, untrusted } from '../commands/register.ts';
import { offerToSaveThen, allWorkFiles, type FilesRead } from '../commands/run-ticket.ts';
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
import { parseSteering, routeRequest, type Request } from './route.ts';
import { replyToSteering } from './steering.ts';

export interface ChatTurn extends FolderContext {
  stream: vscode.ChatResponseStream;
  stop: AbortController;
}

/** Any command that a request can mean, except `status`, which is answered from cached data. */
type RoutedCommand =
  | Extract<Route, { command: 'dry-run' | 'loop' }>
  | { command: 'start' | 'resume' | 'pause' | 'abort'; id?: string };

const progressTitles: Record<RoutedCommand['command'], string> = {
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
  const controller = new AbortController();
  const listener = token.onCancellationRequested(() => controller.abort());
  if (token.isCancellationRequested) controller.abort();
  const args = { options: {} };
  let folder: Result<Folder> | undefined;
  let result: Result<Reply>;
  try {
    await editor.workspace.refresh();
    folder = vscode.workspace.isTrusted ? await chooseFolder(editor.workspace, args) : untrusted;
    if (!folder) return {};
    result = failed(folder)
      ? folder
      : await replyTo(request, { ...editor, folder, args, stream, stop: controller });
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

async function replyTo(request: Request, turn: ChatTurn): Promise<Result<Reply>> {
  const { folder } = turn;
  if (!folder.usesTflo)
    return failure('settings', `tflo is not set up in ${folder.name}.`, 'Run `tflo init`.');
  const steering = parseSteering(request, folder.tickets);
  if (steering) return replyToSteering(steering, turn);
  const route = routeRequest(request);
  if ('question' in route) return questionReply(route.question);
  if (route.command === 'status') {
    if (route.id === undefined) return statusReply(folder.tickets);
    const ticket = folder.tickets.find(({ id }) => id === route.id);
    return ticket
      ? ticketReply(ticket)
      : questionReply(`${formatId(route.id)} is not among the active and recent tickets.`);
  }
  const routed = route as RoutedCommand;
  const reads = filesReadBy(routed, folder);
  const reply = await (reads
    ? offerToSaveThen(turn, reads, () => runRouted(routed, turn))
    : runRouted(routed, turn));
  return reply ?? questionReply('Nothing was changed.');
}

/** Returns undefined for a command that reads nothing editable, and for Abort, which offers to save by itself. */
function filesReadBy(routed: RoutedCommand, folder: Folder): FilesRead | undefined {
  if (routed.command === 'start') return { board: true };
  if (routed.command === 'resume' && routed.id !== undefined)
    return { tickets: folder.tickets.filter(({ id }) => id === routed.id) };
  return routed.command === 'resume' || routed.command === 'loop' ? allWorkFiles(folder) : undefined;
}

function runRouted(routed: RoutedCommand, turn: ChatTurn): Promise<Result<Reply>> {
  const { tasks, folder, stream, stop } = turn;
  stream.progress(progressTitles[routed.command]);
  // A progress notification would cover the chat's input box and its Stop button.
  return tasks.runQuietlyIn(folder, stop, async (project) => {
    if (routed.command === 'dry-run') {
      const ranking = await commands['dry-run'].run(project, {});
      return failed(ranking) ? ranking : rankingReply(ranking);
    }
    const onProgress = (progress: Progress) => {
      project.host.onProgress(progress);
      if (progress.kind !== 'entry' || !isNoteworthy(progress.entry) || stop.signal.aborted) return;
      const tag = routed.command === 'loop' ? `${formatId(progress.id)} ` : '';
      stream.progress(asText(tag + inEditorWords(progress.entry.message)));
    };
    const result = await runOnTickets(routed, turn, { ...project, host: { ...project.host, onProgress } });
    return failed(result) ? result : runReply(result);
  });
}

function runOnTickets(
  routed: Exclude<RoutedCommand, { command: 'dry-run' }>,
  turn: ChatTurn,
  project: Project,
): Promise<Result<RunView>> {
  if (routed.command === 'loop') return commands.loop.run(project, { count: routed.count });
  if (routed.command === 'start') return commands.start.run(project, { pick: routed.id });
  if (routed.command === 'abort') return abortAfterAsking(turn, project, routed.id);
  return commands[routed.command].run(project, { id: routed.id });
}
