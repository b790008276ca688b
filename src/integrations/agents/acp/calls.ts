import path from 'node:path';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { oneLine, singleQuoted } from '../../../support/text.ts';
import { asActivity, shortPath, tellCommand } from '../progress.ts';
import { endOfSaid } from '../said.ts';
import type { ToolCall } from './messages.ts';

/** What has been told of one tool call so far. */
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

export interface Calls {
  read(told: ToolCall): void;
  isRunningCommand(): boolean;
  /** Forgets the calls whose end the agent never reported. */
  endTurn(): void;
  /** Gives `judge` the call that the agent asks to make, and passes on its reason to refuse, if any. */
  ask(told: ToolCall, judge: (call: Call) => string | undefined): string | undefined;
}

export const editingKinds = ['edit', 'delete', 'move'];

const maxOpenCalls = 100;
const maxOutputLength = 4000;

/** Copilot CLI ends each output with this. Its number would make two like failures look different. */
const shellNote = /<shellId: \w+ completed with exit code -?\d+>$/;

export function followCalls(task: Pick<AgentTask, 'cwd' | 'onActivity' | 'onCommand' | 'onEdit'>): Calls {
  const open = new Map<string, Call>();

  function merge(told: ToolCall): Call {
    const call = merged(open.get(told.toolCallId) ?? { paths: [] }, told);
    open.set(told.toolCallId, call);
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
    endTurn: () => open.clear(),
    read(told) {
      const call = merge(told);
      const hasEnded = told.status === 'completed' || told.status === 'failed';
      if (hasEnded) open.delete(told.toolCallId);
      if (call.isRefused) return;
      // A pending call may not have its arguments yet.
      if (hasEnded || told.status === 'in_progress' || call.command !== undefined) announce(call);
      if (told.status === 'completed' && editingKinds.includes(call.kind ?? '')) task.onEdit?.();
      const command = commandOf(call);
      if (!hasEnded || command === undefined) return;
      tellCommand(task, command, hasFailed(told), call.output ?? '');
    },
    ask(told, judge) {
      const call = merge(told);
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

function merged(call: Call, { kind, title, locations = [], content, rawInput }: ToolCall): Call {
  const paths = [...locations, ...(content ?? [])].flatMap((each) => each.path ?? []);
  // `locations` is optional, and these are the usual names of a tool's own argument.
  const argument = rawInput?.path ?? rawInput?.file_path ?? rawInput?.filePath;
  const texts = content?.flatMap((each) => each.content?.text ?? []);
  const command = rawInput?.command;
  const quoted = (word: string) => (/^[\w./=-]+$/.test(word) ? word : singleQuoted(word));
  return {
    ...call,
    // Before it writes outside its folder, an agent asks to go there, under a milder kind than the call's.
    kind:
      call.kind === undefined || (kind !== undefined && kind !== 'other' && kind !== 'read')
        ? kind
        : call.kind,
    title: title ?? call.title,
    command: (Array.isArray(command) ? command.map(quoted).join(' ') : command) ?? call.command,
    url: rawInput?.url ?? call.url,
    paths:
      paths.length > 0 ? [...new Set(paths)] : call.paths.length > 0 || !argument ? call.paths : [argument],
    output: texts ? endOfSaid(texts.join('\n').replace(shellNote, ''), maxOutputLength) : call.output,
  };
}

/** Gemini CLI tells no exit code, so any command that it could start passes for a success. */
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
