// The Overview page, with figures and charts for a project's tickets.
import type { Amount, OverviewRow, PanelOverview, Share } from '../src/api/views/panel-messages.ts';
import { Icon, Link } from './controls.tsx';
import { send } from './extension.ts';

export function Overview({ overview }: { overview: PanelOverview }) {
  const { project, scope, figures, outcomes, attempts, rows } = overview;
  if (rows.length === 0)
    return (
      <div class="blank">
        <Icon name="graph" />
        <h1>No ticket has been started here yet</h1>
        <p class="quiet">Once one has, this page charts outcomes, attempts, time and cost.</p>
      </div>
    );
  return (
    <>
      <header>
        <h1>
          Overview <span class="quiet">{project}</span>
        </h1>
        <p class="facts">{scope}</p>
      </header>
      <dl class="figures">
        {figures.map(({ label, value, note }) => (
          <div key={label} class="card">
            <dt>{label}</dt>
            <dd class="value">{value}</dd>
            <dd class="quiet">{note}</dd>
          </div>
        ))}
      </dl>
      {outcomes.length > 0 && (
        <div class="columns">
          <BarChart title="Outcomes" shares={outcomes} />
          <BarChart title="Attempts at the gate" shares={attempts} />
        </div>
      )}
      <div class="columns">
        <ColumnChart title="Time at work" rows={rows} measure="time" />
        <ColumnChart title="Cost" rows={rows} measure="cost" />
      </div>
      <Table overview={overview} />
    </>
  );
}

function Table({ overview: { target, rows } }: { overview: PanelOverview }) {
  return (
    <section aria-labelledby="by-ticket">
      <h2 id="by-ticket">
        By ticket <span class="quiet">newest first</span>
      </h2>
      <table aria-labelledby="by-ticket">
        <thead>
          <tr>
            {['Ticket', 'Outcome', 'Attempts', 'Time', 'Cost'].map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ id, tag, title, isRecent, outcome, attempts, time, cost }) => (
            <tr key={id}>
              <th scope="row">
                {isRecent ? (
                  <Link onClick={() => send({ type: 'show', target: { folder: target.folder, id } })}>
                    {tag}
                  </Link>
                ) : (
                  <span class="quiet">{tag}</span>
                )}{' '}
                {title}
              </th>
              <td>{outcome}</td>
              <td>{attempts}</td>
              <td>{time.text}</td>
              <td class={cost.value === undefined ? 'quiet' : undefined}>{cost.text}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** The chart has room for at least this many columns, so that a few tickets do not get very wide ones. */
const minSlots = 12;

/** Lengths are percentages, so a chart stretches with the panel while its text does not. */
function BarChart({ title, shares }: { title: string; shares: Share[] }) {
  const maxCount = Math.max(1, ...shares.map(({ count }) => count));
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <ul class="bars">
        {shares.map(({ label, count, tone }) => (
          <li key={label}>
            <span>{label}</span>
            <svg aria-hidden="true">
              <rect class={tone} width={`${(100 * count) / maxCount}%`} height="100%" rx="2" />
            </svg>
            <span>{count}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** `floor` marks an amount that is only a lower bound. */
const shapeOf = ({ value, isFloor }: Amount) =>
  value === undefined ? 'unknown' : isFloor ? 'floor' : 'plain';
const legends = { floor: 'at least', unknown: 'not reported' };

/** Draws a column for each ticket. An unknown amount is a dotted line, so that it cannot be mistaken for zero. */
function ColumnChart(props: { title: string; rows: OverviewRow[]; measure: 'time' | 'cost' }) {
  const { title, rows, measure } = props;
  const known = rows.filter((row) => row[measure].value !== undefined);
  const [highestRow] = known.toSorted((a, b) => (b[measure].value ?? 0) - (a[measure].value ?? 0));
  const slotPercent = 100 / Math.max(rows.length, minSlots);
  const highest = highestRow && `Highest: ${highestRow[measure].text}, ${highestRow.tag}`;
  const shapes = new Set<string>(rows.map((row) => shapeOf(row[measure])));
  return (
    <section class="chart" aria-label={title}>
      <div class="section-head">
        <h2>{title}</h2>
        <span class="quiet">{highest}</span>
      </div>
      {highestRow ? (
        <>
          <svg
            class="plot"
            role="img"
            aria-label={`${title} for each ticket. The table below has the figures.`}
          >
            {rows.toReversed().map((row, index) => {
              const { value, text } = row[measure];
              const height = Math.max(1, (100 * (value ?? 0)) / (highestRow[measure].value || 1));
              const middle = `${(index + 0.5) * slotPercent}%`;
              return (
                <g key={row.id} class={shapeOf(row[measure])}>
                  <title>{`${row.tag}: ${text}`}</title>
                  {value === undefined ? (
                    <line x1={middle} x2={middle} y1="0" y2="100%" />
                  ) : (
                    <rect
                      x={`${(index + 0.15) * slotPercent}%`}
                      width={`${0.7 * slotPercent}%`}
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
