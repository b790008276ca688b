import { useLayoutEffect, useState } from 'preact/hooks';
import type { LogFilter, LogWindow, TicketTarget } from '../src/api/views/panel-messages.ts';
import { keyOf, listen, send } from './extension.ts';

/** Three blocks are held: the one in sight and its neighbours, so that scrolling finds its rows here. */
const blockRows = 50;

/** The rows around `firstIndex`, or the last ones. The extension sends them again as the journal grows. */
export function useLogWindow(target: TicketTarget, filter: LogFilter, firstIndex: number | undefined) {
  const [log, setLog] = useState<LogWindow>();
  useLayoutEffect(
    () =>
      listen((message) => {
        if (message.type === 'log' && keyOf(message.target) === keyOf(target)) setLog(message.window);
      }),
    [],
  );
  const from =
    firstIndex === undefined ? undefined : Math.max(0, Math.floor(firstIndex / blockRows) - 1) * blockRows;
  useLayoutEffect(
    () => send({ type: 'read-log', target, request: { filter, from, count: 3 * blockRows } }),
    [filter, from],
  );
  return log;
}
