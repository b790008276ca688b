import * as z from 'zod';
import { failure } from '../../model/failure.ts';
import type { Agent, AgentRun, AgentTask, Tier } from '../../model/ports/agent.ts';
import type { Processes, ProcessResult } from '../../model/ports/processes.ts';
import { addUsage } from '../../model/usage.ts';
import { commandEnvironment } from './command-environment.ts';
import { failedCommand } from './failed-command.ts';
import { crash, interruption, obstacleFailure, profileOfOwn, seeLog, type AgentProfile } from './failures.ts';
import { lastJsonObject, type JsonObject } from './last-json.ts';
import { obstacleIn, type Obstacle } from './obstacles.ts';
import { tellActivity } from './progress.ts';
import { endOfSaid } from './said.ts';

const figure = z.number().nonnegative().optional().catch(undefined);
const reportedUsage = z.object({ tokens: figure, usd: figure }).catch({});

/** The rest is in the log. Without a bound, a program that floods its output would flood the screen. */
const maxActivityLines = 2000;

/**
 * Any program that takes the prompt on standard input and prints its answer. It is told in its environment
 * what it may do, but nothing here holds it to that.
 */
export function createCommandAgent(options: {
  processes: Processes;
  command: readonly string[];
  models?: Partial<Record<Tier, string>>;
  /** Whether the program can open web sources. */
  web?: boolean;
}): Agent {
  const { processes, command, models = {}, web = false } = options;
  const program = command[0] ?? '';
  const profile = profileOfOwn('command', program);
  return {
    canBrowse: web,
    async check() {
      const file = await processes.locate(program);
      if (file !== undefined) return { summary: `The program is ${file}. Its login was not checked.` };
      return failure('missing', `${profile.name} was not found, or is not executable.`, profile.installFix);
    },
    async run(task) {
      const { worktree, cwd, scope, timeoutMs, silenceMs, logFile } = task;
      const result = await processes.runUntrusted({
        kind: 'agent',
        ...{ command, worktree, cwd, scope, timeoutMs, silenceMs, logFile },
        env: commandEnvironment(task, models[task.tier]),
        input: task.prompt,
        onLine: activityFrom(task),
      });
      const run = outcome(profile, result, task);
      return 'failure' in run ? { ...run, ran: failedCommand(command, result.exitCode, result.output) } : run;
    },
  };
}

function activityFrom(task: AgentTask): (line: string) => void {
  let count = 0;
  return (line) => {
    // Lines that are indented or open like JSON are most likely the answer.
    if (count >= maxActivityLines || /^(?:$|[\s{}\]"`])/.test(line)) return;
    count++;
    tellActivity(task, line);
  };
}

function outcome(profile: AgentProfile, result: ProcessResult, task: AgentTask): AgentRun {
  const answer = lastJsonObject(result.stdout);
  const usage = addUsage(reportedUsage.parse(answer?.usage));
  const stopped = interruption(profile, result, task);
  if (stopped) return { usage, failure: stopped };
  const obstacle = obstacleOf(result, answer);
  if (obstacle) return { usage, failure: obstacleFailure(profile, obstacle) };
  if (result.exitCode === 0) return { usage, answer, text: endOfSaid(result.stdout) };
  return { usage, failure: crash(profile, result.exitCode, result.output, seeLog(task)) };
}

function obstacleOf({ exitCode, output }: ProcessResult, last: JsonObject | undefined): Obstacle | undefined {
  if (exitCode === 0) {
    // Some programs exit 0 whatever happens. But so does prose, so only the plainest case counts.
    const obstacle = last ? undefined : obstacleIn(output);
    return obstacle?.kind === 'usage-limit' && obstacle.retryAt ? obstacle : undefined;
  }
  // A program that prints JSON reports its errors in JSON too.
  const fields = [last?.result, last?.error, last?.message].filter((field) => typeof field === 'string');
  return obstacleIn(output) ?? obstacleIn(fields.join('\n'));
}
