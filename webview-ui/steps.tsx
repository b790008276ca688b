// The list of a ticket's steps, with the time and cost of each.
import type { PanelStep } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';

const styles: Record<PanelStep['status'], { icon: string; tone: string; label?: string }> = {
  waiting: { icon: 'circle-large-outline', tone: 'ahead', label: 'To come' },
  running: { icon: 'loading', tone: 'running' },
  interrupted: { icon: 'debug-pause', tone: 'held' },
  done: { icon: 'pass', tone: 'done', label: 'Done' },
  skipped: { icon: 'circle-slash', tone: 'ahead' },
};

export function Steps({ steps }: { steps: PanelStep[] }) {
  return (
    <section aria-labelledby="steps">
      <h2 id="steps">Steps</h2>
      <ol class="steps">
        {steps.map(({ label, status, summary, spent }, index) => (
          <li key={index} class={styles[status].tone}>
            <Icon name={styles[status].icon} label={styles[status].label} />
            <strong>{label}</strong>
            <span class="quiet">{summary}</span>
            <span class="quiet spent">{spent}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}
