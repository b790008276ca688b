// Runs a step with Claude Code, through its streaming JSON interface.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { knownAgents } from '../../../model/agents.ts';
import { failed } from '../../../model/failure.ts';
import type { Agent, AgentRun, AgentTask, Tier } from '../../../model/ports/agent.ts';
import type { Processes, ProcessResult } from '../../../model/ports/processes.ts';
import { crashFailure, failedCommand, interruptionFailure, obstacleFailure, seeLog } from '../failures.ts';
import { exitGraceMs, inTemporaryFolder, runAgentProgram, type UserSetup } from '../program.ts';
import { controlResponse } from './approvals.ts';
import { checkClaude, claudeProfile } from './check.ts';
import { claudeArguments, claudeInput, type Launch } from './launch.ts';
import { classifyFailure, describeRetry, reasonToGiveUp, retryEnvironment } from './obstacles.ts';
import { readUserSettings } from './settings.ts';
import { isRunningCommand } from './tools.ts';
import { readLine, usageOf, type Transcript } from './transcript.ts';

export function createClaudeAgent(options: {
  processes: Processes;
  command?: readonly string[];
  models?: Partial<Record<Tier, string>>;
  user?: UserSetup;
}): Agent {
  const { processes, command = ['claude'], models = {}, user } = options;

  async function launch(task: AgentTask, model: string, settingsFile?: string): Promise<AgentRun> {
    const attempt = (hasManagedMcp: boolean) =>
      runClaude(processes, command, { model, settingsFile, hasManagedMcp }, task);
    const run = await attempt(false);
    // Claude Code rejects that option at start-up, before it calls the model, so the retry costs nothing.
    return 'failure' in run && run.failure.cause.includes('--strict-mcp-config') ? attempt(true) : run;
  }

  return {
    canBrowse: true,
    check: () => checkClaude(processes, command, user?.checkout),
    async run(task) {
      const userSettings = user ? await readUserSettings(user, task.cwd) : {};
      const model = models[task.tier] ?? userSettings.model ?? knownAgents.claude.usualModels[task.tier];
      if (!userSettings.uncommitted) return launch(task, model);
      // The settings may hold a key, which other users could read on a command line.
      const run = await inTemporaryFolder(async (folder) => {
        const settingsFile = path.join(folder, 'settings.json');
        await writeFile(settingsFile, JSON.stringify(userSettings.uncommitted));
        return launch(task, model, settingsFile);
      });
      return failed(run) ? { usage: {}, failure: run } : run;
    },
  };
}

async function runClaude(
  processes: Processes,
  program: readonly string[],
  launch: Launch,
  task: AgentTask,
): Promise<AgentRun> {
  const transcript: Transcript = { said: '', calls: new Map() };
  let input: { send(text: string): void; close(): void } | undefined;
  const spec = {
    command: [...program, ...claudeArguments(task, launch)],
    env: { ...retryEnvironment, ...task.env },
    isBusy: () => isRunningCommand(transcript.calls),
    onStart(send: (text: string) => void, close: () => void) {
      input = { send, close };
      send(claudeInput(task.prompt));
    },
  };
  let isAwaitingTurn = false;
  const { exit, gaveUpAt } = await runAgentProgram(processes, task, spec, (line, control) => {
    const event = readLine(transcript, line, task);
    if (event?.type === 'control_request') input?.send(controlResponse(event, task));
    else if (event?.type === 'system' && event.subtype === 'api_retry') {
      const obstacle = reasonToGiveUp(event, Date.now());
      if (obstacle) control.giveUp(obstacle);
      else task.onActivity(`${describeRetry(event)}; trying again`);
    } else if (event?.type === 'assistant' && isAwaitingTurn) control.stopAfter(undefined);
    else if (event?.type === 'result') {
      const { answer, attempt, hasBackgroundTasks = false } = transcript;
      // Claude Code keeps running while a background command does, and a server never ends. So tflo waits only if
      // the model has not answered yet: it then gets another turn when the command ends.
      isAwaitingTurn = hasBackgroundTasks && !event.is_error && (answer ?? attempt) === undefined;
      if (isAwaitingTurn) return control.stopAfter(Math.min(task.silenceMs, task.timeoutMs));
      input?.close();
      control.stopAfter(hasBackgroundTasks ? 0 : exitGraceMs);
    }
  });
  const shown = [...program, '-p', '--model', launch.model];
  const ran = (words: string) => failedCommand(shown, exit.exitCode, words);
  if (gaveUpAt) {
    const failure = obstacleFailure(claudeProfile, gaveUpAt);
    return { usage: usageOf(transcript), failure, ran: ran(gaveUpAt.message) };
  }
  const run = toAgentRun(transcript, exit, task);
  return 'failure' in run
    ? { ...run, ran: ran(errorMessage(transcript, exit).trim() || transcript.said) }
    : run;
}

function toAgentRun(transcript: Transcript, exit: ProcessResult, task: AgentTask): AgentRun {
  const { result, answer, attempt, said } = transcript;
  const usage = usageOf(transcript);
  // The exit code is unreliable, and an error also has the subtype `success`. An answer that never matched the
  // schema is returned, so that the caller can ask for a correction.
  const hasFinished =
    result?.subtype === 'error_max_structured_output_retries' ||
    (result?.subtype === 'success' && result.is_error !== true);
  // A finished answer counts even if the program then hung until a time limit.
  if (hasFinished && exit.ended !== 'cancelled') return { usage, answer: answer ?? attempt, text: said };
  const stopped = interruptionFailure(claudeProfile, exit, task);
  if (stopped) return { usage, failure: stopped };
  const message = errorMessage(transcript, exit);
  const obstacle = classifyFailure(transcript, message, Date.now());
  if (obstacle) return { usage, failure: obstacleFailure(claudeProfile, obstacle) };
  return { usage, failure: crashFailure(claudeProfile, exit.exitCode, message, seeLog(task)) };
}

function errorMessage({ result }: Transcript, exit: ProcessResult): string {
  return result?.result ?? result?.errors?.join('\n') ?? withoutEvents(exit.output);
}

/** Removes the JSON events from the output. The first may be cut off, so an event is recognised by its end. */
function withoutEvents(output: string): string {
  return output
    .split('\n')
    .filter((line) => !line.endsWith('}') || !/^\{|"session_id":/.test(line))
    .join('\n');
}
