// Reads Claude Code's events into a summary of the run.
import { addUsage, type Usage } from '../../../model/usage.ts';
import { lastJsonObject, type JsonObject } from '../last-json.ts';
import { reportActivity, tailOfText, type RunListener } from '../progress.ts';
import { parseEvent, type AssistantEvent, type ClaudeEvent, type ResultEvent } from './events.ts';
import { answerTool, describeCall, readResults, type OpenCalls } from './tools.ts';

/** The summary's size does not grow with the run. */
export interface Transcript {
  /** The end of the model's text. */
  said: string;
  calls: OpenCalls;
  answer?: JsonObject;
  /** The model's latest attempt at an answer, in prose or in a tool call that Claude Code rejected. */
  attempt?: JsonObject;
  /** Claude Code's name for the error that its last message reported. */
  error?: string;
  /** When the usage limit that the run hit ends. */
  resetsAtMs?: number;
  result?: ResultEvent;
  hasBackgroundTasks?: boolean;
  counted?: { tokens: number; lastMessage?: string };
}

/** Updates the transcript, and returns the line's event for the caller to handle. */
export function readLine(
  transcript: Transcript,
  line: string,
  listener: RunListener,
): ClaudeEvent | undefined {
  const event = parseEvent(line);
  if (event?.type === 'system' && event.subtype === 'background_tasks_changed')
    transcript.hasBackgroundTasks = event.tasks.length > 0;
  else if (event?.type === 'assistant') readMessage(transcript, event, listener);
  else if (event?.type === 'user') readResults(transcript.calls, event, listener);
  else if (event?.type === 'result') {
    transcript.result = event;
    // A background task can cause another turn, whose result may have no answer.
    transcript.answer = event.structured_output ?? transcript.answer;
    listener.onUsage?.(usageOf(transcript));
  } else if (event?.type === 'rate_limit_event') {
    const { status, resetsAt } = event.rate_limit_info;
    transcript.resetsAtMs = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
  }
  return event;
}

/** Only the result event has the total and the cost. For an interrupted run, this returns the tokens seen so far. */
export function usageOf({ result, counted }: Transcript): Usage {
  if (!result) return addUsage({ tokens: counted?.tokens });
  // `usage` leaves out subagents and side calls, which `modelUsage` has.
  const counts = [result.usage, result.modelUsage].filter((count) => count !== undefined);
  return addUsage({
    tokens: counts.length > 0 ? Math.max(...counts) : undefined,
    usd: result.total_cost_usd,
  });
}

function readMessage(transcript: Transcript, event: AssistantEvent, listener: RunListener): void {
  const { id, content, usage } = event.message;
  // Each block of a message comes as an event of its own, with the same usage.
  if (usage !== undefined && id !== transcript.counted?.lastMessage) {
    transcript.counted = { tokens: (transcript.counted?.tokens ?? 0) + usage, lastMessage: id };
    listener.onUsage?.(usageOf(transcript));
  }
  const isMainAgent = event.parent_tool_use_id === undefined;
  if (isMainAgent) transcript.error = event.error;
  for (const { type, id: callId, text = '', name = '', input = {} } of content) {
    reportActivity(listener, type === 'tool_use' ? describeCall(name, input, listener.cwd) : text);
    if (type === 'tool_use' && callId) transcript.calls.set(callId, { name, command: input.command });
    if (!isMainAgent) continue;
    if (name === answerTool) transcript.attempt = input;
    if (type !== 'text') continue;
    transcript.said = tailOfText(`${transcript.said}\n\n${text}`);
    transcript.attempt = lastJsonObject(text) ?? transcript.attempt;
  }
}
