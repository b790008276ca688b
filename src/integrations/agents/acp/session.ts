// Starts an ACP agent, initialises the protocol and opens a session.
import { writeFile } from 'node:fs/promises';
import { PROTOCOL_VERSION, type ClientContext } from '@agentclientprotocol/sdk';
import type { FailedCommand } from '../../../model/escalation.ts';
import type { Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import type { Processes } from '../../../model/ports/processes.ts';
import { failedCommand } from '../failures.ts';
import type { UserSetup } from '../program.ts';
import { converse, type Exchange, type Listener } from './connection.ts';
import { describeError, explainEarlyEnd, protocolFailure, type Limits } from './errors.ts';
import { initializeResult, newSession, type Session } from './messages.ts';
import type { Rules } from './permissions.ts';
import type { Preset } from './presets.ts';

/** An agent's program, and how to start it. */
export interface Program {
  processes: Processes;
  preset: Preset;
  command: readonly string[];
  user?: UserSetup;
}

interface SessionOptions extends Rules, Limits, Pick<AgentTask, 'env' | 'worktree'> {
  listener?: Listener;
}

/** `ran` is the command and its last output, for showing if the session failed. */
interface SessionResult<T> {
  result: Result<T>;
  exit: Exchange<T>['exit'];
  ran: FailedCommand;
}

type Work<T> = (agent: ClientContext, session: Session, version?: string) => Promise<Result<T>>;

const initializeTimeoutMs = 60_000;

/** Starts the program and calls `work` in a new session. `folder` receives the files that the preset needs. */
export async function inSession<T extends object>(
  { processes, preset, command: program, user }: Program,
  options: SessionOptions,
  folder: string,
  work: Work<T>,
): Promise<SessionResult<T>> {
  const { worktree, cwd, timeoutMs, silenceMs, logFile } = options;
  const { args, env, files = {} } = await preset.launch(options, folder, user);
  await Promise.all(Object.entries(files).map(([file, text]) => writeFile(file, text)));
  const command = [...program, ...args];
  const initializeTimeout = new AbortController();
  const timer = setTimeout(() => initializeTimeout.abort(), initializeTimeoutMs);
  const scope = {
    ...options.scope,
    signal: AbortSignal.any([options.scope.signal, initializeTimeout.signal]),
  };
  const spec = {
    command,
    worktree,
    cwd,
    scope,
    timeoutMs,
    silenceMs,
    logFile,
    env: { ...env, ...options.env },
  };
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
  return {
    result: value ?? explainEarlyEnd(preset, options, exchange, progress.isInitialized),
    exit,
    ran: failedCommand(command, exit.ended === 'exited' ? exit.exitCode : undefined, lastOutput),
  };
}
