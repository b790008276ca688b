// The form in which the user answers a ticket's open question.
import { useState } from 'preact/hooks';
import { maxNoteLength, type PanelQuestion } from '../src/api/views/panel-messages.ts';
import { Icon } from './controls.tsx';
import { saveState, savedState } from './extension.ts';

const modifierKey = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl';

interface Props {
  question: PanelQuestion;
  /** Identifies the question, so that a half-written answer survives a reload but never moves to another one. */
  draftKey: string;
  isSent: boolean;
  onAnswer: (option: string, note: string) => void;
}

export function QuestionForm({ question, draftKey, isSent, onAnswer }: Props) {
  const [draft, setDraft] = useState(() => {
    const savedDraft = savedState().draft;
    const option = question.options.find(({ recommended }) => recommended) ?? question.options[0];
    return savedDraft?.key === draftKey ? savedDraft : { key: draftKey, option: option?.id ?? '', note: '' };
  });
  const change = (part: Partial<typeof draft>) => {
    setDraft({ ...draft, ...part });
    saveState({ draft: { ...draft, ...part } });
  };
  const needsNote = question.options.some(({ id, needsNote }) => needsNote && id === draft.option);
  const noteLabel = `Your note (${needsNote ? 'required for this answer' : 'optional'})`;
  const canSend = !isSent && (!needsNote || draft.note.trim() !== '');
  const submit = () => {
    if (canSend) onAnswer(draft.option, draft.note);
  };

  return (
    <section
      class="question"
      aria-labelledby="question"
      onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && submit()}
    >
      <h2 id="question">
        <Icon name="question" /> {question.question}
      </h2>
      <p class="why">{question.why}</p>
      {question.ran && <FailedCommand ran={question.ran} />}
      {/* These are native radio buttons, because their labels can wrap in a narrow panel. */}
      <div role="radiogroup" aria-labelledby="question">
        {question.options.map(({ id, label, recommended }) => (
          <label key={id} class="option">
            <input
              type="radio"
              name="option"
              checked={id === draft.option}
              onChange={() => change({ option: id })}
            />
            <span>
              {label}{' '}
              {recommended && <span class="badge">recommended, {question.confidence} confidence</span>}
            </span>
          </label>
        ))}
      </div>
      <p class="note-label" aria-hidden="true">
        {noteLabel}
      </p>
      <vscode-textarea
        label={noteLabel}
        rows={3}
        resize="vertical"
        maxLength={maxNoteLength}
        value={draft.note}
        onInput={({ currentTarget }) => change({ note: currentTarget.value })}
      />
      <div class="section-head">
        <vscode-button disabled={!canSend} onClick={submit}>
          {isSent ? 'Sending…' : 'Send Answer'}
        </vscode-button>
        <span class="quiet hint">{modifierKey}+Enter sends</span>
      </div>
    </section>
  );
}

function FailedCommand({ ran }: { ran: NonNullable<PanelQuestion['ran']> }) {
  return (
    <figure class="ran">
      <figcaption>
        <code>{ran.command}</code> {ran.ending}.
      </figcaption>
      {ran.output && <pre tabIndex={0}>{ran.output}</pre>}
    </figure>
  );
}
