import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed } from '../../../model/failure.ts';
import type { Agent, AgentRun, AgentTask, Tier } from '../../../model/ports/agent.ts';
import type { Processes, ProcessResult } from '../../../model/ports/processes.ts';
import { exists } from '../../../support/files.ts';
import { failedCommand } from '../failed-command.ts';
import { crash, interruption, obstacleFailure, seeLog } from '../failures.ts';
import { tellActivity } from '../progress.ts';
import { endOfSaid } from '../said.ts';
import { inTemporaryFolder } from '../temporary-folder.ts';
import { exitGraceMs, watchedRun } from '../watched-run.ts';
import { checkCodex } from './check.ts';
import { needsGuard } from './guard.ts';
import { codexArguments, type Launch } from './launch.ts';
import { withoutMcpServers } from './mcp-servers.ts';
import { hopelessRetry, obstacleOf } from './obstacles.ts';
import { codexProfile } from './profile.ts';
import { linkProblem, withProtectedFolders } from './protected-folders.ts';
import { sandboxProblem } from './sandbox.ts';
import { strictSchema, withoutAddedNulls } from './strict-schema.ts';
import { readLine, type Transcript } from './transcript.ts';

export function createCodexAgent(options: {
  processes: Processes;
  command?: readonly string[];
  models?: Partial<Record<Tier, string>>;
}): Agent {
  const { processes, command = ['codex'], models = {} } = options;
  return {
    canBrowse: true,
    check: () => checkCodex(processes, command),
    async run(task) {
      const problem = await sandboxProblem(processes, command, task.scope);
      if (problem) return { usage: {}, ...problem };
      const link = await linkProblem(task);
      if (link) return { usage: {}, failure: link };
      const mcp = task.writes ? { settings: {} } : await withoutMcpServers(processes, command, task);
      if (failed(mcp)) return { usage: {}, failure: mcp };
      const chosen = { model: models[task.tier], settings: mcp.settings };
      const run = await withProtectedFolders(task, (writable) =>
        inTemporaryFolder((folder) => runCodex(processes, command, { ...chosen, writable }, task, folder)),
      );
      return failed(run) ? { usage: {}, failure: run } : run;
    },
  };
}

async function runCodex(
  processes: Processes,
  program: readonly string[],
  { model, ...chosen }: Pick<Launch, 'model' | 'settings' | 'writable'>,
  task: AgentTask,
  folder: string,
): Promise<AgentRun> {
  const schema = strictSchema(task.schema);
  const schemaFile = schema && path.join(folder, 'schema.json');
  if (schemaFile) await writeFile(schemaFile, JSON.stringify(schema));
  const guardSign = path.join(folder, 'guarded');
  const transcript: Transcript = { said: '', usage: {} };
  let complaints = '';
  const launch = {
    command: [...program, ...codexArguments(task, { ...chosen, model, schemaFile, guardSign })],
    env: task.env,
    input: task.prompt,
    // During a retry it waits for the model, even if it has left a server running.
    isBusy: () => Boolean(transcript.running?.size) && transcript.retry === undefined,
    onErrorLine: (line: string) => (complaints = endOfSaid(`${complaints}\n${line}`)),
  };
  const { exit, gaveUpAt } = await watchedRun(processes, task, launch, (line, control) => {
    const retry = readLine(transcript, line, task);
    const obstacle = retry && hopelessRetry(retry, Date.now());
    if (obstacle) control.giveUp(obstacle);
    else if (retry) tellActivity(task, `Trying again: ${retry.reason}`);
    if (transcript.hasFinished) control.stopAfter(exitGraceMs);
  });
  if (needsGuard(task) && transcript.hasRunCommands && !(await exists(guardSign))) {
    task.onActivity('Codex did not run tflo’s hook, so the allowed and denied commands were not enforced');
  }
  const message = transcript.error ?? transcript.retry?.reason ?? complaints;
  const run = gaveUpAt
    ? { usage: transcript.usage, failure: obstacleFailure(codexProfile, gaveUpAt) }
    : outcome(transcript, exit, message, task);
  if (!('failure' in run)) return run;
  const shown = [...program, 'exec', ...(model === undefined ? [] : ['--model', model])];
  return { ...run, ran: failedCommand(shown, exit.exitCode, message || transcript.said) };
}

function outcome(transcript: Transcript, exit: ProcessResult, message: string, task: AgentTask): AgentRun {
  const { usage, answer, said, hasFinished, error, retry } = transcript;
  // A finished answer stands even if the program then hung until a time limit.
  if (hasFinished && exit.ended !== 'cancelled') {
    return { usage, answer: withoutAddedNulls(answer, task.schema), text: said };
  }
  const stopped = interruption(codexProfile, exit, task);
  // Codex obeys a `Retry-After` of any length, in silence and without saying how long it is.
  const wasWaiting = exit.ended === 'silent' && retry !== undefined;
  const hasReported = wasWaiting || (!stopped && error !== undefined);
  const obstacle = hasReported ? obstacleOf(message, Date.now()) : undefined;
  if (obstacle) return { usage, failure: obstacleFailure(codexProfile, obstacle) };
  return { usage, failure: stopped ?? crash(codexProfile, exit.exitCode, message, seeLog(task)) };
}
