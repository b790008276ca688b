// Renders a ticket's retrospective, a short report of how the work went. It is built from the journal and the
// roles' answers, without calling a model.
import { costText, spendingOf, unreportedFigures } from '../model/budget.ts';
import type { Entry } from '../model/entry.ts';
import { countAttempts } from '../model/run.ts';
import type { Outcome, State } from '../model/state.ts';
import { stepsOf } from '../model/steps.ts';
import { isRequired, type Ticket } from '../model/ticket.ts';
import { blocks, bullets, code, inline, section } from '../support/markdown.ts';
import { plural } from '../support/text.ts';
import { duration } from '../support/time.ts';

interface RetroInput {
  state: State;
  /** The journal entries of this run. */
  entries: readonly Entry[];
  ticket?: Pick<Ticket, 'description' | 'criteria' | 'comments' | 'attachments'>;
  assumptions: readonly string[];
  learnings: readonly string[];
  plannedFiles?: readonly string[];
  changedFiles: readonly string[];
}

/** The events that the report lists as having gone wrong. */
const problemEvents = [
  'gate-failed',
  'step-failed',
  'step-malformed',
  'step-objected',
  'parts-clashed',
  'blocked',
  'effect-failed',
  'proof-voided',
  'commented',
  'base-changed',
  'answer',
];
const maxListed = 20;

export function describeOutcome(outcome: Outcome | undefined): string {
  const textByKind = {
    'pull-request': 'pull request',
    branch: 'proven branch',
    comment: 'comment',
    aborted: 'aborted',
    'given-back': 'given back',
    'not-claimed': 'not claimed',
  };
  if (!outcome) return 'unfinished';
  return outcome.kind === 'pull-request' && outcome.draft ? 'draft pull request' : textByKind[outcome.kind];
}

export function renderRetro(input: RetroInput): string {
  const { state, entries, ticket, assumptions, learnings } = input;
  const { work, outcome } = state;
  const spent = spendingOf(state);
  const bulletList = (items: readonly string[]) =>
    bullets(items.slice(0, maxListed).map((item) => inline(item, 400)));
  const ticketContents = ticket && [
    plural(ticket.description.match(/\S+/g)?.length ?? 0, 'word'),
    plural(ticket.criteria.filter(isRequired).length, 'criterion', 'criteria'),
    plural(ticket.comments.filter(({ marker }) => marker === undefined).length, 'comment'),
    plural(ticket.attachments.length, 'attachment'),
  ];
  const lacked = [
    ...(outcome?.kind === 'given-back' ? [outcome.reason] : []),
    ...(ticket?.criteria.some(isRequired) === false ? ['Acceptance criteria.'] : []),
    ...assumptions.map((text) => `Had to be assumed: ${text}`),
    ...state.notes.map((text) => `Had to be asked: ${text}`),
  ];
  const problems = entries.filter(({ event }) => problemEvents.includes(event));
  const stepsWithoutProblems = stepsOf(state).filter(
    ({ id }) => state.steps[id]?.status === 'done' && !problems.some(({ step }) => step === id),
  );
  const lastGateRun = state.gateRuns.at(-1);
  const worked = [
    ...(lastGateRun?.pass ? [`The gate passed at its run ${lastGateRun.run}.`] : []),
    ...stepsWithoutProblems
      .filter(({ id, judges: isJudgingStep }) => !isJudgingStep && state.steps[id]?.run === 1)
      .map(({ id, label }) => `${label}, at the first try: ${state.steps[id]?.summary ?? ''}`),
  ];
  return blocks(
    `# Retro of ${work.id}: ${inline(work.title)}`,
    `Outcome: ${describeOutcome(outcome)}. ${plural(countAttempts(state), 'attempt')}, ${duration(spent.ms)} of work. Cost: ${costText(spent, unreportedFigures(state))}.`,
    section('What the ticket gave', ticketContents && `${ticketContents.join(', ')}.`),
    section('What it lacked', bulletList(lacked) || 'Nothing that anyone missed.'),
    section('Planned against actual', planAgainstActual(input)),
    section('What worked', bulletList(worked) || 'No step finished.'),
    section('What did not', bulletList(problems.map(({ message }) => message)) || 'Nothing went wrong.'),
    section('Reusable patterns', bulletList(learnings) || 'None were reported.'),
  );
}

function planAgainstActual({ state, plannedFiles, changedFiles }: RetroInput): string {
  const fileList = (files: readonly string[]) =>
    files
      .slice(0, maxListed)
      .map((file) => code(file))
      .join(', ') || 'none';
  const actual = `Changed ${plural(changedFiles.length, 'file')}`;
  if (!plannedFiles) return `There was no plan of files. ${actual}: ${fileList(changedFiles)}.`;
  return bullets([
    `Rated ${state.facts.complexity ?? 'not at all'}, and planned for ${plural(plannedFiles.length, 'file')}. ${actual}.`,
    `Planned and not changed: ${fileList(plannedFiles.filter((file) => !changedFiles.includes(file)))}.`,
    `Changed and not planned: ${fileList(changedFiles.filter((file) => !plannedFiles.includes(file)))}.`,
  ]);
}
