// Schemas for the strings in tflo.json.
import * as z from 'zod';

/** A string that is kept as written. Commands and paths cannot contain a zero byte. */
export const verbatim = z.string().refine((value) => !value.includes('\0'), 'cannot hold a zero byte');
export const text = verbatim.trim().min(1);
