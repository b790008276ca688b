import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LogRow, LogWindow } from '../src/api/views/panel-messages.ts';
import { Icon, Time } from './controls.tsx';

const rowPx = 24;
const visibleRows = 14;
const spareRows = 4;
const maxRowLength = 300;

const styles: Record<LogRow['kind'], { icon: string; label?: string }> = {
  problem: { icon: 'error', label: 'Problem' },
  gate: { icon: 'beaker' },
  step: { icon: 'circle-filled' },
  person: { icon: 'account' },
  routine: { icon: 'circle-small-filled' },
  other: { icon: 'circle' },
};

interface Props {
  log: LogWindow;
  /** The first visible row. Undefined when the list is scrolled to its end and follows new lines. */
  firstIndex: number | undefined;
  onScroll: (firstIndex: number | undefined) => void;
  onChoose: (row: LogRow) => void;
}

/** The log's scrolling list. All rows have the same height, so only the visible ones need to be in the DOM. */
export function Timeline({ log: { matched, from, rows }, firstIndex, onScroll, onChoose }: Props) {
  const list = useRef<HTMLDivElement>(null);
  const [chosenIndex, setChosenIndex] = useState<number>();
  const maxFirstIndex = Math.max(0, matched - visibleRows);
  const first = Math.min(firstIndex ?? maxFirstIndex, maxFirstIndex);
  const start = Math.max(from, first - spareRows);
  const drawn = rows.slice(start - from, Math.max(0, first + visibleRows + spareRows - from));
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
