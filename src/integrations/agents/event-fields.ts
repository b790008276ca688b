// Agents' events are read leniently, and only for what tflo uses: the formats gain fields with every release.
import * as z from 'zod';
import { parseJson } from '../../support/json.ts';

export const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
export const text = maybe(z.string());
export const count = z.number().nonnegative().catch(0);

/** Undefined for a line that is not JSON, or not such an event. */
export function eventIn<T>(line: string, event: z.ZodType<T>): T | undefined {
  return line.startsWith('{') ? parseJson(line, event) : undefined;
}
