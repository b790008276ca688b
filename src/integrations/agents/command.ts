// The `command` agent: any program that reads the prompt on standard input and prints its answer. Its environment
// tells it what it may do. The sandbox enforces that for files and the web, but nothing does for commands.
import * as z from 'zod';
import { failure } from '../../model/failure.ts';
import type { Agent, AgentTask } from '../../model/ports/agent.ts';
import type { Environment, ProcessResult } from '../../model/ports/processes.ts';
import { addUsage } from '../../model/usage.ts';
import { customProfile, failedCommand, runFailure } from './failures.ts';
import { lastJsonObject, type JsonObject } from './last-json.ts';
import { findObstacle, type Obstacle } from './obstacles.ts';
import { runAgentProgram, type AgentOptions } from './program.ts';
import { reportActivity, tailOfText } from './progress.ts';
import { inSandbox } from './sandbox/sandboxed.ts';

const optionalCount = z.number().nonnegative().optional().catch(undefined);
const reportedUsage = z.object({ tokens: optionalCount, usd: optionalCount }).catch({});

/** Later lines go only to the log, so that a program that floods its output does not flood the screen. */
const maxActivityLines = 2000;

type CommandOptions = AgentOptions & { command: readonly string[] };

export const createCommandAgent = (options: CommandOptions) => inSandbox(options, commandAgent);

function commandAgent(options: CommandOptions): Agent {
  const { processes, command, models = {}, web = false } = options;
  const program = command[0] ?? '';
  const profile = customProfile('command', program);
  return {
    canBrowse: web,
    async check() {
      const file = await processes.locate(program);
      if (file !== undefined) return { summary: `The program is ${file}. Its login was not checked.` };
      return failure('missing', `${profile.name} was not found, or is not executable.`, profile.installFix);
    },
    async run(task) {
      const launch = { command, env: commandEnvironment(task, models[task.tier]), input: task.prompt };
      const { exit } = await runAgentProgram(processes, task, launch, createActivityReporter(task));
      const answer = lastJsonObject(exit.stdout);
      const usage = addUsage(reportedUsage.parse(answer?.usage));
      const hasExited = exit.ended === 'exited';
      const obstacle = hasExited ? classifyFailure(exit, answer) : undefined;
      if (hasExited && !obstacle && exit.exitCode === 0)
        return { usage, answer, text: tailOfText(exit.stdout) };
      const ran = failedCommand(command, exit.exitCode, exit.output);
      return { usage, ran, failure: runFailure(profile, task, { exit, obstacle, message: exit.output }) };
    },
  };
}

function createActivityReporter(task: AgentTask): (line: string) => void {
  let count = 0;
  return (line) => {
    // Lines that are indented or open like JSON are most likely the answer.
    if (count >= maxActivityLines || /^(?:$|[\s{}\]"`])/.test(line)) return;
    count++;
    reportActivity(task, line);
  };
}

function classifyFailure({ exitCode, output }: ProcessResult, lastJson?: JsonObject): Obstacle | undefined {
  if (exitCode === 0) {
    // Some programs exit with 0 even at a limit. A normal answer could use the same words, so only a usage limit
    // with a reset time counts.
    const obstacle = lastJson ? undefined : findObstacle(output);
    return obstacle?.kind === 'usage-limit' && obstacle.retryAt ? obstacle : undefined;
  }
  // A program that prints JSON reports its errors in JSON too.
  const fields = [lastJson?.result, lastJson?.error, lastJson?.message].filter(
    (field) => typeof field === 'string',
  );
  return findObstacle(output) ?? findObstacle(fields.join('\n'));
}

/** Every variable is listed even when undefined, which unsets a value inherited from an outer tflo. */
function commandEnvironment(task: AgentTask, model: string | undefined): Environment {
  return {
    TFLO_SCHEMA: task.schemaFile,
    TFLO_TIER: task.tier,
    TFLO_MODEL: model,
    TFLO_WRITES: task.writes ? '1' : '0',
    TFLO_WEB: task.web ? '1' : '0',
    TFLO_DENY: JSON.stringify(task.deny),
    TFLO_ALLOW: task.allow && JSON.stringify(task.allow),
    TFLO_SCRATCH: task.scratch,
    ...task.env,
  };
}
