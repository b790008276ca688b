// Reads the report that RSpec's own JSON formatter writes. A JUnit report would need a gem that the project may lack.
import * as z from 'zod';
import { parseJson } from '../../support/json.ts';
import { cleanText, loadFailure, maxMessageLength, type TestCase } from './cases.ts';
import type { Paths } from './paths.ts';

const reportSchema = z.object({
  examples: z.array(
    z.object({
      id: z.string().optional(),
      full_description: z.string(),
      status: z.enum(['passed', 'failed', 'pending']),
      file_path: z.string(),
      line_number: z.number().nullish(),
      exception: z.object({ class: z.string(), message: z.string() }).optional(),
    }),
  ),
  messages: z.array(z.string()).default([]),
});

/** Returns undefined if the text is no such report. */
export function readRSpecReport(text: string, paths: Paths): TestCase[] | undefined {
  const report = parseJson(text, reportSchema);
  const tests = report?.examples.map(
    ({ id, full_description, status, file_path, line_number, exception }): TestCase => {
      // A shared example's `file_path` is the file that defines it, and its id names the one that runs it.
      const file = paths.resolve(id?.replace(/\[[\d:]+\]$/, '') ?? file_path);
      return {
        name: cleanText(paths, full_description),
        group: file ?? '',
        file,
        line: (id?.startsWith(file_path) && line_number) || undefined,
        status: status === 'pending' ? 'skipped' : status,
        message: exception && cleanText(paths, `${exception.class}: ${exception.message}`, maxMessageLength),
      };
    },
  );
  const unloaded = (report?.messages ?? []).flatMap((message) => {
    const name = /An error occurred while loading (\S+)\.$/m.exec(message)?.[1];
    return name
      ? { ...loadFailure(name, paths.resolve(name)), message: cleanText(paths, message, maxMessageLength) }
      : [];
  });
  return tests && [...tests, ...unloaded];
}
