// Shows a ticket's document (a plan to approve, or its summary) and the links to its artifacts.
import type { PanelDocument, PanelTicket, TicketTarget } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';
import { send } from './extension.ts';

/** A document that waits for approval has its own scroll bar, so that the answer form stays close. */
export function DocumentView({ ticket, document }: { ticket: PanelTicket; document: PanelDocument }) {
  const needsApproval = ticket.question !== undefined;
  return (
    <section aria-labelledby="document">
      <div class="section-head">
        <h2 id="document">{needsApproval ? 'To approve' : 'Summary'}</h2>
        {needsApproval && (
          <ArtifactLink
            target={ticket.target}
            name={document.name}
            label={`Edit ${document.name}`}
            icon="edit"
          />
        )}
      </div>
      <article class={needsApproval ? 'document short' : 'document'} tabIndex={needsApproval ? 0 : undefined}>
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
          <ArtifactLink key={name} target={target} name={name} label={name} icon="file" />
        ))}
      </div>
    </section>
  );
}

function ArtifactLink(props: { target: TicketTarget; name: string; label: string; icon: string }) {
  const { target, name, label, icon } = props;
  return (
    <button type="button" class="link" onClick={() => send({ type: 'open-artifact', target, name })}>
      <Icon name={icon} />
      {label}
    </button>
  );
}
