import { cancelled, failed, failure, type Failure } from '../../../model/failure.ts';
import type { Agent, AgentRun, AgentTask, Tier } from '../../../model/ports/agent.ts';
import type { Processes } from '../../../model/ports/processes.ts';
import { oneLine } from '../../../support/text.ts';
import { failedCommand } from '../failed-command.ts';
import { obstacleFailure, seeLog } from '../failures.ts';
import { obstacleIn } from '../obstacles.ts';
import { inTemporaryFolder } from '../temporary-folder.ts';
import type { UserSetup } from '../user-setup.ts';
import { checkAcp } from './check.ts';
import { errorFailure } from './endings.ts';
import { presetFor, type AcpKind, type Preset } from './presets.ts';
import { inSession, type Program } from './session.ts';
import { createTranscript, type Turn } from './transcript.ts';
import { chooseModel, chooseReadOnlyMode, takeTurns } from './turns.ts';

/** An agent that speaks the Agent Client Protocol. For every kind but `acp`, `command` is the program alone. */
export function createAcpAgent(options: {
  kind: AcpKind;
  processes: Processes;
  command?: readonly string[];
  models?: Partial<Record<Tier, string>>;
  /** Whether a program of kind `acp` can open web sources. */
  web?: boolean;
  user?: UserSetup;
}): Agent {
  const { kind, processes, command = [kind], models = {}, web = kind !== 'acp', user } = options;
  const program = { processes, command, user, preset: presetFor(kind, command[0] ?? '') };
  return {
    canBrowse: web,
    check: () => checkAcp(program),
    async run(task) {
      const run = await inTemporaryFolder((folder) => runAcp(program, models[task.tier], task, folder));
      return failed(run) ? { usage: {}, failure: run } : run;
    },
  };
}

async function runAcp(
  program: Program,
  model: string | undefined,
  task: AgentTask,
  folder: string,
): Promise<AgentRun> {
  const { preset } = program;
  const givingUp = new AbortController();
  const transcript = createTranscript(preset, task, () => givingUp.abort());
  const scope = { ...task.scope, signal: AbortSignal.any([task.scope.signal, givingUp.signal]) };
  const modelArgs = model !== undefined && preset.modelOption ? [preset.modelOption, model] : [];
  const { result, exit, ran } = await inSession(
    { ...program, command: [...program.command, ...modelArgs] },
    { ...task, scope, listener: transcript, fix: seeLog(task) },
    folder,
    async (agent, session) => {
      const refused =
        model !== undefined && !preset.modelOption && (await chooseModel(agent, session, preset, model));
      if (refused) return refused;
      // A read-only mode would also stop the commands that the step is allowed.
      if (!task.writes && !task.allow?.length) await chooseReadOnlyMode(agent, session, preset);
      return takeTurns(agent, session, task, transcript);
    },
  );
  const { usage } = transcript.meter;
  const fail = (failure: Failure, words?: string): AgentRun => ({
    ...{ usage, failure },
    ran: words === undefined ? ran : { ...ran, output: failedCommand([], undefined, words).output },
  });
  if (task.scope.signal.aborted) return fail(cancelled());
  if (!failed(result)) {
    const unfinished = failureOfTurn(preset, result, task);
    const { answer, said } = transcript.speech;
    return unfinished ? fail(unfinished, result.text) : { usage, answer, text: said };
  }
  // An agent that was told to wait long before it retries does so in silence.
  const setback = givingUp.signal.aborted || exit.ended === 'silent' ? transcript.setback() : undefined;
  return setback ? fail(obstacleFailure(preset, setback), setback.message) : fail(result);
}

const stops: Record<string, string> = {
  max_tokens: 'ran out of tokens',
  max_turn_requests: 'reached its own limit of steps',
  refusal: 'refused the task',
  cancelled: 'cancelled its own turn',
};

const maxErrorLength = 500;

/** For the last turn. Prose is no failure: it is the caller's to have repaired. */
function failureOfTurn(preset: Preset, turn: Turn, task: AgentTask): Failure | undefined {
  const { error, text, hasAnswer, stopReason = '' } = turn;
  if (error !== undefined) return errorFailure(preset, error, seeLog(task));
  // Any agent may pass an error off as its last words. But prose may be about one, so only a short text counts.
  // JSON on an error's own line is its body, and no answer.
  const mayBeError = text.length <= maxErrorLength && !(hasAnswer && text.includes('\n'));
  const obstacle = mayBeError ? obstacleIn(text) : undefined;
  if (obstacle) return obstacleFailure(preset, obstacle);
  const stop = hasAnswer ? undefined : stops[stopReason];
  const said = text ? ` It said: "${oneLine(text.slice(-maxErrorLength), maxErrorLength)}"` : '';
  return stop ? failure('crashed', `${preset.name} ${stop}.${said}`, seeLog(task)) : undefined;
}
