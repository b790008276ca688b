// What the adapters share for a run that continues a conversation.
import { failed, type Failure, type Result } from '../../model/failure.ts';
import type { AgentTask, TerminalLaunch } from '../../model/ports/agent.ts';
import { addUsage, type Usage } from '../../model/usage.ts';
import type { AgentProfile } from './failures.ts';
import { locateProgram, type Program } from './program.ts';

const tooLong =
  /(?:prompt|input) (?:is )?too long|context[ _](?:length|window|limit)|maximum (?:context|number of tokens)|too large to compact|ran out of tokens/i;

/**
 * A program refuses a missing or damaged record, and the model's service a malformed history, before the model has
 * said anything. `wasStopped` means that tflo ended the program, as it does at a time limit.
 */
export function isConversationLost(
  { conversation }: Pick<AgentTask, 'conversation'>,
  { kind, cause }: Failure,
  { hasModelReplied, wasStopped }: { hasModelReplied: boolean; wasStopped: boolean },
): boolean {
  if (conversation?.id === undefined || kind === 'cancelled' || kind === 'limit') return false;
  return tooLong.test(cause) || (kind === 'crashed' && !hasModelReplied && !wasStopped);
}

/** Opens a conversation that is in the program's usual store, where what the person adds stays too. */
export async function terminalLaunch(
  program: Program,
  profile: AgentProfile,
  args: readonly string[],
): Promise<Result<TerminalLaunch>> {
  const found = await locateProgram(program, profile);
  return failed(found)
    ? found
    : { command: [...found.command, ...args], env: {}, finish: () => Promise.resolve(undefined) };
}

/** Takes the earlier turns off a total for the whole conversation. A smaller total has been counted afresh. */
export function withoutEarlierTurns(total: Usage, earlier: Usage = {}): Usage {
  const rest = (all: number | undefined, before = 0) =>
    all !== undefined && all >= before ? all - before : all;
  return addUsage({ tokens: rest(total.tokens, earlier.tokens), usd: rest(total.usd, earlier.usd) });
}
