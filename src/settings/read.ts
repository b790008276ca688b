import { failed, type Result } from '../model/failure.ts';
import type { Host } from '../model/host.ts';
import type { Settings } from '../model/settings.ts';
import { jsonIn } from '../support/json.ts';

/** Building the schema and checking the text is a quarter of a short command, so the memo keeps the last result. */
export async function readSettings(text: string, file: string, { memo }: Host): Promise<Result<Settings>> {
  const last = jsonIn(memo?.text) as { text: string; settings: Settings } | undefined;
  if (last?.text === text) return last.settings;
  const settings = (await import('./parse.ts')).parseSettings(text, file);
  if (memo && !failed(settings)) memo.text = JSON.stringify({ text, settings });
  return settings;
}
