// Saves and searches lessons from earlier tickets with the CLI of Hindsight, an optional memory service for
// agents. A bank is Hindsight's name for one collection of memories.
import * as z from 'zod';
import { cancelled, failed, failure, type Result } from '../model/failure.ts';
import type { MemoryBank } from '../model/ports/memory-bank.ts';
import type { Processes, Scope } from '../model/ports/processes.ts';
import { parseJson } from '../support/json.ts';
import { clip, oneLine, plain } from '../support/text.ts';

const recallShape = z.object({ results: z.array(z.object({ text: z.string() })) });

/** The text becomes one argument, which must fit Windows' command line and must not look like a flag. */
const asArgument = (text: string, maxLength: number) =>
  clip(plain(text).replace(/^[\s-]+/, ''), maxLength) || 'nothing';

/** Hindsight refuses a query of more than 500 tokens, and a token can be as short as a byte. */
const maxQueryBytes = 500;

function asQuery(text: string): string {
  const query = asArgument(text, maxQueryBytes);
  return query.slice(0, new TextEncoder().encodeInto(query, new Uint8Array(maxQueryBytes)).read);
}

export function createHindsight(options: {
  processes: Processes;
  bank: string;
  cwd: string;
  timeoutMs?: number;
}): MemoryBank {
  const { processes, bank, cwd, timeoutMs = 15_000 } = options;
  const warning = (what: string) => failure('refused', `Hindsight ${what}`, 'tflo goes on without it.');

  async function runHindsight(args: string[], scope: Scope): Promise<Result<string>> {
    const { ended, exitCode, stdout, output } = await processes.runTrusted({
      command: ['hindsight', 'memory', ...args],
      cwd,
      scope,
      timeoutMs,
    });
    if (ended === 'not-started') return warning('is set in tflo.json, but `hindsight` was not found.');
    if (ended === 'cancelled') return cancelled();
    if (ended !== 'exited') return warning(`gave no answer within ${timeoutMs / 1000} seconds.`);
    return exitCode === 0 ? stdout : warning(`failed: ${oneLine(output, 300)}`);
  }

  return {
    async recall(query, scope) {
      const printed = await runHindsight(
        ['recall', bank, asQuery(query), '--budget', 'mid', '-o', 'json'],
        scope,
      );
      if (failed(printed)) return printed;
      const results = parseJson(printed, recallShape)?.results;
      return results?.map(({ text }) => text) ?? warning('answered with something other than its JSON.');
    },
    async retain({ id, text, context }, scope) {
      // The default id is the time in seconds, so two tickets could overwrite each other's memory.
      const options = ['--context', context, '--doc-id', id];
      const printed = await runHindsight(['retain', bank, asArgument(text, 6000), ...options], scope);
      return failed(printed) ? printed : undefined;
    },
  };
}
