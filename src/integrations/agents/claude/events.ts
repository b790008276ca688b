// Schemas for the events that Claude Code prints with `--output-format stream-json`.
import * as z from 'zod';
import { count, maybe, parseEventLine, text } from '../event-fields.ts';

const tokens = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
  })
  .transform((usage) => sum(Object.values(usage)));

const tokensByModel = z
  .record(
    z.string(),
    z.object({
      inputTokens: count,
      outputTokens: count,
      cacheCreationInputTokens: count,
      cacheReadInputTokens: count,
    }),
  )
  .transform((models) => sum(Object.values(models).flatMap((usage) => Object.values(usage))));

const jsonObject = z.record(z.string(), z.unknown());
const contentBlock = z.object({ type: z.string(), id: text, text, name: text, input: maybe(jsonObject) });

const assistant = z.object({
  type: z.literal('assistant'),
  message: z.object({ id: text, content: z.array(contentBlock), usage: maybe(tokens) }),
  /** This is set for a subagent's message. */
  parent_tool_use_id: text,
  /** This is set when the message is Claude Code's own error report, and not from the model. */
  error: text,
});

const toolOutput = z.union([
  z.string(),
  z.array(z.object({ text })).transform((blocks) => blocks.map((each) => each.text ?? '').join('\n')),
]);

/** With `--replay-user-messages`, Claude Code repeats a message once it has put it into the conversation. */
const replay = z
  .object({ type: z.literal('user'), isReplay: z.literal(true), uuid: z.string() })
  .transform(({ uuid }) => ({ type: 'replay', uuid }) as const);

const start = z.object({ type: z.literal('system'), subtype: z.literal('init'), session_id: text });

const toolResults = z.object({
  type: z.literal('user'),
  message: z.object({
    content: z.array(
      z.object({ tool_use_id: text, is_error: maybe(z.boolean()), content: maybe(toolOutput) }),
    ),
  }),
  /** This has a task id if the command is still running in the background. */
  tool_use_result: maybe(z.object({ backgroundTaskId: text })),
});

const retry = z.object({
  type: z.literal('system'),
  subtype: z.literal('api_retry'),
  attempt: count,
  retry_delay_ms: count,
  error_status: maybe(z.number()),
});

const backgroundTasks = z.object({
  type: z.literal('system'),
  subtype: z.literal('background_tasks_changed'),
  tasks: z.array(z.unknown()),
});

const controlRequest = z.object({
  type: z.literal('control_request'),
  request_id: z.string(),
  request: maybe(
    z.object({
      subtype: text,
      tool_name: text,
      input: maybe(jsonObject),
      decision_reason_type: text,
      /** This is false when Claude Code wants a person to decide, as for removing the working folder. */
      classifier_approvable: maybe(z.boolean()),
    }),
  ),
});

const limit = z.object({
  type: z.literal('rate_limit_event'),
  rate_limit_info: z.object({ status: z.string(), resetsAt: maybe(z.number()) }),
});

const result = z.object({
  type: z.literal('result'),
  subtype: text,
  is_error: maybe(z.boolean()),
  result: text,
  errors: maybe(z.array(z.string())),
  api_error_status: maybe(z.number()),
  structured_output: maybe(jsonObject),
  total_cost_usd: maybe(z.number().nonnegative()),
  usage: maybe(tokens),
  modelUsage: maybe(tokensByModel),
});

const system = z.discriminatedUnion('subtype', [start, retry, backgroundTasks]);
const event = z.union([
  replay,
  z.discriminatedUnion('type', [assistant, toolResults, system, controlRequest, limit, result]),
]);

type ClaudeEvent = z.infer<typeof event>;
export type ControlRequest = z.infer<typeof controlRequest>;
export type AssistantEvent = z.infer<typeof assistant>;
export type ToolResultsEvent = z.infer<typeof toolResults>;
export type RetryEvent = z.infer<typeof retry>;
export type ResultEvent = z.infer<typeof result>;

/** Returns undefined for a line that tflo does not use. */
export function parseEvent(line: string): ClaudeEvent | undefined {
  return parseEventLine(line, event) ?? parseTruncatedEvent(line);
}

/** Claude Code waits for input after these two events, so they are recognised even when cut at the size limit. */
function parseTruncatedEvent(line: string): ClaudeEvent | undefined {
  const id = /^\{"type":"control_request","request_id":"([^"]+)"/.exec(line)?.[1];
  if (id !== undefined) return { type: 'control_request', request_id: id };
  if (!/^\{[^{]*"(type":"result"|total_cost_usd":)/.test(line)) return undefined;
  return { type: 'result', is_error: true, result: 'Its result was too large for tflo to read.' };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
