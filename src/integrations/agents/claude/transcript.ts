import { addUsage, type Usage } from '../../../model/usage.ts';
import { lastJsonObject, type JsonObject } from '../last-json.ts';
import { tellActivity, type Follower } from '../progress.ts';
import { endOfSaid } from '../said.ts';
import { parseEvent, type AssistantEvent, type ClaudeEvent, type ResultEvent } from './events.ts';
import { answerTool, describeCall, readResults, type OpenCalls } from './tools.ts';

/** What is worth keeping of a run of Claude Code. Its size does not grow with the run. */
export interface Transcript {
  said: string;
  calls: OpenCalls;
  answer?: JsonObject;
  /** The model's latest try at an answer, in prose or in a call that Claude Code turned down. */
  attempt?: JsonObject;
  /** Claude Code's name for the error that its last message reported. */
  error?: string;
  /** When the usage limit that it has run into ends. */
  resetsAtMs?: number;
  result?: ResultEvent;
  hasBackgroundTasks?: boolean;
  counted?: { tokens: number; lastMessage?: string };
}

/** Gives the line's event, for the caller to act on. */
export function readLine(transcript: Transcript, line: string, follower: Follower): ClaudeEvent | undefined {
  const event = parseEvent(line);
  if (event?.type === 'system' && event.subtype === 'background_tasks_changed')
    transcript.hasBackgroundTasks = event.tasks.length > 0;
  else if (event?.type === 'assistant') readMessage(transcript, event, follower);
  else if (event?.type === 'user') readResults(transcript.calls, event, follower);
  else if (event?.type === 'result') {
    transcript.result = event;
    // A task left in the background can earn a further turn, and a further result with no answer in it.
    transcript.answer = event.structured_output ?? transcript.answer;
    follower.onUsage?.(usageOf(transcript));
  } else if (event?.type === 'rate_limit_event') {
    const { status, resetsAt } = event.rate_limit_info;
    transcript.resetsAtMs = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
  }
  return event;
}

/** Only the result has the whole count and the cost. A run that was cut short gives the tokens seen so far. */
export function usageOf({ result, counted }: Transcript): Usage {
  if (!result) return addUsage({ tokens: counted?.tokens });
  // `usage` leaves out subagents and side calls, which `modelUsage` has.
  const counts = [result.usage, result.modelUsage].filter((count) => count !== undefined);
  return addUsage({
    tokens: counts.length > 0 ? Math.max(...counts) : undefined,
    usd: result.total_cost_usd,
  });
}

function readMessage(transcript: Transcript, event: AssistantEvent, follower: Follower): void {
  const { id, content, usage } = event.message;
  // Each block of a message comes as an event of its own, with the same usage.
  if (usage !== undefined && id !== transcript.counted?.lastMessage) {
    transcript.counted = { tokens: (transcript.counted?.tokens ?? 0) + usage, lastMessage: id };
    follower.onUsage?.(usageOf(transcript));
  }
  const isMainAgent = event.parent_tool_use_id === undefined;
  if (isMainAgent) transcript.error = event.error;
  for (const { type, id: callId, text = '', name = '', input = {} } of content) {
    tellActivity(follower, type === 'tool_use' ? describeCall(name, input, follower.cwd) : text);
    if (type === 'tool_use' && callId) transcript.calls.set(callId, { name, command: input.command });
    if (!isMainAgent) continue;
    if (name === answerTool) transcript.attempt = input;
    if (type !== 'text') continue;
    transcript.said = endOfSaid(`${transcript.said}\n\n${text}`);
    transcript.attempt = lastJsonObject(text) ?? transcript.attempt;
  }
}
