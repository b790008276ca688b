// The top of a ticket's page: its title, state and buttons, and the banner with advice.
import type { PanelTicket, TicketAction } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';
import { send } from './extension.ts';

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
