// Starts an ACP agent, opens a session, and sends tflo's requests in it: the model and the mode.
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
import { initializeResult, newSession, type Session } from './messages.ts';
import type { StepPermissions } from './permissions.ts';
import type { Preset } from './presets.ts';

export type AcpProgram = Program & { preset: Preset; user?: UserSetup };

interface SessionOptions
  extends StepPermissions, SessionLimits, Pick<AgentTask, 'env' | 'worktree' | 'onConversation'> {
  listener?: Listener;
}

type SessionWork<T> = (agent: ClientContext, session: Session, version?: string) => Promise<Result<T>>;

const initializeTimeoutMs = 60_000;

/**
 * Starts the program and calls `work` in a new session, or in the conversation's. `folder` receives the files that the preset needs. `ran` is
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
    const { protocolVersion, agentInfo, agentCapabilities } = initializeResult.parse(
      await agent.request('initialize', request),
    );
    clearTimeout(timer);
    progress.isInitialized = true;
    if (protocolVersion !== PROTOCOL_VERSION) return protocolFailure(preset, 'It speaks another version.');
    const session = await openSession(agent, options);
    if (session && options.conversation && agentCapabilities?.loadSession)
      options.onConversation?.(session.sessionId);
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

async function openSession(agent: ClientContext, { cwd, conversation }: SessionOptions) {
  const request = { cwd, mcpServers: [] };
  const sessionId = conversation?.id;
  if (sessionId === undefined) return newSession.safeParse(await agent.request('session/new', request)).data;
  const loaded: unknown = await agent.request('session/load', { ...request, sessionId });
  return newSession.safeParse(Object.assign({}, loaded, { sessionId })).data;
}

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

/** Chooses the agent's read-only mode, or else leaves that mode if an earlier turn has chosen it. */
export async function chooseMode(
  agent: ClientContext,
  session: Session,
  preset: Preset,
  isReadOnly: boolean,
) {
  const { sessionId, modes } = session;
  const isWanted = (id: string) => (preset.readOnlyMode?.test(id) ?? false) === isReadOnly;
  const option = findConfigOption(session, 'mode');
  const current = option?.current ?? modes?.currentModeId;
  if (!isReadOnly && (current === undefined || isWanted(current))) return;
  const value = option?.values.find(isWanted);
  const modeId = modes?.availableModes.map(({ id }) => id).find(isWanted);
  if (option && value)
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value });
  else if (modeId) await agent.request('session/set_mode', { sessionId, modeId });
}

function findConfigOption({ configOptions }: Session, category: string) {
  const option = configOptions?.find((each) => (each.category ?? each.id) === category);
  // The choices may come in groups.
  const choices = option?.options?.flatMap((each) => each.options ?? [each]) ?? [];
  return (
    option && {
      id: option.id,
      current: option.currentValue,
      values: choices.flatMap(({ value }) => value ?? []),
    }
  );
}
