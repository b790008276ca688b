import type { PanelTicket, PhaseBox } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';

const styles: Record<PhaseBox['status'], { icon: string; label: string }> = {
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
  const here = escalation?.status === 'live' ? stages.findLastIndex(({ status }) => status !== 'ahead') : -1;
  const sideOf = (index: number) => (index === 0 ? 'first' : index === stages.length - 1 ? 'last' : 'middle');
  return (
    <figure class="lifecycle" aria-label="Lifecycle" style={{ '--count': stages.length }}>
      <ol class="stages" aria-label="Phases">
        {stages.map(({ label, status, detail }, index) => (
          <li
            key={label}
            class={status === 'skipped' ? 'ahead' : status}
            aria-current={status === 'running' || status === 'held' || index === here ? 'step' : undefined}
          >
            <Icon name={styles[status].icon} label={styles[status].label} />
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
            <span key={label} class={`leg ${sideOf(index)} ${index === here ? 'live' : ''}`} />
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
