import { useEffect, useState } from 'preact/hooks';
import type {
  PanelActivity,
  PanelDocument,
  PanelStep,
  PanelTicket,
  TicketTarget,
} from '../src/api/views/panel-messages.ts';
import { Icon, Link, Time } from './controls.tsx';
import { keyOf, listen, send } from './extension.ts';
import { Advice, Heading, Lifecycle } from './heading.tsx';
import { ProofView } from './proof.tsx';
import { QuestionForm } from './question-form.tsx';
import { TransitionLog } from './transition-log.tsx';

/** A ticket's page. It shows what tflo is doing, then what it needs from the user, and then the evidence. */
export function TicketPage({ ticket }: { ticket: PanelTicket }) {
  const [sentKey, setSentKey] = useState<string>();
  useEffect(() => listen(({ type }) => type === 'answer-handled' && setSentKey(undefined)), []);

  const { target, mood, advice, question, document, proof, steps, artifacts } = ticket;
  const formKey = JSON.stringify([target, question?.key]);
  const isWorking = mood !== 'done' && mood !== 'failed' && mood !== 'asking';
  const proofView = proof && <ProofView proof={proof} target={target} />;
  return (
    <>
      <Heading ticket={ticket} />
      <Lifecycle ticket={ticket} />
      {advice && <Advice ticket={ticket} />}
      {document && <DocumentView ticket={ticket} document={document} />}
      {question && (
        <QuestionForm
          key={formKey}
          draftKey={formKey}
          question={question}
          isSent={sentKey === formKey}
          onAnswer={(option, note) => {
            setSentKey(formKey);
            send({ type: 'answer', target, question: question.key, option, note });
          }}
        />
      )}
      {!isWorking && proofView}
      <div class="columns">
        {steps.length > 0 && <Steps steps={steps} />}
        <Activity target={target} isLive={mood === 'running'} />
      </div>
      {isWorking && proofView}
      {artifacts.length > 0 && <ArtifactList ticket={ticket} />}
      <TransitionLog target={target} />
    </>
  );
}

const stepStyles: Record<PanelStep['status'], { icon: string; tone: string; label?: string }> = {
  waiting: { icon: 'circle-large-outline', tone: 'ahead', label: 'To come' },
  running: { icon: 'loading', tone: 'running' },
  interrupted: { icon: 'debug-pause', tone: 'held' },
  done: { icon: 'pass', tone: 'done', label: 'Done' },
  skipped: { icon: 'circle-slash', tone: 'ahead' },
};

function Steps({ steps }: { steps: PanelStep[] }) {
  return (
    <section aria-labelledby="steps">
      <h2 id="steps">Steps</h2>
      <ol class="steps">
        {steps.map(({ label, status, summary, spent }, index) => (
          <li key={index} class={stepStyles[status].tone}>
            <Icon name={stepStyles[status].icon} label={stepStyles[status].label} />
            <strong>{label}</strong>
            <span class="quiet">{summary}</span>
            <span class="quiet spent">{spent}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}

const openArtifact = (target: TicketTarget, name: string) => send({ type: 'open-artifact', target, name });

/** Shows a plan to approve, or the summary. A plan has its own scroll bar, so that the answer form stays close. */
function DocumentView({ ticket, document }: { ticket: PanelTicket; document: PanelDocument }) {
  const needsApproval = ticket.question !== undefined;
  return (
    <section aria-labelledby="document">
      <div class="section-head">
        <h2 id="document">{needsApproval ? 'To approve' : 'Summary'}</h2>
        {needsApproval && (
          <Link icon="edit" onClick={() => openArtifact(ticket.target, document.name)}>
            Edit {document.name}
          </Link>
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

function ArtifactList({ ticket: { target, artifacts } }: { ticket: PanelTicket }) {
  return (
    <section aria-labelledby="artifacts">
      <h2 id="artifacts">Artifacts</h2>
      <div class="artifacts">
        {artifacts.map((name) => (
          <Link key={name} icon="file" onClick={() => openArtifact(target, name)}>
            {name}
          </Link>
        ))}
      </div>
    </section>
  );
}

const pollMs = 500;

/**
 * Shows what the agent and the checks are doing. The page polls for it, so a hidden panel costs nothing. It is not
 * an ARIA live region, because a screen reader would never stop talking.
 */
function Activity({ target, isLive }: { target: TicketTarget; isLive: boolean }) {
  const [lines, setLines] = useState<PanelActivity>([]);
  useEffect(() => {
    const stop = listen((message) => {
      if (message.type === 'activity' && keyOf(message.target) === keyOf(target)) setLines(message.activity);
    });
    const ask = () => send({ type: 'read-activity', target });
    const timer = isLive ? setInterval(ask, pollMs) : undefined;
    ask();
    return () => {
      stop();
      clearInterval(timer);
    };
  }, [isLive]);

  if (!isLive && lines.length === 0) return null;
  return (
    <section class="activity" aria-labelledby="activity">
      <h2 id="activity">
        Activity <span class="quiet">{isLive ? 'live' : 'when it last ran'}</span>
      </h2>
      <div
        class={isLive ? 'lines live' : 'lines'}
        tabIndex={0}
        role="group"
        aria-label="What the agent and the checks did"
      >
        <ol>
          {lines.length === 0 && <li class="quiet">Nothing has been reported yet.</li>}
          {lines.map(({ at, text }, index) => (
            <li key={index}>
              <Time at={at} />
              <span>{text}</span>
            </li>
          ))}
        </ol>
      </div>
    </section>
  );
}
