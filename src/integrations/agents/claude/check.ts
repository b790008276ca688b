// Checks that Claude Code is installed, recent enough and logged in, and says what account it bills.
import * as z from 'zod';
import { failed, failure, type Result } from '../../../model/failure.ts';
import { oneLine } from '../../../support/text.ts';
import { text } from '../event-fields.ts';
import { crashFailure, profileOf } from '../failures.ts';
import { lastJsonObject } from '../last-json.ts';
import { askProgram, type Program } from '../program.ts';

export const claudeProfile = profileOf('claude');

/** Older versions do not support the prompt's `client_composed` flag, and would attach any file that a ticket names. */
const oldestVersion = '2.1.248';

const loginStatus = z.object({
  loggedIn: z.boolean(),
  authMethod: text,
  apiProvider: text,
  apiKeySource: text,
  subscriptionType: text,
});

export async function checkClaude(
  program: Program,
  place: Parameters<typeof askProgram>[3],
  settingsFile?: string,
): Promise<Result<{ summary: string }>> {
  const settings = settingsFile === undefined ? [] : ['--settings', settingsFile];
  const [statusOutput, versionOutput] = await Promise.all([
    askProgram(program, claudeProfile, [...settings, 'auth', 'status', '--json'], place),
    askProgram(program, claudeProfile, ['--version']),
  ]);
  if (failed(statusOutput)) return statusOutput;
  const version = failed(versionOutput)
    ? undefined
    : /^\d+\.\d+\.\d+(?=.*Claude Code)/.exec(versionOutput.stdout)?.[0];
  if (version !== undefined && version.localeCompare(oldestVersion, 'en', { numeric: true }) < 0) {
    const cause = `Claude Code is ${version}, and tflo needs ${oldestVersion} or later.`;
    return failure('settings', cause, 'Run `claude update`.');
  }
  const { file, ended, exitCode, stdout, output } = statusOutput;
  const status = loginStatus.safeParse(lastJsonObject(stdout)).data;
  if (status?.loggedIn)
    return { summary: `Claude Code (${file}) is logged in, and ${describeBilling(status)}.` };
  if (status) return failure('login', 'Claude Code is not logged in.', claudeProfile.loginFix);
  const fix =
    'Run `claude auth status` to see what is wrong. `claude update` fixes a version that is too old.';
  if (ended === 'exited') return crashFailure(claudeProfile, exitCode, output, fix);
  return failure('crashed', 'Claude Code did not say within a minute whether it is logged in.', fix);
}

function describeBilling(status: z.infer<typeof loginStatus>): string {
  const { authMethod, apiProvider, apiKeySource, subscriptionType } = status;
  if (apiProvider && apiProvider !== 'firstParty') return `bills your ${oneLine(apiProvider)} account`;
  // In non-interactive mode, an API key takes precedence over a subscription.
  if (apiKeySource) return `bills an API key (${oneLine(apiKeySource)})`;
  if (authMethod?.startsWith('api_key')) return 'bills an API key';
  if (subscriptionType) return `bills a subscription (${oneLine(subscriptionType)})`;
  if (authMethod === 'claude.ai') return 'bills a subscription';
  if (authMethod !== 'oauth_token') return 'does not say what it bills';
  return 'bills the owner of its token: a subscription, if that came from `claude setup-token`';
}
