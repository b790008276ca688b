// Exchanges JSON-RPC messages with an ACP agent over its standard input and output.
import {
  client,
  RequestError,
  type AnyMessage,
  type ClientContext,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import type { Processes, ProcessResult, UntrustedSpec } from '../../../model/ports/processes.ts';
import { parseJsonObject } from '../../../support/json.ts';
import { withSignal } from '../program.ts';
import { tailOfText } from '../progress.ts';
import { notification, permissionRequest, type PermissionRequest, type Update } from './messages.ts';

export interface Listener {
  onUpdate(update: Update): void;
  onPermission(request: PermissionRequest): RequestPermissionResponse;
  onErrorLine(line: string): void;
  isBusy(): boolean;
}

export interface ConversationResult<T> {
  exit: ProcessResult;
  /** The conversation's result, or the agent's error. Both are absent if the program exited first. */
  value?: T;
  error?: RequestError;
  /** The end of what the program printed outside the protocol. */
  otherOutput: string;
}

const maxQueuedMessages = 1000;

/** Starts the program, runs the conversation, and then stops the program and its descendants. */
export async function converse<T>(
  processes: Processes,
  spec: Omit<UntrustedSpec, 'kind'>,
  listener: Listener | undefined,
  conversation: (agent: ClientContext) => Promise<T>,
): Promise<ConversationResult<T>> {
  const done = new AbortController();
  const pendingIds = new Set<unknown>();
  const state = { otherOutput: '', isQueueFull: false, hasExited: false };
  let incoming: ReadableStreamDefaultController<AnyMessage> | undefined;
  let conversationEnd: Promise<{ value?: T; thrown?: unknown }> | undefined;
  let send: (message: object) => void = () => undefined;

  function onStart(sendText: (text: string) => void): void {
    send = (message) => sendText(`${JSON.stringify(message)}\n`);
    const readable = new ReadableStream<AnyMessage>({
      start: (controller) => void (incoming = controller),
      cancel: () => void (incoming = undefined),
    });
    const writable = new WritableStream<AnyMessage>({
      write(message) {
        if ('method' in message && 'id' in message) pendingIds.add(message.id);
        send(message);
      },
    });
    conversationEnd = client({ name: 'tflo' })
      .onRequest('session/request_permission', permissionRequest, ({ params }) =>
        listener ? listener.onPermission(params) : { outcome: { outcome: 'cancelled' } },
      )
      .connectWith({ readable, writable }, conversation)
      .then(
        (value) => ({ value }),
        (thrown: unknown) => (thrown instanceof RequestError || !state.hasExited ? { thrown } : {}),
      )
      .finally(() => done.abort());
  }

  function onOtherOutput(line: string): void {
    state.otherOutput = tailOfText(`${state.otherOutput}\n${line}`, 4000);
  }

  // Updates are handled synchronously here. The SDK takes one message at a time, so a flood would queue up in it.
  function onLine(line: string): void {
    if (done.signal.aborted) return;
    const message = line.startsWith('{') ? parseJsonObject(line) : undefined;
    if (message?.jsonrpc !== '2.0') {
      // A request that was cut at the size limit must still be answered, or the agent would wait for ever.
      const id = /^\{(?:"jsonrpc":"2\.0",)?"id":(\d+|"[\w-]*"),"method"/.exec(line)?.[1];
      const error = { code: -32600, message: 'The request is too large.' };
      return id ? send({ jsonrpc: '2.0', id: JSON.parse(id) as unknown, error }) : onOtherOutput(line);
    }
    if (!('id' in message)) {
      const update = notification.safeParse(message.params).data?.update;
      if (update && message.method === 'session/update') listener?.onUpdate(update);
    } else if ('method' in message || pendingIds.delete(message.id)) {
      incoming?.enqueue(message as AnyMessage);
      state.isQueueFull = (incoming?.desiredSize ?? 0) < -maxQueuedMessages;
      if (state.isQueueFull) done.abort();
    }
  }

  const exit = await processes
    .runUntrusted({
      kind: 'agent',
      ...{ ...spec, onStart, onLine },
      isBusy: () => listener?.isBusy() === true,
      scope: withSignal(spec.scope, done.signal),
      onErrorLine(line) {
        onOtherOutput(line);
        if (!done.signal.aborted) listener?.onErrorLine(line);
      },
    })
    .finally(() => {
      state.hasExited = true;
      incoming?.close();
    });
  const { value, thrown } = (await conversationEnd) ?? {};
  if (thrown instanceof Error && !(thrown instanceof RequestError)) throw thrown;
  const error = thrown instanceof RequestError ? thrown : undefined;
  const { isQueueFull, otherOutput } = state;
  return { exit: isQueueFull ? { ...exit, ended: 'flooded' } : exit, value, error, otherOutput };
}
