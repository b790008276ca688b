// The Log section of a ticket's page: the journal's entries, with a filter.
import { useLayoutEffect, useState } from 'preact/hooks';
import {
  logFilter,
  maxFilterLength,
  type LogFilter,
  type LogRow,
  type LogWindow,
  type TicketTarget,
} from '../src/api/views/panel-messages.ts';
import { Icon, Select, Time } from './controls.tsx';
import { keyOf, listen, remember, remembered, send } from './extension.ts';
import { Timeline } from './timeline.tsx';

const choices: Record<string, Partial<Record<LogFilter['only'], string>>> = {
  Kind: { problem: 'Problems', step: 'Steps', gate: 'The gate', person: 'Requests' },
  Phase: {
    implementing: 'Implementing',
    verifying: 'Verifying',
    'pr-ready': 'PR-ready',
    escalated: 'Escalated',
  },
};

export function TransitionLog({ target }: { target: TicketTarget }) {
  const [filter, setFilter] = useState<LogFilter>(() => {
    const kept = remembered().filter;
    return kept?.key === keyOf(target) ? kept.value : { text: '', only: 'all' };
  });
  /** Undefined while the log follows its end. */
  const [firstIndex, setFirstIndex] = useState<number>();
  const [chosen, setChosen] = useState<LogRow>();
  const log = useLogWindow(target, filter, firstIndex);
  const change = (part: Partial<Record<keyof LogFilter, string>>) => {
    const value = logFilter.safeParse({ ...filter, ...part }).data ?? filter;
    remember({ filter: { key: keyOf(target), value } });
    setFilter(value);
    setFirstIndex(undefined);
    setChosen(undefined);
  };
  const { matched = 0, total = 0 } = log ?? {};

  return (
    <section class="log" aria-labelledby="log">
      <div class="section-head">
        <h2 id="log">
          Log{' '}
          <span class="quiet">
            {matched < total && `${matched.toLocaleString('en')} of `}
            {log && `${total.toLocaleString('en')} ${total === 1 ? 'line' : 'lines'}`}
          </span>
        </h2>
        <div class="filters" role="search">
          <input
            type="text"
            aria-label="Filter the log"
            placeholder="Filter"
            maxLength={maxFilterLength}
            value={filter.text}
            onInput={({ currentTarget }) => change({ text: currentTarget.value })}
          />
          <Select label="Kind or phase" value={filter.only} onChange={(only) => change({ only })}>
            <option value="all">Everything</option>
            {Object.entries(choices).map(([group, labels]) => (
              <optgroup key={group} label={group}>
                {Object.entries(labels).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </optgroup>
            ))}
          </Select>
        </div>
      </div>
      {!log && <p class="quiet none">Reading the journal…</p>}
      {log && matched > 0 && (
        <Timeline
          key={JSON.stringify(log.filter)}
          log={log}
          firstIndex={firstIndex}
          onScroll={setFirstIndex}
          onChoose={setChosen}
        />
      )}
      <p class={log && matched === 0 ? 'quiet none' : 'unseen'} role="status">
        {log && matched === 0 && (log.problem ?? 'No line passes the filter.')}
      </p>
      <div class="log-foot">
        <span class="quiet">{matched > 0 && !chosen && 'Select a line to read it in full.'}</span>
        {firstIndex !== undefined && (
          <button type="button" class="link" onClick={() => setFirstIndex(undefined)}>
            <Icon name="arrow-down" />
            Go to the latest
          </button>
        )}
      </div>
      {chosen && <WholeLine row={chosen} />}
    </section>
  );
}

function WholeLine({ row: { seq, at, from, to, message } }: { row: LogRow }) {
  return (
    <div class="card whole-line">
      <p class="quiet">
        Line {seq} · <Time at={at} hasDay /> · {from === to ? to : `${from} → ${to}`}
      </p>
      <p>{message}</p>
    </div>
  );
}

/** The panel holds three blocks of rows, the visible one and its neighbours, so that scrolling need not wait. */
const blockRows = 50;

/** Requests the rows around `firstIndex`, or the last ones. The extension resends them as the journal grows. */
function useLogWindow(target: TicketTarget, filter: LogFilter, firstIndex: number | undefined) {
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
