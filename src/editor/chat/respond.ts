// One turn of `@tflo`. Stopping it pauses its ticket, as cancelling any command does.
import * as vscode from 'vscode';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isNews, type Progress } from '../../model/progress.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { chooseFolder } from '../commands/choose.ts';
import type { Editor } from '../commands/command.ts';
import { untrusted } from '../commands/register.ts';
import { saveEdits, unlessCancelled, type Reads } from '../commands/save-edits.ts';
import { isActive } from '../ticket-actions.ts';
import type { Folder } from '../workspace/folder.ts';
import { perform, titles, type Task } from './perform.ts';
import {
  asText,
  failureReply,
  markdownOf,
  questionReply,
  statusReply,
  ticketReply,
  type Reply,
} from './replies.ts';
import { routeRequest, type Request } from './route.ts';

interface Turn {
  editor: Editor;
  stream: vscode.ChatResponseStream;
  stop: AbortController;
}

export async function respond(
  editor: Editor,
  request: vscode.ChatRequest,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  const stop = new AbortController();
  const listener = token.onCancellationRequested(() => stop.abort());
  if (token.isCancellationRequested) stop.abort();
  let folder: Result<Folder> | undefined;
  let result: Result<Reply>;
  try {
    await editor.workspace.refresh();
    folder = vscode.workspace.isTrusted ? await chooseFolder(editor.workspace, { options: {} }) : untrusted;
    if (!folder) return {};
    result = failed(folder) ? folder : await replyTo(request, folder, { editor, stream, stop });
  } catch (error) {
    // Left to the editor, the message would be shown as Markdown and with its secrets in it.
    editor.log.bug(error);
    result = failure('crashed', 'tflo met a bug of its own.', 'Its output channel has the details.');
  } finally {
    listener.dispose();
  }
  const reply = failed(result) ? failureReply(result) : result;
  stream.markdown(markdownOf(reply));
  for (const { title, command: name, id } of reply.buttons ?? []) {
    const target = { folder: failed(folder) ? undefined : folder?.path, id };
    stream.button({ title, command: `tflo.${name}`, arguments: [target] });
  }
  return { metadata: { followups: reply.followups } };
}

async function replyTo(request: Request, folder: Folder, turn: Turn): Promise<Result<Reply>> {
  if (!folder.usesTflo)
    return failure('settings', `tflo is not set up in ${folder.name}.`, 'Run "tflo: Set Up".');
  const route = routeRequest(request);
  if ('question' in route) return questionReply(route.question);
  if (route.command === 'dry-run' || route.command === 'loop') return run(route, folder, turn);
  const { command, id } = route;
  if (command !== 'status') return run({ command, id }, folder, turn);
  if (id === undefined) return statusReply(folder.tickets);
  const ticket = folder.tickets.find((each) => each.id === id);
  return ticket
    ? ticketReply(ticket)
    : questionReply(`${tagOf(id)} is not among the active and recent tickets.`);
}

/** Undefined for a task that reads nothing that a person edits, and for Abort, which asks by itself. */
function readsOf(task: Task, { tickets }: Folder): Reads | undefined {
  if (task.command === 'start') return { board: true };
  if (task.command === 'resume' && task.id !== undefined)
    return { tickets: tickets.filter(({ id }) => id === task.id) };
  const isOnAll = task.command === 'resume' || task.command === 'loop';
  return isOnAll ? { tickets: tickets.filter(isActive), board: true } : undefined;
}

async function run(task: Task, folder: Folder, { editor, stream, stop }: Turn): Promise<Result<Reply>> {
  const reads = readsOf(task, folder);
  const unsaved = reads && (await saveEdits(editor, folder, { options: {} }, reads));
  if (unsaved) return unlessCancelled(unsaved) ?? questionReply('Nothing was changed.');
  stream.progress(titles[task.command]);
  // A notification would lie over the chat's input, and its button to stop.
  return editor.jobs.runQuietlyIn(folder, stop, (project) => {
    const { host } = project;
    const onProgress = (progress: Progress) => {
      host.onProgress(progress);
      if (progress.kind !== 'entry' || !isNews(progress.entry) || stop.signal.aborted) return;
      const tag = task.command === 'loop' ? `${tagOf(progress.id)} ` : '';
      stream.progress(asText(tag + progress.entry.message));
    };
    return perform(editor, folder, { ...project, host: { ...host, onProgress } }, task);
  });
}
