// The entry point of the panel, which is built as dist/panel.js. It shows the page that the extension last sent.
import '@vscode-elements/elements/dist/vscode-button/index.js';
import '@vscode-elements/elements/dist/vscode-textarea/index.js';
import '@vscode/codicons/dist/codicon.css';
import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PageTarget, PanelBlank, PanelMenu, ToPanel } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';
import { keyOf, listen, saveState, send } from './extension.ts';
import { Feed } from './feed.tsx';
import { Navigation, QuestionsElsewhere } from './navigation.tsx';
import { Overview } from './overview.tsx';
import { TicketPage } from './ticket-page.tsx';
import './styles/base.css';
import './styles/controls.css';
import './styles/ticket.css';
import './styles/lifecycle.css';
import './styles/question.css';
import './styles/proof.css';
import './styles/log.css';
import './styles/overview.css';
import './styles/feed.css';

type ShownPage = Extract<ToPanel, { type: 'ticket' | 'feed' | 'overview' | 'nothing' | 'loading' }>;

function App() {
  const [shown, setShown] = useState<ShownPage>({ type: 'loading' });
  const [menu, setMenu] = useState<PanelMenu>();
  const [target, setTarget] = useState<PageTarget>();

  useEffect(() => {
    const stop = listen((message) => {
      switch (message.type) {
        case 'menu':
          saveState({ target: message.target });
          if (message.target && 'id' in message.target) saveState({ ticket: message.target });
          setTarget(message.target);
          return setMenu(message.menu);
        // Components of the ticket's page listen for these themselves.
        case 'activity':
        case 'log':
        case 'screenshots':
        case 'answer-handled':
          return;
        default:
          return setShown(message);
      }
    });
    send({ type: 'ready' });
    return stop;
  }, []);

  return (
    <>
      {menu && menu.folders.length > 0 && <Navigation menu={menu} target={target} />}
      {menu && <QuestionsElsewhere menu={menu} target={target} />}
      <Page shown={shown} />
    </>
  );
}

function Page({ shown }: { shown: ShownPage }) {
  switch (shown.type) {
    case 'loading':
      return (
        <div class="blank loading" role="status">
          <Icon name="loading" />
          <h1>Reading the journal…</h1>
        </div>
      );
    case 'nothing':
      return <Blank blank={shown} />;
    case 'feed':
      return <Feed feed={shown.feed} />;
    case 'overview':
      return <Overview overview={shown.overview} />;
    case 'ticket':
      return <TicketPage key={keyOf(shown.ticket.target)} ticket={shown.ticket} />;
  }
}

const buttons = { start: 'Start a Ticket', setup: 'Set Up', demo: 'Try the Demo' };

function Blank({ blank: { title, message, offers } }: { blank: PanelBlank }) {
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

render(<App />, document.querySelector('main') ?? document.body);
