// Reads Claude Code's events into a summary of the run, and reports its commands and edits.
import { addUsage, type Usage } from '../../../model/usage.ts';
import { withoutEarlierTurns } from '../continuing.ts';
import { lastJsonObject, type JsonObject } from '../last-json.ts';
import { reportActivity, tailOfText, reportCommand, shortPath, type RunListener } from '../progress.ts';
import { parseEvent, type AssistantEvent, type ResultEvent, type ToolResultsEvent } from './events.ts';

/** The summary's size does not grow with the run. */
export interface Transcript {
  /** The end of the model's text. */
  recentText: string;
  /** The tool calls that have no result yet, by id. */
  calls: Map<string, { name: string; command: unknown }>;
  answer?: JsonObject;
  /** The model's latest JSON, from its prose or from a tool call that Claude Code may have rejected. */
  draftAnswer?: JsonObject;
  /** Claude Code's name for the error that its last message reported. */
  error?: string;
  /** When the usage limit that the run hit ends. */
  resetsAtMs?: number;
  result?: ResultEvent;
  /** The latest result, even if a message has outdated its answer. */
  totals?: ResultEvent;
  hasBackgroundTasks?: boolean;
  runningTotal?: { tokens: number; messageId?: string };
  /** What the conversation's earlier turns have used. A result's totals include that. */
  earlierUsage?: Usage;
  /** The tokens of this run's results, without those of subagents. */
  ownTokens?: number;
  /** The ids of the messages that were sent in mid-turn, and that the model has not had yet. */
  unread: Set<string>;
}

/** Updates the transcript, and returns the line's event for the caller to handle. */
export function readLine(transcript: Transcript, line: string, listener: RunListener) {
  const event = parseEvent(line);
  if (event?.type === 'system' && event.subtype === 'background_tasks_changed')
    transcript.hasBackgroundTasks = event.tasks.length > 0;
  else if (event?.type === 'assistant') readMessage(transcript, event, listener);
  else if (event?.type === 'user') readResults(transcript, event, listener);
  else if (event?.type === 'replay' && transcript.unread.delete(event.uuid))
    // What the model answered before it had the message no longer counts.
    transcript.result = transcript.answer = transcript.draftAnswer = undefined;
  else if (event?.type === 'result') {
    transcript.result = transcript.totals = event;
    transcript.ownTokens = addUsage({ tokens: transcript.ownTokens }, { tokens: event.usage }).tokens;
    // A background task can cause another turn, whose result may have no answer.
    // Without a draft, the result's answer is from before a message.
    if (transcript.draftAnswer) transcript.answer = event.structured_output ?? transcript.answer;
    listener.onUsage?.(usageOf(transcript));
  } else if (event?.type === 'rate_limit_event') {
    const { status, resetsAt } = event.rate_limit_info;
    transcript.resetsAtMs = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
  }
  return event;
}

/** Only the result event has the total and the cost. For an interrupted run, this returns the tokens seen so far. */
export function usageOf({ totals, runningTotal, ownTokens, earlierUsage }: Transcript): Usage {
  if (!totals) return addUsage({ tokens: runningTotal?.tokens });
  // Only `modelUsage` has subagents and Claude Code's own model calls.
  const all = withoutEarlierTurns({ tokens: totals.modelUsage, usd: totals.total_cost_usd }, earlierUsage);
  const counts = [ownTokens, all.tokens].filter((count) => count !== undefined);
  return addUsage({ tokens: counts.length > 0 ? Math.max(...counts) : undefined, usd: all.usd });
}

function readMessage(transcript: Transcript, event: AssistantEvent, listener: RunListener): void {
  const { id, content, usage } = event.message;
  // Each block of a message comes as an event of its own, with the same usage.
  if (usage !== undefined && id !== transcript.runningTotal?.messageId) {
    transcript.runningTotal = { tokens: (transcript.runningTotal?.tokens ?? 0) + usage, messageId: id };
    listener.onUsage?.(usageOf(transcript));
  }
  const isMainAgent = event.parent_tool_use_id === undefined;
  if (isMainAgent) transcript.error = event.error;
  for (const { type, id: callId, text = '', name = '', input = {} } of content) {
    reportActivity(listener, type === 'tool_use' ? describeCall(name, input, listener.cwd) : text);
    if (type === 'tool_use' && callId) transcript.calls.set(callId, { name, command: input.command });
    if (!isMainAgent) continue;
    if (name === answerTool) transcript.draftAnswer = input;
    if (type !== 'text') continue;
    transcript.recentText = tailOfText(`${transcript.recentText}\n\n${text}`);
    transcript.draftAnswer = lastJsonObject(text) ?? transcript.draftAnswer;
  }
}

export const answerTool = 'StructuredOutput';
export const editingTools = ['Edit', 'Write', 'NotebookEdit'];

/** On Windows, Claude Code may have either shell tool or both, and each needs its own rules. */
export function shellTools(platform: NodeJS.Platform): string[] {
  return platform === 'win32' ? ['Bash', 'PowerShell'] : ['Bash'];
}

const isShell = (tool: string) => shellTools('win32').includes(tool);

export function isRunningCommand({ calls }: Transcript): boolean {
  return [...calls.values()].some(({ name }) => isShell(name));
}

const describingFields = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description'];

function describeCall(tool: string, input: JsonObject, cwd: string): string {
  if (tool === answerTool) return 'Answer';
  const target = describingFields.map((name) => input[name]).find((value) => typeof value === 'string') ?? '';
  return isShell(tool) ? `Run ${target}` : `${tool} ${shortPath(cwd, target)}`;
}

function readResults({ calls }: Transcript, event: ToolResultsEvent, listener: RunListener): void {
  const hasEnded = event.tool_use_result?.backgroundTaskId === undefined;
  for (const { tool_use_id: id = '', is_error: hasFailed = false, content = '' } of event.message.content) {
    const { name = '', command } = calls.get(id) ?? {};
    calls.delete(id);
    if (editingTools.includes(name) && !hasFailed) listener.onEdit?.();
    if (isShell(name) && typeof command === 'string' && hasEnded) {
      reportCommand(listener, command, hasFailed, content);
    }
  }
}
