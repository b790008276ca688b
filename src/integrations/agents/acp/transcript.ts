import type { AgentTask } from '../../../model/ports/agent.ts';
import { oneLine } from '../../../support/text.ts';
import type { Obstacle } from '../obstacles.ts';
import { asActivity } from '../progress.ts';
import { followCalls } from './calls.ts';
import type { Listener } from './connection.ts';
import { judgeSetback } from './errors.ts';
import type { TurnEnd } from './messages.ts';
import { createMeter, type Meter } from './meter.ts';
import { choose, objection } from './permissions.ts';
import type { Preset } from './presets.ts';
import { followSpeech, type Speech } from './speech.ts';

export interface Turn {
  stopReason?: string;
  /** Its last message, and whether that held an answer. */
  text: string;
  hasAnswer: boolean;
  /** Why the last call to be refused was. */
  refusal?: string;
  /** An error that the agent passed off as its last words. */
  error?: string;
}

/** What is worth keeping of a run. Its size does not grow with the run. */
export interface Transcript extends Listener {
  speech: Speech;
  meter: Meter;
  /** What the agent is retrying, if it has got no further since. */
  setback(): Obstacle | undefined;
  endTurn(end: TurnEnd): Turn;
}

export function createTranscript(preset: Preset, task: AgentTask, giveUp: () => void): Transcript {
  const speech = followSpeech(task.onActivity);
  const meter = createMeter(preset.tokens, task.onUsage);
  const calls = followCalls(task);
  let turn: Pick<Turn, 'refusal' | 'error'> = {};
  let failing: { count: number; obstacle: Obstacle } | undefined;

  function readSetback(text: string): boolean {
    const message = preset.setback?.exec(text.slice(0, 4000))?.[1];
    if (message === undefined) return false;
    const count = (failing?.count ?? 0) + 1;
    const { obstacle, isHopeless } = judgeSetback(message, count);
    failing = { count, obstacle };
    if (isHopeless) giveUp();
    else task.onActivity(oneLine(`The model failed: ${message}`));
    return true;
  }

  function readChunk(text: string): void {
    // In mid-message, the same words may be the model's own.
    if (!speech.isMidMessage() && preset.notice?.test(text)) return task.onActivity(asActivity(text));
    failing = undefined;
    turn.error = preset.errorNotice?.exec(text)?.[1];
    speech.add(text);
  }

  return {
    ...{ speech, meter, setback: () => failing?.obstacle },
    onErrorLine: readSetback,
    isBusy: () => calls.isRunningCommand() && failing === undefined,
    onUpdate(update) {
      switch (update.sessionUpdate) {
        case 'agent_message_chunk':
          return readChunk(update.content.text);
        case 'agent_thought_chunk':
          if (!readSetback(update.content.text)) failing = undefined;
          return;
        case 'usage_update':
          return meter.read(update);
        case 'tool_call':
          failing = turn.error = undefined;
          speech.endMessage();
          return calls.read(update);
        case 'tool_call_update':
          return calls.read(update);
      }
    },
    onPermission(request) {
      const mayGrant = request.options.some(({ kind }) => kind === 'allow_once');
      const reason = calls.ask(
        request.toolCall,
        (call) => objection(call, task) ?? (mayGrant ? undefined : 'It could only be allowed for good.'),
      );
      turn.refusal = reason ?? turn.refusal;
      return choose(request, reason === undefined);
    },
    endTurn(end) {
      meter.endTurn(end);
      calls.endTurn();
      const ended = { ...turn, ...speech.endMessage(), stopReason: end.stopReason };
      turn = {};
      return ended;
    },
  };
}
