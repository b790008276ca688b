// The entry point of the panel, which is built as dist/panel.js.
import '@vscode-elements/elements/dist/vscode-button/index.js';
import '@vscode-elements/elements/dist/vscode-textarea/index.js';
import '@vscode/codicons/dist/codicon.css';
import { render } from 'preact';
import { App } from './app.tsx';
import './styles/base.css';
import './styles/controls.css';
import './styles/ticket.css';
import './styles/lifecycle.css';
import './styles/question.css';
import './styles/proof.css';
import './styles/log.css';
import './styles/overview.css';
import './styles/feed.css';

render(<App />, document.querySelector('main') ?? document.body);
