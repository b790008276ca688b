// Tracks an ACP agent's tool calls, to report its commands and edits and to answer its permission requests.
import path from 'node:path';
import { oneLine, singleQuoted } from '../../../support/text.ts';
import { asActivity, reportCommand, shortPath, tailOfText, type RunListener } from '../progress.ts';
import type { ToolCall } from './messages.ts';

/** What the agent has reported about one tool call so far. */
export interface TrackedCall {
  kind?: string;
  title?: string;
  command?: string;
  url?: string;
  paths: string[];
  output?: string;
  isAnnounced?: boolean;
  isRefused?: boolean;
}

export const editingKinds = ['edit', 'delete', 'move'];

const maxOpenCalls = 100;
const maxOutputLength = 4000;

/** Copilot CLI ends each output with this note. Its id would make two identical failures look different. */
const shellNote = /<shellId: \w+ completed with exit code -?\d+>$/;

export function trackCalls(task: RunListener) {
  const openCalls = new Map<string, TrackedCall>();

  function merge(update: ToolCall): TrackedCall {
    const call = withUpdate(openCalls.get(update.toolCallId) ?? { paths: [] }, update);
    openCalls.set(update.toolCallId, call);
    const [oldestId = ''] = openCalls.keys();
    if (openCalls.size > maxOpenCalls) openCalls.delete(oldestId);
    return call;
  }

  function announce(call: TrackedCall): void {
    const activity = describeCall(call, task.cwd);
    if (call.isAnnounced || !activity) return;
    call.isAnnounced = true;
    task.onActivity(activity);
  }

  return {
    isRunningCommand: () =>
      [...openCalls.values()].some(({ kind, isRefused }) => kind === 'execute' && !isRefused),
    /** Forgets the calls whose end the agent never reported. */
    endTurn: () => openCalls.clear(),
    read(update: ToolCall): void {
      const call = merge(update);
      const hasEnded = update.status === 'completed' || update.status === 'failed';
      if (hasEnded) openCalls.delete(update.toolCallId);
      if (call.isRefused) return;
      // A pending call may not have its arguments yet.
      if (hasEnded || update.status === 'in_progress' || call.command !== undefined) announce(call);
      if (update.status === 'completed' && editingKinds.includes(call.kind ?? '')) task.onEdit?.();
      const command = commandOf(call);
      if (!hasEnded || command === undefined) return;
      reportCommand(task, command, hasFailed(update), call.output ?? '');
    },
    /** Passes a requested call to `findRefusal`, and returns its reason for refusing, if it has one. */
    ask(update: ToolCall, findRefusal: (call: TrackedCall) => string | undefined): string | undefined {
      const call = merge(update);
      const reason = findRefusal(call);
      call.isRefused = reason !== undefined;
      if (reason === undefined) announce(call);
      else task.onActivity(oneLine(`Refused: ${describeCall(call, task.cwd)}`));
      return reason;
    },
  };
}

/** Gemini CLI gives a command only as the title. */
export function commandOf({ kind, command, title }: TrackedCall): string | undefined {
  return kind === 'execute' ? (command ?? title) : undefined;
}

function withUpdate(
  call: TrackedCall,
  { kind, title, locations = [], content, rawInput }: ToolCall,
): TrackedCall {
  const paths = [...locations, ...(content ?? [])].flatMap((each) => each.path ?? []);
  // `locations` is optional, and these are the usual names of a tool's own argument.
  const pathArg = rawInput?.path ?? rawInput?.file_path ?? rawInput?.filePath;
  const texts = content?.flatMap((each) => each.content?.text ?? []);
  const command = rawInput?.command;
  const quoted = (word: string) => (/^[\w./=-]+$/.test(word) ? word : singleQuoted(word));
  // Before it writes outside its folder, an agent asks for access under the kind `other` or `read`. That must
  // not replace the call's real kind.
  const isVague = kind === undefined || kind === 'other' || kind === 'read';
  return {
    ...call,
    kind: isVague ? (call.kind ?? kind) : kind,
    title: title ?? call.title,
    command: (Array.isArray(command) ? command.map(quoted).join(' ') : command) ?? call.command,
    url: rawInput?.url ?? call.url,
    paths:
      paths.length > 0 ? [...new Set(paths)] : call.paths.length > 0 || !pathArg ? call.paths : [pathArg],
    output: texts ? tailOfText(texts.join('\n').replace(shellNote, ''), maxOutputLength) : call.output,
  };
}

/** Gemini CLI reports no exit code, so any command that it could start counts as a success. */
function hasFailed({ status, rawOutput }: ToolCall): boolean {
  const exitCode = rawOutput?.metadata?.exit ?? rawOutput?.contents?.at(-1)?.exitCode ?? 0;
  return status === 'failed' || exitCode !== 0;
}

const verbs: Record<string, string> = { read: 'Read', edit: 'Write', delete: 'Delete', move: 'Move' };

function describeCall(call: TrackedCall, cwd: string): string {
  const { kind = '', title = '', url, paths } = call;
  const command = commandOf(call);
  const file = paths[0] && path.resolve(cwd, paths[0]);
  let description = url === undefined ? title : `Fetch ${url}`;
  if (command !== undefined) description = `Run ${command}`;
  else if (file && verbs[kind]) description = `${verbs[kind]} ${shortPath(cwd, file)}`;
  return asActivity(description);
}
