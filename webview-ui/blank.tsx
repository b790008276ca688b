// The pages for when there is nothing to show, or nothing yet.
import type { PanelBlank } from '../src/api/views/panel-messages.ts';
import { send } from './extension.ts';
import { Icon } from './controls.tsx';

const buttons = { start: 'Start a Ticket', setup: 'Set Up', demo: 'Try the Demo' };

export function Blank({ blank: { title, message, offers } }: { blank: PanelBlank }) {
  return (
    <div class="blank">
      <Icon name={offers.length > 0 ? 'git-pull-request' : 'warning'} />
      <h1>{title}</h1>
      <p class="quiet">{message}</p>
      <div class="buttons">
        {offers.map((command, index) => (
          <vscode-button key={command} secondary={index > 0} onClick={() => send({ type: 'begin', command })}>
            {buttons[command]}
          </vscode-button>
        ))}
      </div>
    </div>
  );
}

export function Loading() {
  return (
    <div class="blank loading" role="status">
      <Icon name="loading" />
      <h1>Reading the journal…</h1>
    </div>
  );
}
