// Parses JSON that may be missing or malformed. Each function then returns undefined, and never throws.
import type * as z from 'zod';

export function tryParseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text?.replace(/^\uFEFF/, '') ?? '');
  } catch {
    return undefined;
  }
}

export function parseJson<T>(text: string | undefined, schema: z.ZodType<T>): T | undefined {
  return schema.safeParse(tryParseJson(text)).data;
}

/** Parses an object whose fields the caller checks itself. */
export function parseJsonObject(text: string | undefined): Record<string, unknown> | undefined {
  const value = tryParseJson(text);
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : undefined;
}
