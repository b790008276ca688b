import * as z from 'zod';
import { settingsSchema } from '../model/settings.ts';

/** Gives completion in tflo.json. The build writes it to dist/tflo.schema.json. */
export function settingsJsonSchema(): Record<string, unknown> {
  const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
  return { ...schema, title: 'tflo settings', allowComments: true, allowTrailingCommas: true };
}
