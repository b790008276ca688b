// The Proof section of a ticket's page. It keeps what tflo ran apart from what a model judged.
// `unshown` holds the rules that could not be applied, and `pointers` the places that a reviewer should look at.
import type { PanelProof, ProofItem, ProofRule, TicketTarget } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';
import { send } from './extension.ts';
import { Screenshots } from './screenshots.tsx';

const styles: Record<ProofItem['status'], { icon: string; tone: string; label: string }> = {
  passed: { icon: 'check', tone: 'done', label: 'Passed' },
  failed: { icon: 'error', tone: 'failed', label: 'Failed' },
  excepted: { icon: 'warning', tone: 'held', label: 'Excepted' },
  'not-shown': { icon: 'dash', tone: 'ahead', label: 'Not shown' },
  noted: { icon: 'info', tone: 'ahead', label: 'Note' },
};

export function ProofView({ proof, target }: { proof: PanelProof; target: TicketTarget }) {
  const { pass, verdict, about, ran, judged, unshown, criteria, exceptions, redToGreen, pointers } = proof;
  const rules = (all: ProofRule[]) => (
    <ul class="marks">
      {all.map((rule) => (
        <Rule key={rule.name} rule={rule} target={target} />
      ))}
    </ul>
  );
  const list = (heading: string, items: ProofItem[], Heading: 'h3' | 'h4' = 'h4') =>
    items.length > 0 && (
      <>
        <Heading>{heading}</Heading>
        <Items items={items} target={target} />
      </>
    );
  const commands = ran.filter(({ status }) => status === 'passed').flatMap(({ runs }) => runs);
  return (
    <section class="proof" aria-labelledby="proof">
      <h2 id="proof">Proof {proof.isPast && <span class="quiet">from the last gate run</span>}</h2>
      <div class={`banner verdict ${proof.isPast ? 'ahead' : pass ? 'done' : 'failed'}`}>
        <Icon name={pass ? 'verified-filled' : 'error'} />
        <p>
          <strong>{verdict}.</strong> <span class="quiet">{about}</span>
        </p>
      </div>
      {exceptions.length > 0 && <div class="card exceptions">{list('Exceptions', exceptions, 'h3')}</div>}
      {proof.screenshotsKey && <Screenshots target={target} version={proof.screenshotsKey} />}
      <div class="columns">
        <div class="card by-tflo">
          <h3>
            <Icon name="beaker" /> tflo ran these <span class="quiet">in a clean worktree</span>
          </h3>
          {rules(ran)}
          {commands.length > 0 && (
            <details class="commands">
              <summary>The commands behind these</summary>
              <CommandRuns runs={commands} />
            </details>
          )}
          {list('Fails without this change, passes with it', redToGreen)}
          {list("The reviewer's challenges", proof.challenges)}
          {list('Worth a look', pointers)}
        </div>
        {judged.length + criteria.length + unshown.length > 0 && (
          <div class="stack">
            {judged.length + criteria.length > 0 && (
              <div class="card by-model">
                <h3>
                  <Icon name="sparkle" /> A model judged these <span class="quiet">an opinion</span>
                </h3>
                {rules(judged)}
                {list('Acceptance criteria', criteria)}
              </div>
            )}
            {unshown.length > 0 && (
              <div class="card unshown">
                <h3>
                  <Icon name="circle-slash" /> Not shown <span class="quiet">neither passed nor failed</span>
                </h3>
                {rules(unshown)}
              </div>
            )}
          </div>
        )}
      </div>
    </section>
  );
}

function Rule({ rule, target }: { rule: ProofRule; target: TicketTarget }) {
  const { name, status, summary, runs, findings } = rule;
  const { icon, tone, label } = styles[status];
  return (
    <li class={tone}>
      <Icon name={icon} label={label} />
      <div>
        <p class="rule">
          <strong>{name}</strong>{' '}
          <span>
            {summary} {status === 'excepted' && <span class="quiet">(excepted)</span>}
          </span>
        </p>
        {findings.length > 0 && <Items items={findings} target={target} />}
        {status !== 'passed' && <CommandRuns runs={runs} />}
      </div>
    </li>
  );
}

function CommandRuns({ runs }: { runs: ProofRule['runs'] }) {
  return (
    <>
      {runs.map(({ command, result }, index) => (
        <p key={index} class="quiet run">
          <code>{command}</code> {result}
        </p>
      ))}
    </>
  );
}

function Items({ items, target }: { items: ProofItem[]; target: TicketTarget }) {
  return (
    <ul class="marks">
      {items.map(({ status, text, note, place, output, outputLabel = 'Output' }, index) => (
        <li key={index} class={styles[status].tone}>
          <Icon name={styles[status].icon} label={styles[status].label} />
          <div>
            {text} {note && <span class="quiet">({note}) </span>}
            {place && (
              <button
                type="button"
                class="link place"
                onClick={() => send({ type: 'open-place', target, place })}
              >
                {place.line === undefined ? place.file : `${place.file}:${place.line}`}
              </button>
            )}
            {output && (
              <details>
                <summary>{outputLabel}</summary>
                <pre tabIndex={0}>{output}</pre>
              </details>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
