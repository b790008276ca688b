// Schemas for reading agents' JSON events. They are lenient and cover only what tflo uses, because the formats
// change with every release.
import * as z from 'zod';
import { parseJson } from '../../support/json.ts';

export const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
export const text = maybe(z.string());
export const count = z.number().nonnegative().catch(0);

/** Returns undefined for a line that is not JSON, or that does not match the schema. */
export function parseEventLine<T>(line: string, event: z.ZodType<T>): T | undefined {
  return line.startsWith('{') ? parseJson(line, event) : undefined;
}
