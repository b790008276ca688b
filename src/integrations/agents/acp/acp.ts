// Runs a step with an agent that speaks the Agent Client Protocol (ACP), such as Gemini CLI, OpenCode or Copilot CLI.
import { cancelled, failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import type { Agent, AgentRun, AgentTask } from '../../../model/ports/agent.ts';
import { oneLine } from '../../../support/text.ts';
import { isConversationLost, terminalLaunch } from '../continuing.ts';
import { crashFailure, failedCommand, obstacleFailure, seeLogAdvice } from '../failures.ts';
import { findObstacle } from '../obstacles.ts';
import {
  askProgram,
  inRunFolder,
  newCheckScope,
  runWithFolder,
  withSignal,
  type AgentOptions,
  type RunFolder,
} from '../program.ts';
import { inSandbox } from '../sandbox/sandboxed.ts';
import { errorFailure } from './errors.ts';
import { hasShell } from './permissions.ts';
import { presetFor, type AcpKind, type Preset } from './presets.ts';
import { createPrompter } from './prompts.ts';
import { inSession, chooseMode, chooseModel, type AcpProgram } from './session.ts';
import { createTranscript, type Turn } from './transcript.ts';

type AcpOptions = AgentOptions & { kind: AcpKind };

/** For the kind `acp`, `command` includes the arguments. For a known agent, its preset adds them. */
export function createAcpAgent(options: AcpOptions): Agent {
  return inSandbox(options, acpAgent, presetFor(options.kind, '').needs);
}

function acpAgent(options: AcpOptions): Agent {
  const { kind, processes, command = [kind], models = {}, web = kind !== 'acp', user } = options;
  const program = { processes, command, user, preset: presetFor(kind, command[0] ?? '') };
  const { terminalArgs } = program.preset;
  return {
    canBrowse: web,
    openInTerminal: terminalArgs && (({ id }) => terminalLaunch(program, program.preset, terminalArgs(id))),
    check: () => checkAcp(program, options.checkFolder),
    run: (task) =>
      runWithFolder(processes, (folder) =>
        runAcp(program, { ...task, isSandboxed: processes.isSandboxed }, folder, models[task.tier]),
      ),
  };
}

async function runAcp(
  program: AcpProgram,
  task: AgentTask & { isSandboxed: boolean },
  folder: RunFolder,
  model?: string,
): Promise<AgentRun> {
  const { preset } = program;
  const moveFailure = await moveSession(program, task);
  if (moveFailure)
    return { usage: {}, failure: moveFailure, isConversationLost: moveFailure.kind === 'crashed' };
  const giveUp = new AbortController();
  const transcript = createTranscript(preset, task, () => giveUp.abort());
  const promptUntilDone = createPrompter(task, transcript);
  const scope = withSignal(task.scope, giveUp.signal);
  const modelArgs = model !== undefined && preset.modelOption ? [preset.modelOption, model] : [];
  const { result, exit, ran } = await inSession(
    { ...program, command: [...program.command, ...modelArgs] },
    { ...task, scope, listener: transcript, fix: seeLogAdvice(task) },
    folder,
    async (agent, session) => {
      const modelFailure =
        model !== undefined && !preset.modelOption && (await chooseModel(agent, session, preset, model));
      if (modelFailure) return modelFailure;
      // A read-only mode would also stop the commands that the step is allowed.
      const runsCommands = hasShell(task) || Boolean(task.allow?.length);
      const needsMode = !(task.conversation?.isShared && preset.staysReadOnlyWithoutMode);
      const isReadOnly = !task.writes && !runsCommands && needsMode;
      if (isReadOnly || task.conversation?.id !== undefined)
        await chooseMode(agent, session, preset, isReadOnly);
      return promptUntilDone(agent, session);
    },
  );
  const { usage } = transcript.meter;
  const fail = (failure: Failure, lastOutput?: string): AgentRun => ({
    ...{ usage, failure },
    isConversationLost: isConversationLost(task, failure, {
      hasModelReplied: transcript.hasModelReplied,
      wasStopped: exit.ended !== 'exited' && exit.ended !== 'cancelled',
    }),
    ran: lastOutput === undefined ? ran : { ...ran, output: failedCommand([], undefined, lastOutput).output },
  });
  if (task.scope.signal.aborted) return fail(cancelled());
  if (!failed(result)) {
    const turnFailure = findTurnFailure(preset, result, task);
    const { answer, recentText } = transcript.messages;
    return turnFailure ? fail(turnFailure, result.text) : { usage, answer, text: recentText };
  }
  // An agent prints nothing during a long wait before a retry, so silence may be caused by its last model error.
  const modelError = giveUp.signal.aborted || exit.ended === 'silent' ? transcript.modelError() : undefined;
  return modelError ? fail(obstacleFailure(preset, modelError), modelError.message) : fail(result);
}

async function moveSession(program: AcpProgram, task: AgentTask): Promise<Result> {
  const { preset } = program;
  const { conversation, cwd, worktree, scope } = task;
  if (!preset.moveArgs || conversation?.id === undefined || conversation.movedFrom === undefined)
    return undefined;
  const reply = await askProgram(program, preset, preset.moveArgs(conversation.id, cwd), {
    cwd,
    worktree,
    scope,
  });
  if (failed(reply)) return reply;
  if (reply.ended === 'cancelled') return cancelled();
  return reply.exitCode === 0
    ? undefined
    : crashFailure(preset, reply.exitCode, reply.output, 'Run the step again.');
}

const stopReasons: Record<string, string> = {
  max_tokens: 'ran out of tokens',
  max_turn_requests: 'reached its own limit of steps',
  refusal: 'refused the task',
  cancelled: 'cancelled its own turn',
};

const maxErrorLength = 500;

/** Checks how the last turn ended. Prose in place of JSON is not a failure, since the caller asks for a correction. */
function findTurnFailure(preset: Preset, turn: Turn, task: AgentTask): Failure | undefined {
  const { error, text, hasAnswer, stopReason = '' } = turn;
  if (error !== undefined) return errorFailure(preset, error, seeLogAdvice(task));
  // An agent may report an error as its last message. Ordinary prose can discuss errors too, so only a short text
  // counts. JSON on the same line as an error is the error's body, and not an answer.
  const mayBeError = text.length <= maxErrorLength && !(hasAnswer && text.includes('\n'));
  const obstacle = mayBeError ? findObstacle(text) : undefined;
  if (obstacle) return obstacleFailure(preset, obstacle);
  const stopText = hasAnswer ? undefined : stopReasons[stopReason];
  const said = text ? ` It said: "${oneLine(text.slice(-maxErrorLength), maxErrorLength)}"` : '';
  return stopText ? failure('crashed', `${preset.name} ${stopText}.${said}`, seeLogAdvice(task)) : undefined;
}

const timeoutMs = 120_000;

/** Opening a session is the protocol's only way to ask about a login. It sends nothing to the model. */
async function checkAcp(program: AcpProgram, checkFolder?: string): Promise<Result<{ summary: string }>> {
  const { processes, preset, command } = program;
  const [name = '', ...args] = command;
  const file = await processes.locate(name);
  if (file === undefined) {
    const subject = preset.name.includes(`\`${name}\``) ? preset.name : `${preset.name} (\`${name}\`)`;
    return failure('missing', `${subject} was not found, or is not executable.`, preset.installFix);
  }
  // Agents load settings from their working folder, so the check runs in an empty one.
  return inRunFolder(processes, async (folder) => {
    const cwd = checkFolder ?? folder.path;
    const options = {
      ...{ cwd, writes: false, readable: [], deny: [], env: {}, timeoutMs, silenceMs: timeoutMs },
      scope: newCheckScope(),
      worktree: cwd,
      fix: 'Start it in a terminal to see what is wrong.',
    };
    const located = { ...program, command: [file, ...args] };
    const { result } = await inSession(located, options, folder, (_agent, _session, version) =>
      Promise.resolve({ about: version === undefined ? file : `${file}, version ${oneLine(version, 40)}` }),
    );
    if (failed(result)) return result;
    return {
      summary: `${preset.name} (${result.about}) opens a session without asking for a login. It does not say what it bills.`,
    };
  });
}
