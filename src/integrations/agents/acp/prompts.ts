// Prompts an ACP agent until it has answered. The protocol has no message in mid-turn, so a message cancels the turn,
// and is the next prompt.
import type { ClientContext } from '@agentclientprotocol/sdk';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { turnEnd, type Session } from './messages.ts';
import type { Transcript, Turn } from './transcript.ts';

const maxRefusals = 20;

/** Takes messages from now on, so that one which comes while the program starts does not stop it. */
export function createPrompter(task: AgentTask, transcript: Transcript) {
  const unread: string[] = [];
  let isListening = true;
  let cancelTurn: (() => void) | undefined;
  // A turn that is cancelled before the model has begun to reply may be dropped, together with its prompt.
  const interrupt = () => unread.length > 0 && transcript.hasTurnBegun() && cancelTurn?.();
  transcript.onProgress = interrupt;
  task.onListening?.((text) => {
    if (isListening) unread.push(text);
    interrupt();
    return isListening;
  });

  async function prompt(agent: ClientContext, { sessionId }: Session, first: string[]): Promise<Turn> {
    const text = [...first, ...unread.splice(0)].join('\n\n');
    cancelTurn = () => {
      cancelTurn = undefined;
      // If the program has ended, the prompt reports that.
      agent.notify('session/cancel', { sessionId }).catch(() => undefined);
    };
    transcript.beginTurn();
    const end = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    cancelTurn = undefined;
    return transcript.endTurn(turnEnd.parse(end));
  }

  /** Returns the last turn. Some agents end their turn when a call is refused, so they are prompted to continue. */
  return async function promptUntilDone(agent: ClientContext, session: Session): Promise<Turn> {
    let texts = [task.prompt];
    for (let refusals = 0; ;) {
      const turn = await prompt(agent, session, texts);
      if (unread.length > 0) {
        // What the model answered before it had the message no longer counts.
        transcript.messages.answer = undefined;
        texts = [];
        continue;
      }
      isListening =
        !turn.hasAnswer && turn.error === undefined && turn.refusal !== undefined && ++refusals < maxRefusals;
      if (!isListening) return turn;
      texts = [
        `A tool call was refused. ${turn.refusal ?? ''} Nobody is here to ask, so do not try it again in any form. Go on with the task without it, and end with the JSON object that was asked for.`,
      ];
    }
  };
}
