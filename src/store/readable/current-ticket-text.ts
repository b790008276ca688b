import { stringify } from 'yaml';
import type { Entry } from '../../model/entry.ts';
import { nextAction } from '../../model/next-action.ts';
import type { State } from '../../model/state.ts';
import { currentStep } from '../../model/steps.ts';
import { maxAttempts } from '../../model/work.ts';
import { blocks, bullets, code, inline, section } from '../../support/markdown.ts';

/** The front matter's fields, and the text below it. */
export function describeCurrent(state: State, others: readonly Entry[]): { fields: string; body: string } {
  const { work, phase, attempt } = state;
  const fields = {
    id_short: /^\d{1,15}$/.test(work.id) ? Number(work.id) : work.id,
    name: work.title,
    url: work.url ?? null,
    type: work.type,
    phase,
    branch: work.branch,
    retry_count: state.escalation?.reason === 'attempts' ? attempt : attempt - 1,
    previous_list: work.card?.lists.previous.name ?? null,
    claimed_from_branch: work.claimedFromBranch ?? null,
    worktree: state.worktree ?? null,
  };
  const body = blocks(
    `# Ticket ${work.id}: ${inline(work.title)}`,
    `It is ${summary(state)}. ${state.hold ? nextAction(state).advice : ''}`.trim(),
    section(
      'Other active tickets',
      bullets(
        others.map(({ state: other }) => `${other.work.id}: ${inline(other.work.title)} (${summary(other)})`),
      ),
    ),
    'tflo rebuilds this file from the journal, so editing it changes nothing.',
  );
  return { fields: stringify(fields, { lineWidth: 0 }), body };
}

function summary(state: State): string {
  const step = currentStep(state);
  return `${state.phase}${step ? ` at the ${step} step` : ''}, attempt ${state.attempt} of ${maxAttempts}, on ${code(state.work.branch)}`;
}
