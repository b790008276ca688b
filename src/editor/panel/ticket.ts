// Converts a ticket's view into the data of the panel's ticket page.
import type { PanelDocument, PanelQuestion, PanelStep, PanelTicket } from '../../api/views/panel-messages.ts';
import { dollars } from '../../model/budget.ts';
import { endingOf } from '../../model/escalation.ts';
import type { EscalationView, StepView, TicketView, TransitionView } from '../../model/views.ts';
import { isDelivered } from '../../model/work.ts';
import { unescaped } from '../../support/markdown.ts';
import { redact } from '../../support/secrets.ts';
import { clip, oneLine, plain } from '../../support/text.ts';
import { branchOf, tagOf, typeOf } from '../../support/ticket-wording.ts';
import { noteUseOf } from '../answer-notes.ts';
import { artifactName, artifactsOf } from '../artifacts.ts';
import { forPalette } from '../palette.ts';
import { actionsFor, questionKey } from '../ticket-actions.ts';
import { adviceOf, spentText, stateText } from '../wording.ts';
import { pathsOf, stagesOf } from './diagram.ts';

export function panelTicket(
  folder: string,
  ticket: TicketView,
  journal: readonly TransitionView[],
): PanelTicket {
  const { id, base, escalation, document, usage, unreported } = ticket;
  const advice = adviceOf(ticket);
  return {
    target: { folder, id },
    tag: tagOf(id),
    title: oneLine(ticket.title, 300),
    type: typeOf(ticket),
    branch: branchOf(ticket),
    base,
    state: stateText(ticket),
    advice: advice && clip(plain(advice), 4000),
    mood: moodOf(ticket),
    cost: usage.usd === undefined ? undefined : dollars(usage.usd, unreported.includes('usd')),
    stages: stagesOf(ticket, journal),
    ...pathsOf(ticket),
    steps: ticket.steps.map(stepOf),
    actions: actionsFor(ticket),
    question: escalation && questionOf(ticket, escalation),
    document: document && { name: artifactName(ticket, document.file), sections: sectionsOf(document.text) },
    artifacts: artifactsOf(ticket),
  };
}

function moodOf({ condition, problem, outcome }: TicketView): PanelTicket['mood'] {
  if (condition === 'running') return 'running';
  if (condition === 'escalated') return 'asking';
  if (condition === 'ended') return isDelivered(outcome) ? 'done' : 'failed';
  if (condition === 'waiting') return problem?.kind === 'network' ? 'offline' : 'waiting';
  return 'held';
}

function stepOf(step: StepView): PanelStep {
  const { label, status, summary } = step;
  return {
    label: oneLine(label),
    status,
    summary: status === 'done' ? oneLine(summary ?? '', 300) : '',
    spent: spentText(step),
  };
}

function questionOf(ticket: TicketView, escalation: EscalationView): PanelQuestion {
  const { question, why, confidence, options, ran } = escalation;
  return {
    key: questionKey(ticket) ?? '',
    question: forPalette(plain(question)),
    why: forPalette(plain(why)),
    confidence,
    options: options.map((option) => ({
      ...option,
      needsNote: noteUseOf(ticket, option.id)?.isRequired ?? false,
    })),
    ran: ran && {
      command: oneLine(ran.command, 500),
      ending: endingOf(ran),
      output: plain(ran.output).trim(),
    },
  };
}

/** Splits Markdown at its headings. The rest stays plain text, with the escapes outside code removed. */
function sectionsOf(markdown: string): PanelDocument['sections'] {
  const parts = ['', ...redact(plain(markdown)).split(/^#{1,3} (.*)$/m)].map((text) =>
    unescaped(text).trim(),
  );
  return parts
    .flatMap((heading, index) => (index % 2 === 0 ? [{ heading, text: parts[index + 1] ?? '' }] : []))
    .filter(({ heading, text }) => heading !== '' || text !== '');
}
