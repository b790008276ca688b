import { writeFile } from 'node:fs/promises';
import { PROTOCOL_VERSION, type ClientContext } from '@agentclientprotocol/sdk';
import type { FailedCommand } from '../../../model/escalation.ts';
import type { Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import type { Processes } from '../../../model/ports/processes.ts';
import { failedCommand } from '../failed-command.ts';
import type { UserSetup } from '../user-setup.ts';
import { converse, type Exchange, type Listener } from './connection.ts';
import { failureOf, notAnAgent, wordsOf, type Limits } from './endings.ts';
import { greeting, newSession, type Session } from './messages.ts';
import type { Rules } from './permissions.ts';
import type { Preset } from './presets.ts';

export interface Program {
  processes: Processes;
  preset: Preset;
  command: readonly string[];
  user?: UserSetup;
}

export interface Visit extends Rules, Limits, Pick<AgentTask, 'env' | 'worktree'> {
  listener?: Listener;
}

export interface Visited<T> {
  result: Result<T>;
  exit: Exchange<T>['exit'];
  ran: FailedCommand;
}

type Work<T> = (agent: ClientContext, session: Session, version?: string) => Promise<Result<T>>;

const greetingMs = 60_000;

/** Starts the program and does `work` in a new session. `folder` is for the files that the preset needs. */
export async function inSession<T extends object>(
  { processes, preset, command: program, user }: Program,
  visit: Visit,
  folder: string,
  work: Work<T>,
): Promise<Visited<T>> {
  const { worktree, cwd, timeoutMs, silenceMs, logFile } = visit;
  const { args, env, files = {} } = await preset.launch(visit, folder, user);
  await Promise.all(Object.entries(files).map(([file, text]) => writeFile(file, text)));
  const command = [...program, ...args];
  const ungreeted = new AbortController();
  const timer = setTimeout(() => ungreeted.abort(), greetingMs);
  const scope = { ...visit.scope, signal: AbortSignal.any([visit.scope.signal, ungreeted.signal]) };
  const spec = {
    command,
    worktree,
    cwd,
    scope,
    timeoutMs,
    silenceMs,
    logFile,
    env: { ...env, ...visit.env },
  };
  const progress = { hasGreeted: false };

  const exchange = await converse(processes, spec, visit.listener, async (agent): Promise<Result<T>> => {
    const hello = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
    const { protocolVersion, agentInfo } = greeting.parse(await agent.request('initialize', hello));
    clearTimeout(timer);
    progress.hasGreeted = true;
    if (protocolVersion !== PROTOCOL_VERSION) return notAnAgent(preset, 'It speaks another version.');
    const session = newSession.safeParse(await agent.request('session/new', { cwd, mcpServers: [] })).data;
    return session ? work(agent, session, agentInfo?.version) : notAnAgent(preset, 'It opened no session.');
  }).finally(() => clearTimeout(timer));

  const { exit, value, error, noise } = exchange;
  const lastWords = error ? wordsOf(error) : noise || (exit.ended === 'not-started' ? exit.output : '');
  return {
    result: value ?? failureOf(preset, visit, exchange, progress.hasGreeted),
    exit,
    ran: failedCommand(command, exit.ended === 'exited' ? exit.exitCode : undefined, lastWords),
  };
}
