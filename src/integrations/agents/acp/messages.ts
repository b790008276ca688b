// Schemas for Agent Client Protocol messages. They are lenient and cover only what tflo uses, because agents differ
// from the specification.
import * as z from 'zod';
import { maybe, text } from '../event-fields.ts';

const count = maybe(z.number().nonnegative());
const listOf = <T extends z.ZodType>(schema: T) => maybe(z.array(schema));

/** Each message about a call has only the fields that have changed. */
const toolCall = z.object({
  toolCallId: z.string(),
  title: text,
  kind: text,
  status: text,
  locations: listOf(z.object({ path: z.string() })),
  content: listOf(z.object({ path: text, content: maybe(z.object({ text })) })),
  rawInput: maybe(
    z.object({
      command: maybe(z.union([z.string(), z.array(z.string())])),
      url: text,
      path: text,
      file_path: text,
      filePath: text,
    }),
  ),
  // The protocol has no place for a command's exit code. These are OpenCode's and Copilot's.
  rawOutput: maybe(
    z.object({
      metadata: maybe(z.object({ exit: maybe(z.number()) })),
      contents: listOf(z.object({ exitCode: maybe(z.number()) })),
    }),
  ),
});

const update = z.discriminatedUnion('sessionUpdate', [
  z.object({
    sessionUpdate: z.enum(['agent_message_chunk', 'agent_thought_chunk']),
    content: z.object({ text: z.string() }),
  }),
  toolCall.extend({ sessionUpdate: z.enum(['tool_call', 'tool_call_update']) }),
  z.object({
    sessionUpdate: z.literal('usage_update'),
    used: count,
    cost: maybe(z.object({ amount: count, currency: text })),
  }),
]);

export const notification = z.object({ update });

export const permissionRequest = z.object({
  toolCall,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

export const initializeResult = z
  .object({
    protocolVersion: count,
    agentInfo: maybe(z.object({ version: text })),
    agentCapabilities: maybe(z.object({ loadSession: maybe(z.boolean()) })),
  })
  .catch({});

const choice = z.object({ value: text });

export const newSession = z.object({
  sessionId: z.string(),
  configOptions: listOf(
    z.object({
      id: z.string(),
      category: text,
      currentValue: text,
      options: listOf(choice.extend({ options: listOf(choice) })),
    }),
  ),
  modes: maybe(z.object({ currentModeId: text, availableModes: z.array(z.object({ id: z.string() })) })),
});

export const turnEnd = z
  .object({ stopReason: text, usage: maybe(z.object({ totalTokens: count })) })
  .catch({});

export type ToolCall = z.infer<typeof toolCall>;
export type Update = z.infer<typeof update>;
export type PermissionRequest = z.infer<typeof permissionRequest>;
export type Session = z.infer<typeof newSession>;
export type TurnEnd = z.infer<typeof turnEnd>;
