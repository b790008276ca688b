// Sends messages to the extension and receives its messages. It also stores the panel's state across reloads.
import {
  panelStateSchema,
  toPanelSchema,
  type FromPanel,
  type PanelState,
  type TicketTarget,
  type ToPanel,
} from '../src/api/views/panel-messages.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

const api = acquireVsCodeApi();

export function send(message: FromPanel): void {
  api.postMessage(message);
}

const receivers = new Set<(message: ToPanel) => void>();

window.addEventListener('message', (event: MessageEvent<unknown>) => {
  const { data } = toPanelSchema.safeParse(event.data);
  if (data && event.origin === window.origin) for (const receive of receivers) receive(data);
});

/** Returns a function that stops listening. */
export function listen(receive: (message: ToPanel) => void): () => void {
  receivers.add(receive);
  return () => void receivers.delete(receive);
}

export function keyOf({ folder, id }: TicketTarget): string {
  return JSON.stringify([folder, id]);
}

export function savedState(): PanelState {
  return panelStateSchema.safeParse(api.getState()).data ?? {};
}

export function saveState(change: PanelState): void {
  api.setState({ ...savedState(), ...change });
}
