// Tracks an ACP agent's tool calls, to report its commands and edits and to answer its permission requests.
import path from 'node:path';
import { oneLine, singleQuoted } from '../../../support/text.ts';
import { asActivity, reportCommand, shortPath, tailOfText, type RunListener } from '../progress.ts';
import type { ToolCall } from './messages.ts';

/** What the agent has reported about one tool call so far. */
export interface Call {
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
  const open = new Map<string, Call>();

  function merge(update: ToolCall): Call {
    const call = withUpdate(open.get(update.toolCallId) ?? { paths: [] }, update);
    open.set(update.toolCallId, call);
    const [oldest = ''] = open.keys();
    if (open.size > maxOpenCalls) open.delete(oldest);
    return call;
  }

  function announce(call: Call): void {
    const activity = describeCall(call, task.cwd);
    if (call.isAnnounced || !activity) return;
    call.isAnnounced = true;
    task.onActivity(activity);
  }

  return {
    isRunningCommand: () =>
      [...open.values()].some(({ kind, isRefused }) => kind === 'execute' && !isRefused),
    /** Forgets the calls whose end the agent never reported. */
    endTurn: () => open.clear(),
    read(update: ToolCall): void {
      const call = merge(update);
      const hasEnded = update.status === 'completed' || update.status === 'failed';
      if (hasEnded) open.delete(update.toolCallId);
      if (call.isRefused) return;
      // A pending call may not have its arguments yet.
      if (hasEnded || update.status === 'in_progress' || call.command !== undefined) announce(call);
      if (update.status === 'completed' && editingKinds.includes(call.kind ?? '')) task.onEdit?.();
      const command = commandOf(call);
      if (!hasEnded || command === undefined) return;
      reportCommand(task, command, hasFailed(update), call.output ?? '');
    },
    /** Passes a requested call to `judge`, and returns its reason for refusing, if it has one. */
    ask(update: ToolCall, judge: (call: Call) => string | undefined): string | undefined {
      const call = merge(update);
      const reason = judge(call);
      call.isRefused = reason !== undefined;
      if (reason === undefined) announce(call);
      else task.onActivity(oneLine(`Refused: ${describeCall(call, task.cwd)}`));
      return reason;
    },
  };
}

/** Gemini CLI gives a command only as the title. */
export function commandOf({ kind, command, title }: Call): string | undefined {
  return kind === 'execute' ? (command ?? title) : undefined;
}

function withUpdate(call: Call, { kind, title, locations = [], content, rawInput }: ToolCall): Call {
  const paths = [...locations, ...(content ?? [])].flatMap((each) => each.path ?? []);
  // `locations` is optional, and these are the usual names of a tool's own argument.
  const argument = rawInput?.path ?? rawInput?.file_path ?? rawInput?.filePath;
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
      paths.length > 0 ? [...new Set(paths)] : call.paths.length > 0 || !argument ? call.paths : [argument],
    output: texts ? tailOfText(texts.join('\n').replace(shellNote, ''), maxOutputLength) : call.output,
  };
}

/** Gemini CLI reports no exit code, so any command that it could start counts as a success. */
function hasFailed({ status, rawOutput }: ToolCall): boolean {
  const exitCode = rawOutput?.metadata?.exit ?? rawOutput?.contents?.at(-1)?.exitCode ?? 0;
  return status === 'failed' || exitCode !== 0;
}

const verbs: Record<string, string> = { read: 'Read', edit: 'Write', delete: 'Delete', move: 'Move' };

function describeCall(call: Call, cwd: string): string {
  const { kind = '', title = '', url, paths } = call;
  const command = commandOf(call);
  const file = paths[0] && path.resolve(cwd, paths[0]);
  let words = url === undefined ? title : `Fetch ${url}`;
  if (command !== undefined) words = `Run ${command}`;
  else if (file && verbs[kind]) words = `${verbs[kind]} ${shortPath(cwd, file)}`;
  return asActivity(words);
}
