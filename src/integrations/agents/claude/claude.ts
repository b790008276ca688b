// Runs a step with Claude Code, through its streaming JSON interface.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { knownAgents } from '../../../model/agents.ts';
import type { Agent, AgentRun, AgentTask } from '../../../model/ports/agent.ts';
import { isConversationLost, terminalLaunch } from '../continuing.ts';
import { failedCommand, runFailure } from '../failures.ts';
import { findObstacle, kindOfHttpStatus, maxRetryDelayMs, type Obstacle } from '../obstacles.ts';
import {
  exitGraceMs,
  inRunFolder,
  runAgentProgram,
  runWithFolder,
  type AgentOptions,
  type Program,
  type RunFolder,
} from '../program.ts';
import { toRetryTime, resetTime } from '../reset-time.ts';
import { inSandbox } from '../sandbox/sandboxed.ts';
import { controlResponse } from './approvals.ts';
import { checkClaude, claudeProfile } from './check.ts';
import type { RetryEvent } from './events.ts';
import {
  claudeArguments,
  claudeInput,
  readOnlyAskRules,
  readOnlyHookRequest,
  shortPromptEnvironment,
  type Launch,
  type SettingsFile,
} from './launch.ts';
import { claudeNeeds } from './needs.ts';
import { readUserSettings, sandboxSettings, withAskRules } from './settings.ts';
import { isRunningCommand, readLine, usageOf, type Transcript } from './transcript.ts';

export const createClaudeAgent = (options: AgentOptions) =>
  inSandbox({ ...options, kind: 'claude' }, claudeAgent, claudeNeeds);

function claudeAgent(options: AgentOptions): Agent {
  const { processes, command = ['claude'], models = {}, user, checkFolder } = options;
  const { isSandboxed } = processes;
  const program = { processes, command };

  async function launch(task: AgentTask, model: string, settings?: SettingsFile): Promise<AgentRun> {
    // A second start must also have the messages that the first one took.
    const texts = [task.prompt];
    const onListening: AgentTask['onListening'] = (send) =>
      task.onListening?.((text) => send(text) && texts.push(text) > 0);
    const runOnce = (hasManagedMcp: boolean) =>
      runClaude(
        program,
        { model, settings, hasManagedMcp, isSandboxed },
        { ...task, prompt: texts.join('\n\n'), onListening },
      );
    const run = await runOnce(false);
    // With centrally managed MCP, Claude Code rejects this option before it calls the model, so a retry is free.
    return 'failure' in run && run.failure.cause.includes('--strict-mcp-config') ? runOnce(true) : run;
  }

  /** The settings may hold a key, which other users could read on a command line. */
  async function writeSettings(
    folder: RunFolder,
    uncommitted?: object,
    ask: string[] = [],
  ): Promise<SettingsFile> {
    const settings = user && isSandboxed ? await sandboxSettings(user, uncommitted) : uncommitted;
    const file = path.join(folder.path, 'settings.json');
    return {
      file,
      access: await folder.write({ [file]: JSON.stringify(withAskRules(settings ?? {}, ask)) }),
    };
  }

  return {
    canBrowse: true,
    async check() {
      // The project's settings may hold the login, as an `apiKeyHelper` or in `env`.
      if (!user || checkFolder === undefined) return checkClaude(program, { cwd: user?.checkout });
      const { uncommitted } = await readUserSettings(user, checkFolder);
      return inRunFolder(processes, async (folder) => {
        const { file, access } = await writeSettings(folder, uncommitted);
        return checkClaude(program, { worktree: checkFolder, access }, file);
      });
    },
    openInTerminal: ({ id }) => terminalLaunch(program, claudeProfile, ['--resume', id]),
    async run(task) {
      const userSettings = user && (await readUserSettings(user, task.cwd));
      const model = models[task.tier] ?? userSettings?.model ?? knownAgents.claude.usualModels[task.tier];
      const ask = readOnlyAskRules({ ...task, isSandboxed });
      if (!userSettings?.uncommitted && !isSandboxed && ask.length === 0) return launch(task, model);
      return runWithFolder(processes, async (folder) =>
        launch(task, model, await writeSettings(folder, userSettings?.uncommitted, ask)),
      );
    },
  };
}

