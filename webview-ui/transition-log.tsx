// The Log section of a ticket's page: the journal's entries, with a filter.
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import {
  logFilter,
  maxFilterLength,
  type LogFilter,
  type LogRow,
  type LogWindow,
  type TicketTarget,
} from '../src/api/views/panel-messages.ts';
import { Icon, Link, Select, Time } from './controls.tsx';
import { keyOf, listen, saveState, savedState, send } from './extension.ts';

const filterGroups: Record<string, Partial<Record<LogFilter['only'], string>>> = {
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
    const savedFilter = savedState().filter;
    return savedFilter?.key === keyOf(target) ? savedFilter.value : { text: '', only: 'all' };
  });
  /** The first visible row. It is undefined while the log stays scrolled to its end. */
  const [firstIndex, setFirstIndex] = useState<number>();
  const [chosen, setChosen] = useState<LogRow>();
  const log = useLogWindow(target, filter, firstIndex);
  const change = (part: Partial<Record<keyof LogFilter, string>>) => {
    const value = logFilter.safeParse({ ...filter, ...part }).data ?? filter;
    saveState({ filter: { key: keyOf(target), value } });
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
            {Object.entries(filterGroups).map(([group, labels]) => (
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
          <Link icon="arrow-down" onClick={() => setFirstIndex(undefined)}>
            Go to the latest
          </Link>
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

const rowPx = 24;
const visibleRows = 14;
const offscreenRows = 4;
const maxRowLength = 300;

const styles: Record<LogRow['kind'], { icon: string; label?: string }> = {
  problem: { icon: 'error', label: 'Problem' },
  gate: { icon: 'beaker' },
  step: { icon: 'circle-filled' },
  person: { icon: 'account' },
  routine: { icon: 'circle-small-filled' },
  other: { icon: 'circle' },
};

interface TimelineProps {
  log: LogWindow;
  /** The first visible row. Undefined when the list is scrolled to its end and follows new lines. */
  firstIndex: number | undefined;
  onScroll: (firstIndex: number | undefined) => void;
  onChoose: (row: LogRow) => void;
}

/** The log's scrolling list. All rows have the same height, so only the visible ones need to be in the DOM. */
function Timeline({ log: { matched, from, rows }, firstIndex, onScroll, onChoose }: TimelineProps) {
  const list = useRef<HTMLDivElement>(null);
  const [chosenIndex, setChosenIndex] = useState<number>();
  const maxFirstIndex = Math.max(0, matched - visibleRows);
  const first = Math.min(firstIndex ?? maxFirstIndex, maxFirstIndex);
  const start = Math.max(from, first - offscreenRows);
  const drawn = rows.slice(start - from, Math.max(0, first + visibleRows + offscreenRows - from));
  const chosen = chosenIndex === undefined ? undefined : rows[chosenIndex - from];

  useLayoutEffect(() => {
    if (firstIndex === undefined) list.current?.scrollTo({ top: matched * rowPx });
  }, [firstIndex, matched]);
  useEffect(() => chosen && onChoose(chosen), [chosen?.seq]);

  const onKeyDown = (event: KeyboardEvent) => {
    const moves = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -visibleRows,
      PageDown: visibleRows,
      Home: -Infinity,
      End: Infinity,
    };
    const move = new Map(Object.entries(moves)).get(event.key);
    if (move === undefined) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(matched - 1, (chosenIndex ?? first + visibleRows) + move));
    setChosenIndex(index);
    list.current?.scrollTo({ top: Math.min(index, Math.max(first, index + 1 - visibleRows)) * rowPx });
  };

  return (
    <div
      ref={list}
      class="timeline"
      role="listbox"
      tabIndex={0}
      aria-label="Transitions, oldest first"
      aria-busy={drawn.length === 0}
      aria-activedescendant={chosen && drawn.includes(chosen) ? `line-${chosen.seq}` : undefined}
      style={{ '--row': `${rowPx}px`, height: `${Math.min(matched, visibleRows) * rowPx}px` }}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollTop } }) =>
        onScroll(scrollTop > (maxFirstIndex - 0.5) * rowPx ? undefined : Math.round(scrollTop / rowPx))
      }
    >
      <div role="presentation" style={{ height: `${matched * rowPx}px` }}>
        {drawn.map((row, offset) => (
          <div
            key={row.seq}
            id={`line-${row.seq}`}
            class={`line ${row.kind}`}
            role="option"
            aria-selected={row === chosen}
            aria-posinset={start + offset + 1}
            aria-setsize={matched}
            style={{ top: `${(start + offset) * rowPx}px` }}
            onClick={() => setChosenIndex(start + offset)}
          >
            <Time at={row.at} />
            <span class="mark">
              <Icon name={styles[row.kind].icon} label={styles[row.kind].label} />
            </span>
            <span class={row.kind === 'routine' ? 'message quiet' : 'message'}>
              {row.message.slice(0, maxRowLength)}
            </span>
            {row.from !== row.to && <span class="badge">→ {row.to}</span>}
          </div>
        ))}
      </div>
    </div>
  );
}
