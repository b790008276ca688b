import * as z from 'zod';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Processes } from '../../../model/ports/processes.ts';
import { oneLine } from '../../../support/text.ts';
import { askProgram } from '../ask-program.ts';
import { text } from '../event-fields.ts';
import { crash } from '../failures.ts';
import { lastJsonObject } from '../last-json.ts';
import { codexProfile, doctorFix } from './profile.ts';
import { sandboxProblem } from './sandbox.ts';

const credentials = z.object({
  status: z.string(),
  details: z.record(z.string(), text).catch({}),
});
const report = z.object({ checks: z.object({ 'auth.credentials': credentials }) });

/** `codex login status` will not do: it knows of neither CODEX_API_KEY nor another provider's key. */
export async function checkCodex(
  processes: Processes,
  command: readonly string[],
): Promise<Result<{ summary: string }>> {
  const problem = await sandboxProblem(processes, command);
  if (problem) return problem.failure;
  const asked = await askProgram(processes, codexProfile, [...command, 'doctor', '--json']);
  if (failed(asked)) return asked;
  const login = report.safeParse(lastJsonObject(asked.stdout)).data?.checks['auth.credentials'];
  if (!login) {
    if (asked.ended !== 'exited') {
      return failure('crashed', 'Codex did not say within a minute whether it is logged in.', doctorFix);
    }
    return crash(codexProfile, asked.exitCode, asked.output, doctorFix);
  }
  const bills = login.status === 'fail' ? undefined : billing(login.details);
  if (bills) return { summary: `Codex (${asked.file}) is logged in, and ${bills}.` };
  const key = /^\w+(?= \(missing\))/.exec(login.details['provider auth env var'] ?? '')?.[0];
  const fix = key ? `Set ${key}, which its model provider logs in with.` : codexProfile.loginFix;
  return failure('login', 'Codex is not logged in.', fix);
}

/** Undefined when it has nothing that a run would log in with. */
function billing(details: Record<string, string | undefined>): string | undefined {
  if (details['model provider requires OpenAI auth'] === 'false') {
    const key = details['provider auth env var']?.split(' ')[0];
    return key ? `bills an API key (${oneLine(key)})` : 'bills the model provider in its settings';
  }
  const variables = details['auth env vars present'];
  const mode = details['stored auth mode'];
  // Without a terminal, this key wins over a subscription that is logged in as well.
  if (variables?.includes('CODEX_API_KEY')) return 'bills an API key (CODEX_API_KEY)';
  if (mode === 'api_key') return 'bills an API key';
  if (mode?.startsWith('chatgpt')) return 'bills a subscription (ChatGPT)';
  // The doctor takes this key for a login, but a run never sends it.
  return mode === undefined && variables === 'OPENAI_API_KEY' ? undefined : 'does not say what it bills';
}
