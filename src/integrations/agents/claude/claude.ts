import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { knownAgents } from '../../../model/agents.ts';
import { failed } from '../../../model/failure.ts';
import type { Agent, AgentRun, AgentTask, Tier } from '../../../model/ports/agent.ts';
import type { Processes, ProcessResult } from '../../../model/ports/processes.ts';
import { failedCommand } from '../failed-command.ts';
import { crash, interruption, obstacleFailure, seeLog } from '../failures.ts';
import { inTemporaryFolder } from '../temporary-folder.ts';
import type { UserSetup } from '../user-setup.ts';
import { exitGraceMs, watchedRun } from '../watched-run.ts';
import { controlResponse } from './approvals.ts';
import { checkClaude, claudeProfile } from './check.ts';
import { claudeArguments, claudeInput, type Launch } from './launch.ts';
import { describeRetry, hopelessRetry, obstacleOf, retryEnvironment } from './obstacles.ts';
import { readOwnSettings } from './settings.ts';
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
    // This refusal comes at the start, before anything is sent to the model.
    return 'failure' in run && run.failure.cause.includes('--strict-mcp-config') ? attempt(true) : run;
  }

  return {
    canBrowse: true,
    check: () => checkClaude(processes, command, user?.checkout),
    async run(task) {
      const own = user ? await readOwnSettings(user, task.cwd) : {};
      const model = models[task.tier] ?? own.model ?? knownAgents.claude.usualModels[task.tier];
      if (!own.uncommitted) return launch(task, model);
      // The settings may hold a key, which other users could read on a command line.
      const run = await inTemporaryFolder(async (folder) => {
        const settingsFile = path.join(folder, 'settings.json');
        await writeFile(settingsFile, JSON.stringify(own.uncommitted));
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
  const { exit, gaveUpAt } = await watchedRun(processes, task, spec, (line, control) => {
    const event = readLine(transcript, line, task);
    if (event?.type === 'control_request') input?.send(controlResponse(event, task));
    else if (event?.type === 'system' && event.subtype === 'api_retry') {
      const obstacle = hopelessRetry(event, Date.now());
      if (obstacle) control.giveUp(obstacle);
      else task.onActivity(`${describeRetry(event)}; trying again`);
    } else if (event?.type === 'assistant' && isAwaitingTurn) control.stopAfter(undefined);
    else if (event?.type === 'result') {
      const { answer, attempt, hasBackgroundTasks = false } = transcript;
      // Claude Code stays as long as a background command runs, and a server never ends. Only a model that has
      // not answered yet may be waiting for one, and gets another turn when it ends.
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
  const run = outcome(transcript, exit, task);
  return 'failure' in run ? { ...run, ran: ran(errorOf(transcript, exit).trim() || transcript.said) } : run;
}

function outcome(transcript: Transcript, exit: ProcessResult, task: AgentTask): AgentRun {
  const { result, answer, attempt, said } = transcript;
  const usage = usageOf(transcript);
  // The exit code means little, and an error's subtype is `success` too. An answer that kept missing the
  // schema is the caller's to have repaired, like any other malformed one.
  const hasFinished =
    result?.subtype === 'error_max_structured_output_retries' ||
    (result?.subtype === 'success' && result.is_error !== true);
  // A finished answer stands even if the program then hung until a time limit.
  if (hasFinished && exit.ended !== 'cancelled') return { usage, answer: answer ?? attempt, text: said };
  const stopped = interruption(claudeProfile, exit, task);
  if (stopped) return { usage, failure: stopped };
  const message = errorOf(transcript, exit);
  const obstacle = obstacleOf(transcript, message, Date.now());
  if (obstacle) return { usage, failure: obstacleFailure(claudeProfile, obstacle) };
  return { usage, failure: crash(claudeProfile, exit.exitCode, message, seeLog(task)) };
}

function errorOf({ result }: Transcript, exit: ProcessResult): string {
  return result?.result ?? result?.errors?.join('\n') ?? withoutEvents(exit.output);
}

/** The first line may be only the end of an event, so an event is known by its end. */
function withoutEvents(output: string): string {
  return output
    .split('\n')
    .filter((line) => !line.endsWith('}') || !/^\{|"session_id":/.test(line))
    .join('\n');
}
