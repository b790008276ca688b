// The Channels page, which shows the conductor's messages.
import type { FeedTarget, PanelFeed } from '../src/api/views/panel-messages.ts';
import { Icon, Link, Time } from './controls.tsx';
import { send } from './extension.ts';

const channelTexts: Record<FeedTarget['channel'], { title: string; description: string }> = {
  engineering: { title: 'Engineering', description: "The conductor's work and its escalations appear here." },
  operations: {
    title: 'Operations',
    description: 'Digests of the passes, and lasting problems, appear here.',
  },
  security: { title: 'Security', description: 'The reports of security reviews appear here.' },
};

const buttons = { conduct: 'Conduct', stopConducting: 'Stop Conducting' };

export function Feed({ feed }: { feed: PanelFeed }) {
  const { target, project, state, notes, action, tabs, messages } = feed;
  const { title, description } = channelTexts[target.channel];
  return (
    <>
      <header>
        <div class="section-head">
          <h1>
            Channels <span class="quiet">{project}</span>
          </h1>
          {action && (
            <vscode-button secondary onClick={() => send({ type: 'conduct', folder: target.folder, action })}>
              {buttons[action]}
            </vscode-button>
          )}
        </div>
        <p class="facts">
          <span class="badge" role="status">
            {state}
          </span>
          {notes.map((note) => (
            <span key={note}>{note}</span>
          ))}
          {action === 'conduct' && (
            <span>The conductor carries work from a new issue to a merge, and reports here.</span>
          )}
        </p>
      </header>
      <nav class="tabs" aria-label="Channels">
        {tabs.map(({ channel, count, escalations }) => (
          <button
            key={channel}
            type="button"
            aria-current={channel === target.channel}
            onClick={() => send({ type: 'show', target: { ...target, channel } })}
          >
            {channelTexts[channel].title} <span class="quiet">{count}</span>{' '}
            {escalations > 0 && <Icon name="warning" label="Escalated in the last day" />}
          </button>
        ))}
      </nav>
      {messages.length === 0 ? (
        <p class="quiet none">Nothing yet. {description}</p>
      ) : (
        <ol class="feed" aria-label={`${title}, newest first`}>
          {messages.toReversed().map((message) => (
            <Message key={message.key} target={target} message={message} />
          ))}
        </ol>
      )}
    </>
  );
}

function Message({ target, message }: { target: FeedTarget; message: PanelFeed['messages'][number] }) {
  const { key, at, text, isEscalation, site } = message;
  return (
    <li class={isEscalation ? 'escalation' : undefined}>
      <div class="about">
        {isEscalation && (
          <strong>
            <Icon name="warning" /> Escalation
          </strong>
        )}
        <Time at={at} hasDay />
        {site && (
          <Link icon="link-external" onClick={() => send({ type: 'open-link', target, key })}>
            Open on {site}
          </Link>
        )}
      </div>
      <p>{text}</p>
    </li>
  );
}
