// The Overview page, with figures and charts for a project's tickets.
import type { PanelOverview } from '../src/api/views/panel-messages.ts';
import { Bars, Columns } from './charts.tsx';
import { Icon } from './controls.tsx';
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
          <Bars title="Outcomes" shares={outcomes} />
          <Bars title="Attempts at the gate" shares={attempts} />
        </div>
      )}
      <div class="columns">
        <Columns title="Time at work" rows={rows} measure="time" />
        <Columns title="Cost" rows={rows} measure="cost" />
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
                  <button
                    type="button"
                    class="link"
                    onClick={() => send({ type: 'show', target: { folder: target.folder, id } })}
                  >
                    {tag}
                  </button>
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
