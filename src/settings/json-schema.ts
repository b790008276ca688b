import * as z from 'zod';
import { fullSettingsSchema } from './schema.ts';

/** The JSON Schema that gives completion in tflo.json. The build writes it to dist/tflo.schema.json. */
export function settingsJsonSchema(): Record<string, unknown> {
  const schema = z.toJSONSchema(fullSettingsSchema(), { io: 'input', target: 'draft-7' });
  return { ...schema, title: 'tflo settings', allowComments: true, allowTrailingCommas: true };
}
