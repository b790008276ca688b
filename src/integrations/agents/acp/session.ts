// Starts an ACP agent, opens a session, and sends tflo's requests in it: the model, the mode and the prompts.
import { PROTOCOL_VERSION, RequestError, type ClientContext } from '@agentclientprotocol/sdk';
import type { FailedCommand } from '../../../model/escalation.ts';
import { failure, type Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import type { ProcessResult } from '../../../model/ports/processes.ts';
import { oneLine } from '../../../support/text.ts';
import { failedCommand } from '../failures.ts';
import { withSignal, type UserSetup, type Program, type RunFolder } from '../program.ts';
import { converse, type Listener } from './connection.ts';
import { describeError, explainEarlyEnd, protocolFailure, type SessionLimits } from './errors.ts';
import { initializeResult, newSession, turnEnd, type Session } from './messages.ts';
import type { StepPermissions } from './permissions.ts';
import type { Preset } from './presets.ts';
import type { Transcript, Turn } from './transcript.ts';

export type AcpProgram = Program & { preset: Preset; user?: UserSetup };

interface SessionOptions extends StepPermissions, SessionLimits, Pick<AgentTask, 'env' | 'worktree'> {
  listener?: Listener;
}

type SessionWork<T> = (agent: ClientContext, session: Session, version?: string) => Promise<Result<T>>;

const initializeTimeoutMs = 60_000;

/**
 * Starts the program and calls `work` in a new session. `folder` receives the files that the preset needs. `ran` is
 * the command and its last output, for showing if the session failed.
 */
export async function inSession<T extends object>(
  { processes, preset, command: program, user }: AcpProgram,
  options: SessionOptions,
  folder: RunFolder,
  work: SessionWork<T>,
): Promise<{ result: Result<T>; exit: ProcessResult; ran: FailedCommand }> {
  const { worktree, cwd, timeoutMs, silenceMs, logFile } = options;
  const { args, env: presetEnv, files = {} } = await preset.launch(options, folder.path, user);
  const access = await folder.write(files);
  const command = [...program, ...args];
  const initializeTimeout = new AbortController();
  const timer = setTimeout(() => initializeTimeout.abort(), initializeTimeoutMs);
  const scope = withSignal(options.scope, initializeTimeout.signal);
  const env = { ...presetEnv, ...options.env };
  const spec = { command, env, worktree, cwd, scope, timeoutMs, silenceMs, logFile, access };
  const progress = { isInitialized: false };

  const exchange = await converse(processes, spec, options.listener, async (agent): Promise<Result<T>> => {
    const request = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
    const { protocolVersion, agentInfo } = initializeResult.parse(await agent.request('initialize', request));
    clearTimeout(timer);
    progress.isInitialized = true;
    if (protocolVersion !== PROTOCOL_VERSION) return protocolFailure(preset, 'It speaks another version.');
    const session = newSession.safeParse(await agent.request('session/new', { cwd, mcpServers: [] })).data;
    return session
      ? work(agent, session, agentInfo?.version)
      : protocolFailure(preset, 'It opened no session.');
  }).finally(() => clearTimeout(timer));

  const { exit, value, error, otherOutput } = exchange;
  const lastOutput = error
    ? describeError(error)
    : otherOutput || (exit.ended === 'not-started' ? exit.output : '');
  // The time limit also kills the agent's command, and the agent may answer before it stops too. That does not count.
  const answer = exit.ended === 'timeout' ? undefined : value;
  return {
    result: answer ?? explainEarlyEnd(preset, options, exchange, progress.isInitialized),
    exit,
    ran: failedCommand(command, exit.ended === 'exited' ? exit.exitCode : undefined, lastOutput),
  };
}

const maxTurns = 20;

export async function chooseModel(agent: ClientContext, session: Session, { name }: Preset, model: string) {
  const { sessionId } = session;
  const option = findConfigOption(session, 'model');
  try {
    if (option)
      await agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
    else await agent.request('session/set_model', { sessionId, modelId: model });
    return undefined;
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    const offered = option ? ` It offers: ${oneLine(option.values.join(', '), 400)}.` : '';
    return failure(
      'crashed',
      `${name} would not take the model "${oneLine(model)}". It said: "${oneLine(error.message)}"`,
      `Change or remove that entry of "models" in tflo.json.${offered}`,
    );
  }
}

export async function chooseReadOnlyMode(agent: ClientContext, session: Session, preset: Preset) {
  const { sessionId, modes } = session;
  const isReadOnly = (id: string) => preset.readOnlyMode?.test(id);
  const option = findConfigOption(session, 'mode');
  const value = option?.values.find(isReadOnly);
  const modeId = modes?.availableModes.map(({ id }) => id).find(isReadOnly);
  if (option && value)
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value });
  else if (modeId) await agent.request('session/set_mode', { sessionId, modeId });
}

/** Returns the last turn. Some agents end their turn when a call is refused, so they are prompted to continue. */
export async function promptUntilDone(
  agent: ClientContext,
  { sessionId }: Session,
  { prompt }: AgentTask,
  transcript: Transcript,
): Promise<Turn> {
  let text = prompt;
  for (let turnNumber = 1; ; turnNumber++) {
    const end = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    const turn = transcript.endTurn(turnEnd.parse(end));
    if (turn.hasAnswer || turn.error !== undefined || turn.refusal === undefined || turnNumber === maxTurns)
      return turn;
    text = `A tool call was refused. ${turn.refusal} Nobody is here to ask, so do not try it again in any form. Go on with the task without it, and end with the JSON object that was asked for.`;
  }
}

function findConfigOption({ configOptions }: Session, category: string) {
  const option = configOptions?.find((each) => (each.category ?? each.id) === category);
  // The choices may come in groups.
  const choices = option?.options?.flatMap((each) => each.options ?? [each]) ?? [];
  return option && { id: option.id, values: choices.flatMap(({ value }) => value ?? []) };
}
