// Runs a step with Codex, through `codex exec --json`.
import { mkdir, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure } from '../../../model/failure.ts';
import type { Agent, AgentRun, AgentTask } from '../../../model/ports/agent.ts';
import { isConversationLost, terminalLaunch } from '../continuing.ts';
import { failedCommand, runFailure } from '../failures.ts';
import {
  exitGraceMs,
  runAgentProgram,
  runWithFolder,
  type AgentOptions,
  type Program,
  type RunFolder,
} from '../program.ts';
import { reportActivity, tailOfText } from '../progress.ts';
import { inSandbox } from '../sandbox/sandboxed.ts';
import { needsGuard } from './guard.ts';
import { codexArguments, checkProtectedLinks, withProtectedFolders, type Launch } from './launch.ts';
import { codexNeeds, ownPermissionArguments, sandboxSettings } from './needs.ts';
import { classifyFailure, reasonToGiveUp, readLine, type Transcript } from './transcript.ts';
import { checkCodex, checkSandbox, codexProfile, withoutMcpServers } from './probes.ts';
import { strictSchema, withoutAddedNulls } from './strict-schema.ts';

export const createCodexAgent = (options: AgentOptions) =>
  inSandbox({ ...options, kind: 'codex' }, codexAgent, codexNeeds);

const movedFailure = failure(
  'crashed',
  "Codex's own sandbox would keep the old worktree's folders open, so the conversation cannot go on in a new one.",
  'Run the step again.',
);

function codexAgent({ processes, command = ['codex'], models = {}, user }: AgentOptions): Agent {
  const program = { processes, command };
  return {
    canBrowse: true,
    check: () => checkCodex(program),
    async openInTerminal({ id }, cwd) {
      const permissions = await ownPermissionArguments(user?.env ?? {});
      // With its daemon, Codex could go on writing the record after the person has left.
      return terminalLaunch(program, codexProfile, [
        'resume',
        '--no-daemon',
        ...permissions,
        '--cd',
        cwd,
        id,
      ]);
    },
    async run(task) {
      // Inside tflo's sandbox, Codex runs without its own.
      const hasOwnSandbox = !processes.isSandboxed;
      if (hasOwnSandbox && task.conversation?.movedFrom !== undefined)
        return { usage: {}, failure: movedFailure, isConversationLost: true };
      const sandboxProblem = hasOwnSandbox && (await checkSandbox(program, task.scope));
      if (sandboxProblem) return { usage: {}, ...sandboxProblem };
      const linkFailure = hasOwnSandbox && (await checkProtectedLinks(task));
      if (linkFailure) return { usage: {}, failure: linkFailure };
      const mcp = task.writes ? { settings: {} } : await withoutMcpServers(program, task);
      if (failed(mcp)) return { usage: {}, failure: mcp };
      const settings = {
        ...(!hasOwnSandbox && user && (await sandboxSettings(user, task))),
        ...mcp.settings,
      };
      const chosen = { model: models[task.tier], settings, hasOwnSandbox };
      const run = (writable: string[]) =>
        runWithFolder(processes, (folder) => runCodex(program, { ...chosen, writable }, task, folder));
      return hasOwnSandbox ? withProtectedFolders(task, run) : run([]);
    },
  };
}

async function runCodex(
  { processes, command }: Program,
  { model, ...chosen }: Pick<Launch, 'model' | 'settings' | 'writable' | 'hasOwnSandbox'>,
  task: AgentTask,
  folder: RunFolder,
): Promise<AgentRun> {
  const schema = strictSchema(task.schema);
  const schemaFile = schema && path.join(folder.path, 'schema.json');
  const { mounts = [] } = await folder.write(schemaFile ? { [schemaFile]: JSON.stringify(schema) } : {});
  const guardRanPath = `${task.logFile}.guard`;
  await mkdir(path.dirname(guardRanPath), { recursive: true });
  await writeFile(guardRanPath, '');
  const transcript: Transcript = { said: '', usage: {}, earlierUsage: task.conversation?.usage };
  let stderr = '';
  const launch = {
    command: [...command, ...codexArguments(task, { ...chosen, model, schemaFile, guardRanPath })],
    env: task.env,
    input: task.prompt,
    access: { mounts: [...mounts, { kind: 'write', path: guardRanPath } as const] },
    // During a retry Codex is waiting for the model, even if it has left a server running.
    isBusy: () => Boolean(transcript.runningIds?.size) && transcript.retry === undefined,
    onErrorLine: (line: string) => (stderr = tailOfText(`${stderr}\n${line}`)),
  };
  const { exit, fatalObstacle } = await runAgentProgram(processes, task, launch, (line, control) => {
    const hadId = transcript.threadId !== undefined;
    const retry = readLine(transcript, line, task);
    if (task.conversation && !hadId && transcript.threadId) task.onConversation?.(transcript.threadId);
    const obstacle = retry && reasonToGiveUp(retry, Date.now());
    if (obstacle) control.giveUp(obstacle);
    else if (retry) reportActivity(task, `Trying again: ${retry.reason}`);
    if (transcript.hasFinished) control.stopAfter(exitGraceMs);
  });
  const hasGuardRun = (await stat(guardRanPath)).size > 0;
  await rm(guardRanPath);
  if (needsGuard(task) && transcript.hasRunCommands && !hasGuardRun) {
    task.onActivity('Codex did not run tflo’s hook, so the allowed and denied commands were not enforced');
  }
  const { usage, answer, said, hasFinished, error, retry, hasModelReplied = false } = transcript;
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
  const problem = runFailure(codexProfile, task, { exit, obstacle, message });
  const wasStopped = exit.ended !== 'exited';
  return {
    usage,
    ran,
    failure: problem,
    isConversationLost: isConversationLost(task, problem, { hasModelReplied, wasStopped }),
  };
}
