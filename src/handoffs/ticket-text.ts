// A ticket's handoff. Pure.
import { endingOf } from '../model/escalation.ts';
import type { State } from '../model/state.ts';
import { currentStep, stepsOf, worksAside } from '../model/steps.ts';
import { maxAttempts } from '../model/work.ts';
import { blocks, bullets, code, fenced, numbered } from '../support/markdown.ts';
import { shortId } from '../support/text.ts';
import { filesText } from './files-text.ts';
import { nextRole } from './roles.ts';
import { quoted, renderHandoff } from './sections.ts';
import { nextStepsText, taskText } from './task-text.ts';
import type { TicketFacts } from './ticket-facts.ts';

const maxListed = 10;

/** The ticket that a handoff by tflo is about. */
export function ticketNamedIn(text: string): string | undefined {
  return /^A handoff to the [\w-]+, for ticket ([\w-]+):/m.exec(text)?.[1];
}

export function ticketHandoff(facts: TicketFacts): { role: string; text: string } {
  const { state, criteria } = facts;
  const role = nextRole(state);
  const text = renderHandoff(
    `A handoff to the ${role}, for ticket ${state.work.id}: ${quoted(state.work.title, 200)}`,
    {
      completed: completedText(state),
      state: stateText(facts),
      task: taskText(facts),
      context: bullets(contextItems(facts)),
      files: filesText(facts),
      criteria: numbered([...criteria.map((text) => quoted(text)), "tflo's gate passes on the last commit."]),
      next: nextStepsText(facts),
    },
  );
  return { role, text };
}

function completedText(state: State): string {
  const done = stepsOf(state).flatMap(({ id, label }) => {
    const { status, summary } = state.steps[id] ?? {};
    if (status === 'done') return `${quoted(label)}: ${quoted(summary ?? 'done')}`;
    return summary && status !== 'skipped' ? `${quoted(label)}, to be done again: ${quoted(summary)}` : [];
  });
  return bullets(done) || 'The ticket is claimed, and no step is finished yet.';
}

function conditionText({ state: { outcome, escalation, hold }, isOwned }: TicketFacts): string {
  if (outcome?.kind === 'pull-request') return `Its pull request is open: ${code(outcome.url)}`;
  if (outcome) return 'reason' in outcome ? `It was given back: ${quoted(outcome.reason)}` : 'It has ended.';
  if (escalation) return 'It waits for an answer.';
  if (hold?.kind === 'person') return 'It waits for work by hand.';
  if (hold?.kind === 'paused') return `It is paused. ${quoted(hold.failure?.cause ?? '')}`.trim();
  if (hold?.kind === 'stopped') return 'It stopped after one phase, as asked.';
  return isOwned ? 'tflo is working on it.' : 'It was interrupted: the process that drove it died.';
}

function stateText(facts: TicketFacts): string {
  const { state } = facts;
  const { work, phase, attempt, worktree, outcome, gateRuns, escalation } = state;
  const [step, gate, ran] = [currentStep(state), gateRuns.at(-1), escalation?.ran];
  const hasPartsAside = stepsOf(state).some(
    (each) => worksAside(state, each) && state.steps[each.id]?.status === 'running',
  );
  const items = [
    conditionText(facts),
    `Phase: ${phase}${step ? `, at the ${code(step)} step` : ''}, attempt ${attempt} of ${maxAttempts}`,
    work.url && `Card: ${code(work.url)}`,
    `Branch: ${code(work.branch)}, from ${code(work.base)}${state.isBranchKept === false ? ', deleted since it was empty' : ''}`,
    `Worktree: ${worktree && !outcome ? code(worktree) : 'none'}`,
    hasPartsAside && 'The parts of the build have worktrees of their own, whose files are not listed here.',
    gate
      ? `The gate last ${gate.pass ? 'passed' : 'refused'} commit ${code(shortId(gate.commit))}.`
      : 'The gate has not run.',
  ];
  return blocks(
    bullets(items.filter((item) => typeof item === 'string')),
    gate?.findings.length ? blocks('What the gate found:', bullets(firstOf(gate.findings))) : undefined,
    // In a quotation, no line of the output begins as a heading does.
    ran &&
      blocks(
        `${code(ran.command)} ${endingOf(ran)}.`,
        ran.output.trim() && fenced(ran.output, 1500).replace(/^/gm, '> '),
      ),
  );
}

/** Three that always hold, after the owner's notes and the assumptions if there are any. */
function contextItems({ state: { work, notes, outcome }, assumptions, checks }: TicketFacts): string[] {
  const items = [
    notes.length > 0 &&
      `The owner's notes override the ticket and the plan: ${notes.map((note) => `"${quoted(note, 1000)}"`).join(' Then: ')}`,
    assumptions.length > 0 && `Assumed so far: ${firstOf(assumptions).join('; ')}`,
    `Its type is ${work.type}, and its playbook is ${code(work.playbook.name)}: ${work.playbook.steps.map(({ label }) => quoted(label)).join(', ')}.`,
    checks.length > 0
      ? `The gate runs these checks on a clean checkout: ${checks.map((check) => code(check)).join(', ')}.`
      : 'No check is set in tflo.json, and the gate proves no code without a test command.',
    outcome
      ? 'tflo no longer holds this ticket, and its worktree is freed.'
      : 'Edit only in the worktree. Leave committing, pushing and the card to tflo.',
  ];
  return items.filter((item) => typeof item === 'string');
}

function firstOf(texts: readonly string[]): string[] {
  const more = texts.length - maxListed;
  return [
    ...texts.slice(0, maxListed).map((text) => quoted(text, 300)),
    ...(more > 0 ? [`and ${more} more`] : []),
  ];
}
