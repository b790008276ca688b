// Short Codex commands that report its login, whether its sandbox works, and its MCP servers.
import path from 'node:path';
import * as z from 'zod';
import type { FailedCommand } from '../../../model/escalation.ts';
import { cancelled, failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import { exists } from '../../../support/files.ts';
import { parseJson } from '../../../support/json.ts';
import { oneLine } from '../../../support/text.ts';
import { text } from '../event-fields.ts';
import { crashFailure, failedCommand, profileOf } from '../failures.ts';
import { lastJsonObject } from '../last-json.ts';
import { askProgram, inTemporaryFolder, type Program } from '../program.ts';
import { settingArguments } from './launch.ts';

const credentials = z.object({ status: z.string(), details: z.record(z.string(), text).catch({}) });
const doctorReport = z.object({ checks: z.object({ 'auth.credentials': credentials }) });

/** This uses `codex doctor`, because `codex login status` ignores CODEX_API_KEY and other providers' keys. */
export async function checkCodex(program: Program): Promise<Result<{ summary: string }>> {
  const problem = program.processes.isSandboxed
    ? await checkSettings(program)
    : (await checkSandbox(program))?.failure;
  if (problem) return problem;
  const reply = await askProgram(program, codexProfile, ['doctor', '--json']);
  if (failed(reply)) return reply;
  const login = doctorReport.safeParse(lastJsonObject(reply.stdout)).data?.checks['auth.credentials'];
  if (!login && reply.ended === 'exited')
    return crashFailure(codexProfile, reply.exitCode, reply.output, doctorFix);
  if (!login)
    return failure('crashed', 'Codex did not say within a minute whether it is logged in.', doctorFix);
  const billing = login.status === 'fail' ? undefined : describeBilling(login.details);
  if (billing) return { summary: `Codex (${reply.file}) is logged in, and ${billing}.` };
  const key = /^\w+(?= \(missing\))/.exec(login.details['provider auth env var'] ?? '')?.[0];
  const fix = key ? `Set ${key}, which its model provider logs in with.` : codexProfile.loginFix;
  return failure('login', 'Codex is not logged in.', fix);
}

/** `codex doctor` buries a mistake in the settings in a long report. */
async function checkSettings(program: Program): Promise<Result> {
  const reply = await askProgram(program, codexProfile, ['features', 'list']);
  if (failed(reply)) return reply;
  return reply.exitCode === 0
    ? undefined
    : crashFailure(codexProfile, reply.exitCode, reply.output, doctorFix);
}

/** Says what account a run would bill. Returns undefined if a run could not log in. */
function describeBilling(details: Record<string, string | undefined>): string | undefined {
  if (details['model provider requires OpenAI auth'] === 'false') {
    const key = details['provider auth env var']?.split(' ')[0];
    return key ? `bills an API key (${oneLine(key)})` : 'bills the model provider in its settings';
  }
  const variables = details['auth env vars present'];
  const mode = details['stored auth mode'];
  // In non-interactive mode, this key takes precedence over a subscription.
  if (variables?.includes('CODEX_API_KEY')) return 'bills an API key (CODEX_API_KEY)';
  if (mode === 'api_key') return 'bills an API key';
  if (mode?.startsWith('chatgpt')) return 'bills a subscription (ChatGPT)';
  // `codex doctor` counts OPENAI_API_KEY as a login, but a run never sends it.
  return mode === undefined && variables === 'OPENAI_API_KEY' ? undefined : 'does not say what it bills';
}

export const codexProfile = profileOf('codex');

const doctorFix = 'Run `codex doctor` to see what is wrong. `codex update` fixes a version that is too old.';

/** Git is the one program that is sure to be there, on every platform. */
const writeProbe = ['git', 'config', '--file', 'probe', 'sandbox.works', 'true'];

const sandboxFixes: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'Install bubblewrap, and allow user namespaces, which containers and AppArmor often forbid.',
  win32: 'Start `codex` once to set its sandbox up, or work in WSL 2.',
};

/**
 * If its sandbox cannot start, Codex fails every edit and command, but still answers and exits with 0. That would
 * look like a step with nothing to change, so tflo tests the sandbox before it calls the model.
 */
export async function checkSandbox(
  program: Program,
  scope?: Scope,
): Promise<{ failure: Failure; ran?: FailedCommand } | undefined> {
  const mode = settingArguments({ sandbox_mode: 'workspace-write' });
  const args = ['sandbox', ...mode, '--', ...writeProbe];
  const failedProbe = await inTemporaryFolder(async (cwd) => {
    const reply = await askProgram(program, codexProfile, args, { cwd, scope });
    return (await exists(path.join(cwd, 'probe'))) ? undefined : reply;
  });
  if (failedProbe === undefined) return undefined;
  if (failed(failedProbe)) return { failure: failedProbe };
  const { ended, exitCode, output } = failedProbe;
  if (ended === 'cancelled') return { failure: cancelled() };
  const ran = failedCommand([...program.command, 'sandbox', '--', ...writeProbe], exitCode, output);
  if (ended !== 'exited' || /^error: unexpected argument|config\.toml/m.test(output)) {
    return { failure: crashFailure(codexProfile, exitCode, output, doctorFix), ran };
  }
  const cause = `Codex's sandbox does not work here, so Codex can neither read nor change the project. ${oneLine(output, 400)}`;
  const platformFix = sandboxFixes[process.platform] ?? 'Run tflo outside any other sandbox.';
  const fix = `${platformFix} Try it with \`codex sandbox -- git --version\`, or choose another agent in tflo.json.`;
  return { failure: failure('missing', cause.trim(), fix), ran };
}

const serverList = z.array(z.object({ name: z.string() }));

/** Plugins and apps bring servers of their own. */
const noExtensions = { 'features.plugins': false, 'features.apps': false };

/**
 * Returns settings that disable every MCP server, since those run outside Codex's sandbox and could write during
 * a read-only step. Codex has no single switch, so tflo asks it for the servers' names.
 */
export async function withoutMcpServers(
  program: Program,
  { worktree, cwd, scope }: AgentTask,
): Promise<Result<{ settings: Record<string, unknown> }>> {
  const args = ['mcp', 'list', '--json', ...settingArguments(noExtensions)];
  const reply = await askProgram(program, codexProfile, args, { worktree, cwd, scope });
  if (failed(reply)) return reply;
  if (reply.ended === 'cancelled') return cancelled();
  const listed = parseJson(reply.stdout, serverList);
  if (!listed) {
    // Standard output may hold the servers' variables, so only the rest is quoted.
    const stderr = reply.output.replace(reply.stdout, '');
    const fix = 'Run `codex mcp list` to see what is wrong. tflo needs that list to turn the servers off.';
    return crashFailure(codexProfile, reply.exitCode, stderr, fix);
  }
  const disabled = Object.fromEntries(listed.map(({ name }) => [name, { enabled: false }]));
  return { settings: { ...noExtensions, mcp_servers: disabled } };
}
