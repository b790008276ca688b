// Sends tflo's requests in an ACP session: the model, the mode and the prompts.
import { RequestError, type ClientContext } from '@agentclientprotocol/sdk';
import { failure, type Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { oneLine } from '../../../support/text.ts';
import { turnEnd, type Session } from './messages.ts';
import type { Preset } from './presets.ts';
import type { Transcript, Turn } from './transcript.ts';

const maxTurns = 20;

export async function chooseModel(
  agent: ClientContext,
  session: Session,
  { name }: Preset,
  model: string,
): Promise<Result> {
  const { sessionId } = session;
  const option = optionOf(session, 'model');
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

export async function chooseReadOnlyMode(
  agent: ClientContext,
  session: Session,
  preset: Preset,
): Promise<void> {
  const { sessionId, modes } = session;
  const isReadOnly = (id: string) => preset.readOnlyMode?.test(id);
  const option = optionOf(session, 'mode');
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
  for (let count = 1; ; count++) {
    const end = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    const turn = transcript.endTurn(turnEnd.parse(end));
    if (turn.hasAnswer || turn.error !== undefined || turn.refusal === undefined || count === maxTurns)
      return turn;
    text = `A tool call was refused. ${turn.refusal} Nobody is here to ask, so do not try it again in any form. Go on with the task without it, and end with the JSON object that was asked for.`;
  }
}

function optionOf(
  { configOptions }: Session,
  category: string,
): { id: string; values: string[] } | undefined {
  const option = configOptions?.find((each) => (each.category ?? each.id) === category);
  // The choices may come in groups.
  const choices = option?.options?.flatMap((each) => each.options ?? [each]) ?? [];
  return option && { id: option.id, values: choices.flatMap(({ value }) => value ?? []) };
}
