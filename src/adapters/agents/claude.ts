import { knownAgents } from '../../model/agents.ts';
import type { Agent, AgentRun, AgentTask, Tier } from '../../model/ports/agent.ts';
import type { Processes, ProcessResult } from '../../model/ports/processes.ts';
import { checkClaude, claudeProfile } from './claude-check.ts';
import { claudeArguments, claudeInput } from './claude-launch.ts';
import { describeRetry, hopelessRetry, obstacleOf, retryEnvironment } from './claude-obstacles.ts';
import { readLine, usageOf, type Transcript } from './claude-transcript.ts';
import { failedCommand } from './failed-command.ts';
import { crash, interruption, obstacleFailure, seeLog } from './failures.ts';
import { watchedRun } from './watched-run.ts';

export function createClaudeAgent(options: {
  processes: Processes;
  command?: readonly string[];
  models?: Partial<Record<Tier, string>>;
}): Agent {
  const { processes, command = ['claude'], models = {} } = options;
  return {
    canBrowse: true,
    check: () => checkClaude(processes, command),
    run: (task) =>
      runClaude(processes, command, models[task.tier] ?? knownAgents.claude.usualModels[task.tier], task),
  };
}

async function runClaude(
  processes: Processes,
  program: readonly string[],
  model: string,
  task: AgentTask,
): Promise<AgentRun> {
  const transcript: Transcript = { said: '', calls: new Map() };
  const launch = {
    command: [...program, ...claudeArguments(task, model)],
    env: { ...retryEnvironment, ...task.env },
    input: claudeInput(task.prompt),
  };
  const { exit, gaveUpAt } = await watchedRun(processes, task, launch, (line) => {
    const retry = readLine(transcript, line, task);
    const obstacle = retry && hopelessRetry(retry, Date.now());
    if (retry && !obstacle) task.onActivity(`${describeRetry(retry)}; trying again`);
    return obstacle;
  });
  const ran = (words: string) => failedCommand([...program, '-p', '--model', model], exit.exitCode, words);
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
