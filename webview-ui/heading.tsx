// The top of a ticket's page: its title, state and buttons, the diagram of its phases, and the banner with advice.
import type { PanelTicket, PhaseBox, TicketAction } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';
import { send } from './extension.ts';

/** A ticket's mood is its state, reduced to what decides an icon and a colour. */
const moods: Record<PanelTicket['mood'], { icon: string; adviceTitle?: string }> = {
  running: { icon: 'loading' },
  asking: { icon: 'question' },
  offline: {
    icon: 'debug-disconnect',
    adviceTitle: 'A service is out of reach. tflo will try again by itself.',
  },
  waiting: { icon: 'watch', adviceTitle: 'tflo will go on by itself.' },
  held: { icon: 'debug-pause' },
  failed: { icon: 'error' },
  done: { icon: 'pass-filled' },
};

/** `answer` has no button, because the page shows the question's form instead. */
const buttons: Record<Exclude<TicketAction, 'answer'>, string> = {
  resume: 'Resume',
  implement: 'Implement',
  verify: 'Verify',
  createPr: 'Create Pull Request',
  pause: 'Pause',
  rework: 'Rework',
  openPullRequest: 'Open Pull Request',
  openSummary: 'Open Summary',
  openWorktree: 'Open Worktree',
  openCard: 'Open Ticket',
  abort: 'Abort',
};

export function Heading({ ticket }: { ticket: PanelTicket }) {
  const { target, tag, title, type, branch, base, state, mood, cost, actions } = ticket;
  const primary = actions.find((action) =>
    ['resume', 'verify', 'openPullRequest', 'openSummary'].includes(action),
  );
  return (
    <header>
      <h1>
        <span class="quiet">{tag}</span> {title}
      </h1>
      <p class="facts">
        <span class={`state ${mood}`} role="status">
          <Icon name={moods[mood].icon} /> {state}
        </span>
        <span>{type}</span>
        {branch && (
          <span class="branch">
            <Icon name="git-branch" label="Branch" /> {branch} → {base}
          </span>
        )}
        {cost && <span>{cost}</span>}
      </p>
      <div class="buttons">
        {actions
          .filter((action) => action !== 'answer')
          .toSorted((a, b) => Number(b === primary) - Number(a === primary))
          .map((action) => (
            <vscode-button
              key={action}
              secondary={action !== primary}
              onClick={() => send({ type: 'ticket-action', target, action })}
            >
              {buttons[action]}
            </vscode-button>
          ))}
      </div>
    </header>
  );
}

export function Advice({ ticket: { advice, mood } }: { ticket: PanelTicket }) {
  const { icon, adviceTitle } = moods[mood];
  return (
    <div class={`banner advice ${mood}`}>
      <Icon name={mood === 'done' || mood === 'running' ? 'info' : icon} />
      <p>
        {adviceTitle && <strong>{adviceTitle}</strong>}
        {advice}
      </p>
    </div>
  );
}

const phaseStyles: Record<PhaseBox['status'], { icon: string; label: string }> = {
  ahead: { icon: 'circle-large-outline', label: 'To come' },
  running: { icon: 'loading', label: 'Running' },
  held: { icon: 'debug-pause', label: 'On hold' },
  failed: { icon: 'error', label: 'Not passed' },
  skipped: { icon: 'circle-slash', label: 'Skipped' },
  done: { icon: 'pass-filled', label: 'Done' },
};

/** The diagram of a ticket's phases. Its boxes and labels are real text in reading order, and CSS draws the lines. */
export function Lifecycle({ ticket: { stages, retry, escalation } }: { ticket: PanelTicket }) {
  // The escalation is drawn at the last phase reached. That may come after a failed Verify, as it does for a draft.
  const escalatedIndex =
    escalation?.status === 'live' ? stages.findLastIndex(({ status }) => status !== 'ahead') : -1;
  const positionOf = (index: number) =>
    index === 0 ? 'first' : index === stages.length - 1 ? 'last' : 'middle';
  return (
    <figure class="lifecycle" aria-label="Lifecycle" style={{ '--count': stages.length }}>
      <ol class="stages" aria-label="Phases">
        {stages.map(({ label, status, detail }, index) => (
          <li
            key={label}
            class={status === 'skipped' ? 'ahead' : status}
            aria-current={
              status === 'running' || status === 'held' || index === escalatedIndex ? 'step' : undefined
            }
          >
            <Icon name={phaseStyles[status].icon} label={phaseStyles[status].label} />
            <strong>{label}</strong>
            <span class="quiet">{detail}</span>
          </li>
        ))}
      </ol>
      {retry && (
        <p class={`retry ${retry.status}`}>
          <span class="unseen">If Verify fails, the work goes back to Implement. </span>
          <span class="label">{retry.label}</span>
        </p>
      )}
      {escalation && (
        <p class={`detour ${escalation.status}`}>
          {stages.map(({ label }, index) => (
            <span key={label} class={`leg ${positionOf(index)} ${index === escalatedIndex ? 'live' : ''}`} />
          ))}
          <span class="unseen">Any phase can stop for a person, and go on with the answer. </span>
          <span class="label">
            <Icon name="account" /> {escalation.label}
          </span>
        </p>
      )}
    </figure>
  );
}