async function runClaude(
  { processes, command }: Program,
  launch: Launch,
  task: AgentTask,
): Promise<AgentRun> {
  const transcript: Transcript = {
    recentText: '',
    calls: new Map(),
    unread: new Set(),
    earlierUsage: task.conversation?.usage,
  };
  let input: { send(text: string): void; close(): void } | undefined;
  let isListening = true;
  let hasModelReplied = false as boolean;
  const spec = {
    command: [...command, ...claudeArguments(task, launch)],
    env: { ...retryEnvironment, ...shortPromptEnvironment, ...task.env },
    access: launch.settings?.access,
    isBusy: () => isRunningCommand(transcript),
    onStart(send: (text: string) => void, close: () => void) {
      input = { send, close };
      send(readOnlyHookRequest({ ...task, isSandboxed: launch.isSandboxed }) + claudeInput(task.prompt));
      task.onListening?.((text) => {
        if (!isListening) return false;
        const id = randomUUID();
        transcript.unread.add(id);
        send(claudeInput(text, id));
        return true;
      });
    },
  };
  let isAwaitingTurn = false;
  const { exit, fatalObstacle } = await runAgentProgram(processes, task, spec, (line, control) => {
    const event = readLine(transcript, line, task);
    hasModelReplied ||= event?.type === 'assistant' && event.error === undefined;
    if (event?.type === 'control_request') input?.send(controlResponse(event, task));
    else if (event?.type === 'system' && event.subtype === 'init') {
      if (task.conversation && event.session_id) task.onConversation?.(event.session_id);
    } else if (event?.type === 'system' && event.subtype === 'api_retry') {
      const obstacle = reasonToGiveUp(event);
      if (obstacle) control.giveUp(obstacle);
      else task.onActivity(`${describeRetry(event)}; trying again`);
    } else if (event?.type === 'assistant' && isAwaitingTurn) control.stopAfter(undefined);
    else if (event?.type === 'result') {
      // A message that came as the turn ended gets a turn of its own.
      if (transcript.unread.size > 0 && !event.is_error) return;
      const { answer, draftAnswer, hasBackgroundTasks = false } = transcript;
      // Claude Code keeps running while a background command does, and a server never ends. So tflo waits only if
      // the model has not answered yet: it then gets another turn when the command ends.
      isAwaitingTurn = hasBackgroundTasks && !event.is_error && (answer ?? draftAnswer) === undefined;
      if (isAwaitingTurn) return control.stopAfter(Math.min(task.silenceMs, task.timeoutMs));
      isListening = false;
      input?.close();
      control.stopAfter(hasBackgroundTasks ? 0 : exitGraceMs);
    }
  });
  isListening = false;
  const { result, answer, draftAnswer, recentText, unread } = transcript;
  const usage = usageOf(transcript);
  // The exit code is unreliable, and an error also has the subtype `success`. An answer that never matched the
  // schema is returned, so that the caller can ask for a correction.
  const hasFinished =
    result?.subtype === 'error_max_structured_output_retries' ||
    (result?.subtype === 'success' && result.is_error !== true);
  // A finished answer counts even if the program then hung until a time limit.
  if (hasFinished && unread.size === 0 && !fatalObstacle && exit.ended !== 'cancelled')
    return { usage, answer: answer ?? draftAnswer, text: recentText };
  const message =
    fatalObstacle?.message ?? result?.result ?? result?.errors?.join('\n') ?? withoutEvents(exit.output);
  const obstacle =
    fatalObstacle ?? (exit.ended === 'exited' ? classifyFailure(transcript, message) : undefined);
  const shownCommand = [...command, '-p', '--model', launch.model];
  const ran = failedCommand(shownCommand, exit.exitCode, message.trim() || recentText);
  const failure = runFailure(claudeProfile, task, { exit, obstacle, message });
  const wasStopped = exit.ended !== 'exited';
  return {
    usage,
    ran,
    failure,
    isConversationLost: isConversationLost(task, failure, { hasModelReplied, wasStopped }),
  };
}

/** Removes the JSON events from the output. The first may be cut off, so an event is recognised by its end. */
function withoutEvents(output: string): string {
  return output
    .split('\n')
    .filter((line) => !line.endsWith('}') || !/^\{|"session_id":/.test(line))
    .join('\n');
}

/**
 * By default Claude Code retries for minutes. A few retries survive a short outage without losing the step's
 * work. tflo handles longer waits, which it shows to the user and does not count toward a time limit.
 */
const retryEnvironment = { CLAUDE_CODE_MAX_RETRIES: '3' };

const kindsByError: Record<string, Obstacle['kind']> = {
  authentication_failed: 'login',
  oauth_org_not_allowed: 'login',
  account_on_hold: 'login',
  cloud_credential_error: 'login',
  billing_error: 'billing',
  rate_limit: 'rate-limit',
  overloaded: 'network',
  server_error: 'network',
};

function describeRetry({ error_status: status }: RetryEvent): string {
  return status === undefined ? 'No reply from the model' : `API error ${status}`;
}

/** Returns the obstacle, such as a rate limit, if this retry is not worth waiting for. */
function reasonToGiveUp(retry: RetryEvent, nowMs = Date.now()): Obstacle | undefined {
  const kind = kindOfHttpStatus(retry.error_status ?? 500) ?? 'network';
  const message = describeRetry(retry);
  // The first retry may succeed with a refreshed login, but later ones will not.
  if (kind === 'login' && retry.attempt > 1) return { kind, message };
  if (retry.retry_delay_ms <= maxRetryDelayMs) return undefined;
  return { kind, message, retryAt: toRetryTime(nowMs + retry.retry_delay_ms, nowMs) };
}

/** Classifies a failed run by Claude Code's error fields, or by its message if those are missing. */
function classifyFailure(transcript: Transcript, message: string): Obstacle | undefined {
  const nowMs = Date.now();
  const { error, result, resetsAtMs } = transcript;
  const fromMessage = findObstacle(message, nowMs);
  const kind = kindsByError[error ?? ''] ?? kindOfHttpStatus(result?.api_error_status ?? 0);
  if (kind === undefined) return fromMessage;
  if (kind !== 'rate-limit') return { kind, message };
  if (resetsAtMs !== undefined)
    return { kind: 'usage-limit', message, retryAt: toRetryTime(resetsAtMs, nowMs) };
  const isUsageLimit = fromMessage?.kind === 'usage-limit';
  return { kind: isUsageLimit ? 'usage-limit' : kind, message, retryAt: resetTime(message, nowMs) };
}
