// Runs a step with Codex, through `codex exec --json`.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed } from '../../../model/failure.ts';
import type { Agent, AgentRun, AgentTask } from '../../../model/ports/agent.ts';
import { exists } from '../../../support/files.ts';
import { failedCommand, runFailure } from '../failures.ts';
import {
  exitGraceMs,
  runAgentProgram,
  runInTemporaryFolder,
  type AgentOptions,
  type Program,
} from '../program.ts';
import { reportActivity, tailOfText } from '../progress.ts';
import { needsGuard } from './guard.ts';
import { codexArguments, checkProtectedLinks, withProtectedFolders, type Launch } from './launch.ts';
import { classifyFailure, reasonToGiveUp, readLine, type Transcript } from './transcript.ts';
import { checkCodex, checkSandbox, codexProfile, withoutMcpServers } from './probes.ts';
import { strictSchema, withoutAddedNulls } from './strict-schema.ts';

export function createCodexAgent({ processes, command = ['codex'], models = {} }: AgentOptions): Agent {
  const program = { processes, command };
  return {
    canBrowse: true,
    check: () => checkCodex(program),
    async run(task) {
      const sandboxProblem = await checkSandbox(program, task.scope);
      if (sandboxProblem) return { usage: {}, ...sandboxProblem };
      const linkFailure = await checkProtectedLinks(task);
      if (linkFailure) return { usage: {}, failure: linkFailure };
      const mcp = task.writes ? { settings: {} } : await withoutMcpServers(program, task);
      if (failed(mcp)) return { usage: {}, failure: mcp };
      const chosen = { model: models[task.tier], settings: mcp.settings };
      return withProtectedFolders(task, (writable) =>
        runInTemporaryFolder((folder) => runCodex(program, { ...chosen, writable }, task, folder)),
      );
    },
  };
}

async function runCodex(
  { processes, command }: Program,
  { model, ...chosen }: Pick<Launch, 'model' | 'settings' | 'writable'>,
  task: AgentTask,
  folder: string,
): Promise<AgentRun> {
  const schema = strictSchema(task.schema);
  const schemaFile = schema && path.join(folder, 'schema.json');
  if (schemaFile) await writeFile(schemaFile, JSON.stringify(schema));
  const guardRanPath = path.join(folder, 'guarded');
  const transcript: Transcript = { said: '', usage: {} };
  let stderr = '';
  const launch = {
    command: [...command, ...codexArguments(task, { ...chosen, model, schemaFile, guardRanPath })],
    env: task.env,
    input: task.prompt,
    // During a retry Codex is waiting for the model, even if it has left a server running.
    isBusy: () => Boolean(transcript.runningIds?.size) && transcript.retry === undefined,
    onErrorLine: (line: string) => (stderr = tailOfText(`${stderr}\n${line}`)),
  };
  const { exit, fatalObstacle } = await runAgentProgram(processes, task, launch, (line, control) => {
    const retry = readLine(transcript, line, task);
    const obstacle = retry && reasonToGiveUp(retry, Date.now());
    if (obstacle) control.giveUp(obstacle);
    else if (retry) reportActivity(task, `Trying again: ${retry.reason}`);
    if (transcript.hasFinished) control.stopAfter(exitGraceMs);
  });
  if (needsGuard(task) && transcript.hasRunCommands && !(await exists(guardRanPath))) {
    task.onActivity('Codex did not run tflo’s hook, so the allowed and denied commands were not enforced');
  }
  const { usage, answer, said, hasFinished, error, retry } = transcript;
  // A finished answer counts even if the program then hung until a time limit.
  if (hasFinished && !fatalObstacle && exit.ended !== 'cancelled')
    return { usage, answer: withoutAddedNulls(answer, task.schema), text: said };
  const message = error ?? retry?.reason ?? stderr;
  // Codex silently obeys a `Retry-After` of any length, and does not say how long it is.
  const wasWaiting = exit.ended === 'silent' && retry !== undefined;
  const hasReportedError = wasWaiting || (exit.ended === 'exited' && error !== undefined);
  const obstacle = fatalObstacle ?? (hasReportedError ? classifyFailure(message, Date.now()) : undefined);
  const shownCommand = [...command, 'exec', ...(model === undefined ? [] : ['--model', model])];
  const ran = failedCommand(shownCommand, exit.exitCode, message || said);
  return { usage, ran, failure: runFailure(codexProfile, task, { exit, obstacle, message }) };
}
