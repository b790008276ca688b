import { useEffect, useState } from 'preact/hooks';
import type { PanelStep, PanelTicket } from '../src/api/views/panel-messages.ts';
import { Activity } from './activity.tsx';
import { ArtifactList, DocumentView } from './artifacts.tsx';
import { Icon } from './controls.tsx';
import { listen, send } from './extension.ts';
import { Advice, Heading } from './heading.tsx';
import { Lifecycle } from './lifecycle.tsx';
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
