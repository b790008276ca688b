import type { PanelDocument, PanelTicket } from '../src/api/views/panel-messages.ts';
import { send } from './extension.ts';
import { Icon } from './icon.tsx';

type Target = PanelTicket['target'];

/** What waits for approval scrolls by itself, so that the form below it stays near. */
export function DocumentView({ ticket, document }: { ticket: PanelTicket; document: PanelDocument }) {
  const isAsked = ticket.question !== undefined;
  return (
    <section aria-labelledby="document">
      <div class="section-head">
        <h2 id="document">{isAsked ? 'To approve' : 'Summary'}</h2>
        {isAsked && (
          <Opener target={ticket.target} name={document.name} label={`Edit ${document.name}`} icon="edit" />
        )}
      </div>
      <article class={isAsked ? 'document short' : 'document'} tabIndex={isAsked ? 0 : undefined}>
        {document.sections.map(({ heading, text }, index) => (
          <div key={index}>
            {heading && <h3>{heading}</h3>}
            {text && <p>{text}</p>}
          </div>
        ))}
      </article>
    </section>
  );
}

export function ArtifactList({ ticket: { target, artifacts } }: { ticket: PanelTicket }) {
  return (
    <section aria-labelledby="artifacts">
      <h2 id="artifacts">Artifacts</h2>
      <div class="artifacts">
        {artifacts.map((name) => (
          <Opener key={name} target={target} name={name} label={name} icon="file" />
        ))}
      </div>
    </section>
  );
}

function Opener({
  target,
  name,
  label,
  icon,
}: {
  target: Target;
  name: string;
  label: string;
  icon: string;
}) {
  return (
    <button type="button" class="link" onClick={() => send({ type: 'open-artifact', target, name })}>
      <Icon name={icon} />
      {label}
    </button>
  );
}
