// Reads an ACP agent's updates into a summary of the run: its messages, its usage and its errors.
import type { AgentTask } from '../../../model/ports/agent.ts';
import { addUsage, type Usage } from '../../../model/usage.ts';
import { oneLine } from '../../../support/text.ts';
import { withoutEarlierTurns } from '../continuing.ts';
import { lastJsonObject, type JsonObject } from '../last-json.ts';
import type { Obstacle } from '../obstacles.ts';
import { asActivity, tailOfText } from '../progress.ts';
import { trackCalls } from './calls.ts';
import type { Listener } from './connection.ts';
import { assessModelError } from './errors.ts';
import type { TurnEnd, Update } from './messages.ts';
import { findRefusal, selectOption } from './permissions.ts';
import type { Preset } from './presets.ts';

export interface Turn {
  stopReason?: string;
  /** The turn's last message. */
  text: string;
  hasAnswer: boolean;
  /** The reason for the turn's last refused tool call. */
  refusal?: string;
  /** An error that the agent reported as its last message. */
  error?: string;
}

/** The summary's size does not grow with the run. */
export interface Transcript extends Listener {
  messages: MessageCollector;
  meter: { usage: Usage };
  /** The model error that the agent is retrying, if it has made no progress since. */
  modelError(): Obstacle | undefined;
  /** Updates before the first turn replay a loaded session, and are ignored. */
  beginTurn(): void;
  /** Whether the model has said or done anything in this turn. */
  hasTurnBegun(): boolean;
  hasModelReplied: boolean;
  /** Called whenever it does. */
  onProgress?: () => unknown;
  endTurn(end: TurnEnd): Turn;
}

export function createTranscript(preset: Preset, task: AgentTask, giveUp: () => void): Transcript {
  const messages = new MessageCollector();
  const meter = createMeter(preset, task);
  const calls = trackCalls(task);
  let turn: Pick<Turn, 'refusal' | 'error'> = {};
  let isPrompted = false;
  let hasTurnBegun = false;
  let failureStreak: { count: number; obstacle: Obstacle } | undefined;

  function readModelError(text: string): boolean {
    const message = preset.modelError?.exec(text.slice(0, 4000))?.[1];
    if (message === undefined) return false;
    const count = (failureStreak?.count ?? 0) + 1;
    const { obstacle, isHopeless } = assessModelError(message, count);
    failureStreak = { count, obstacle };
    if (isHopeless) giveUp();
    else task.onActivity(oneLine(`The model failed: ${message}`));
    return true;
  }

  function noteReply(): void {
    hasTurnBegun = transcript.hasModelReplied = true;
    transcript.onProgress?.();
  }

  function readChunk(text: string): void {
    // In the middle of a message, the same words may be the model's own.
    if (messages.current === '' && preset.notice?.test(text)) return task.onActivity(asActivity(text));
    failureStreak = undefined;
    turn.error = preset.errorNotice?.exec(text)?.[1];
    if (turn.error === undefined) noteReply();
    messages.add(text);
  }

  const transcript: Transcript = {
    ...{
      messages,
      meter,
      hasModelReplied: false,
      hasTurnBegun: () => hasTurnBegun,
      modelError: () => failureStreak?.obstacle,
    },
    onErrorLine: readModelError,
    isBusy: () => calls.isRunningCommand() && failureStreak === undefined,
    beginTurn() {
      [isPrompted, hasTurnBegun] = [true, false];
    },
    onUpdate(update) {
      if (!isPrompted) return;
      switch (update.sessionUpdate) {
        case 'agent_message_chunk':
          return readChunk(update.content.text);
        case 'agent_thought_chunk':
          if (!readModelError(update.content.text)) failureStreak = undefined;
          return;
        case 'usage_update':
          return meter.read(update);
        case 'tool_call':
          failureStreak = turn.error = undefined;
          messages.endMessage(task.onActivity);
          noteReply();
          return calls.read(update);
        case 'tool_call_update':
          return calls.read(update);
      }
    },
    onPermission(request) {
      const mayGrant = request.options.some(({ kind }) => kind === 'allow_once');
      const reason = calls.ask(
        request.toolCall,
        (call) => findRefusal(call, task) ?? (mayGrant ? undefined : 'It could only be allowed for good.'),
      );
      turn.refusal = reason ?? turn.refusal;
      return selectOption(request, reason === undefined);
    },
    endTurn(end) {
      meter.endTurn(end);
      calls.endTurn();
      const ended = { ...turn, ...messages.endMessage(task.onActivity), stopReason: end.stopReason };
      turn = {};
      return ended;
    },
  };
  return transcript;
}

/** The step's JSON answer must fit in this many characters. */
const maxMessageLength = 1024 * 1024;

/** Assembles the model's text from chunks. A message ends at a tool call or at the end of the turn. */
class MessageCollector {
  /** The end of all the text so far. */
  recentText = '';
  answer?: JsonObject;
  /** The message that has not ended yet. */
  current = '';

  add(chunk: string): void {
    this.current += chunk;
    if (this.current.length > 2 * maxMessageLength) this.current = this.current.slice(-maxMessageLength);
  }

  endMessage(onActivity: (text: string) => void): { text: string; hasAnswer: boolean } {
    const text = this.current.trim();
    this.current = '';
    if (!text) return { text, hasAnswer: false };
    const answer = lastJsonObject(text);
    this.answer = answer ?? this.answer;
    this.recentText = tailOfText(`${this.recentText}\n\n${text}`);
    onActivity(answer && /^(?:\{|```)/.test(text) ? 'Answer' : asActivity(text));
    return { text, hasAnswer: answer !== undefined };
  }
}

/** Adds up usage. Agents report 0 for what they do not know, such as a model's price, so a 0 is ignored. */
function createMeter({ tokenScope }: Preset, { onUsage, conversation }: AgentTask) {
  let earlierTokens = 0;
  const setUsage = ({ tokens, usd }: Usage) => {
    if (!tokens && !usd) return;
    meter.usage = { ...meter.usage, ...addUsage({ tokens: tokens || undefined, usd: usd || undefined }) };
    onUsage?.(meter.usage);
  };
  const meter = {
    usage: addUsage(),
    read({ used, cost }: Extract<Update, { sessionUpdate: 'usage_update' }>): void {
      // For other agents, `used` is only the size of the context.
      const tokens = tokenScope === 'turn' && used ? (meter.usage.tokens ?? 0) + used : undefined;
      const total = { usd: cost?.currency === 'USD' ? cost.amount : undefined };
      setUsage({ tokens, ...withoutEarlierTurns(total, conversation?.usage) });
    },
    endTurn({ usage }: TurnEnd): void {
      // A count that covers only the last call would be far too low for the whole run.
      if (tokenScope === 'last-call') return;
      const earlierRuns = tokenScope === 'session' ? conversation?.usage : undefined;
      if (usage?.totalTokens)
        setUsage(withoutEarlierTurns({ tokens: earlierTokens + usage.totalTokens }, earlierRuns));
      if (tokenScope === 'turn') earlierTokens = meter.usage.tokens ?? 0;
    },
  };
  return meter;
}
