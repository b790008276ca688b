import * as z from 'zod';
import { count, eventIn, maybe, text } from '../event-fields.ts';

const item = z.object({
  id: text,
  type: z.string(),
  status: text,
  text,
  message: text,
  command: text,
  aggregated_output: text,
  changes: maybe(z.array(z.object({ path: z.string(), kind: text }))),
  query: text,
  server: text,
  tool: text,
});

/** Cached tokens are part of the input, and reasoning is part of the output. */
const tokens = z
  .object({ input_tokens: count, output_tokens: count })
  .transform((usage) => usage.input_tokens + usage.output_tokens);

const event = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['item.started', 'item.completed']), item }),
  z.object({ type: z.literal('turn.completed'), usage: maybe(tokens) }),
  z.object({ type: z.literal('turn.failed'), error: maybe(z.object({ message: text })) }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

export type Item = z.infer<typeof item>;

/** One line of `codex exec --json`. Undefined for any that tflo has no use for. */
export function parseEvent(line: string): z.infer<typeof event> | undefined {
  return eventIn(line, event);
}
