// The Overview page's charts. Lengths are percentages, so a chart stretches with the panel while its text does not.
import type { Amount, OverviewRow, Share } from '../src/api/views/panel-messages.ts';

/** The chart has room for at least this many columns, so that a few tickets do not get very wide ones. */
const minSlots = 12;

export function Bars({ title, shares }: { title: string; shares: Share[] }) {
  const most = Math.max(1, ...shares.map(({ count }) => count));
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <ul class="bars">
        {shares.map(({ label, count, tone }) => (
          <li key={label}>
            <span>{label}</span>
            <svg aria-hidden="true">
              <rect class={tone} width={`${(100 * count) / most}%`} height="100%" rx="2" />
            </svg>
            <span>{count}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

const shapeOf = ({ value, isFloor }: Amount) =>
  value === undefined ? 'unknown' : isFloor ? 'floor' : 'plain';
const legends = { floor: 'at least', unknown: 'not reported' };

/** Draws a column for each ticket. An unknown amount is a dotted line, so that it cannot be mistaken for zero. */
export function Columns({
  title,
  rows,
  measure,
}: {
  title: string;
  rows: OverviewRow[];
  measure: 'time' | 'cost';
}) {
  const known = rows.filter((row) => row[measure].value !== undefined);
  const [top] = known.toSorted((a, b) => (b[measure].value ?? 0) - (a[measure].value ?? 0));
  const slot = 100 / Math.max(rows.length, minSlots);
  const highest = top && `Highest: ${top[measure].text}, ${top.tag}`;
  const shapes = new Set<string>(rows.map((row) => shapeOf(row[measure])));
  return (
    <section class="chart" aria-label={title}>
      <div class="section-head">
        <h2>{title}</h2>
        <span class="quiet">{highest}</span>
      </div>
      {top ? (
        <>
          <svg
            class="plot"
            role="img"
            aria-label={`${title} for each ticket. The table below has the figures.`}
          >
            {rows.toReversed().map((row, index) => {
              const { value, text } = row[measure];
              const height = Math.max(1, (100 * (value ?? 0)) / (top[measure].value || 1));
              const middle = `${(index + 0.5) * slot}%`;
              return (
                <g key={row.id} class={shapeOf(row[measure])}>
                  <title>{`${row.tag}: ${text}`}</title>
                  {value === undefined ? (
                    <line x1={middle} x2={middle} y1="0" y2="100%" />
                  ) : (
                    <rect
                      x={`${(index + 0.15) * slot}%`}
                      width={`${0.7 * slot}%`}
                      y={`${100 - height}%`}
                      height={`${height}%`}
                    />
                  )}
                </g>
              );
            })}
          </svg>
          <p class="legend quiet">
            <span>Each ticket, oldest first</span>
            {Object.entries(legends)
              .filter(([shape]) => shapes.has(shape))
              .map(([shape, label]) => (
                <span key={shape}>
                  <svg class={shape} aria-hidden="true">
                    {shape === 'floor' ? (
                      <rect x="1" y="1" width="8" height="10" />
                    ) : (
                      <line x1="5" x2="5" y2="12" />
                    )}
                  </svg>{' '}
                  {label}
                </span>
              ))}
          </p>
        </>
      ) : (
        <p class="quiet none">Unknown: no agent has reported any.</p>
      )}
    </section>
  );
}
