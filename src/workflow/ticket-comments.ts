// The comments that tflo posts on a ticket. Everyone on the board can read them, so they name no local path.
import type { Escalation } from '../model/escalation.ts';
import { maxAttempts, maxReworks } from '../model/run.ts';
import type { Outcome, Rework, State } from '../model/state.ts';
import { blocks, bullets, code, inline } from '../support/markdown.ts';
import { shortId } from '../support/text.ts';
import { publicExplanation, publicQuestion } from './escalations.ts';
import type { Context } from './reducers/context.ts';

/** The key of the one comment that tflo keeps up to date with the run's status. */
export const statusCommentKey = 'status';

export function statusComment(state: State): string {
  const { outcome, work } = state;
  const { rework } = work;
  const branch = `Branch ${code(outcome?.kind === 'pull-request' ? (rework?.branch ?? work.branch) : work.branch)}`;
  const pull = rework?.pull?.url ?? (outcome?.kind === 'pull-request' ? outcome.url : '');
  if (state.fate) return `**tflo:** pull request ${state.fate}: ${pull}`;
  const reworkLine = rework && `${reworkHeading(rework)} ${rework.pull?.url ?? code(rework.branch)}`;
  if (!outcome) return blocks(`**tflo:** ${describeProgress(state)}.`, reworkLine, `${branch}.`);
  const branchNote =
    outcome.kind === 'pull-request' ? `${branch}.` : state.isBranchKept && `${branch}: branch KEPT.`;
  const heading = `**tflo:** ${describeOutcome(state, outcome)}`;
  return blocks(heading, outcome.kind !== 'pull-request' && reworkLine, branchNote);
}

function reworkHeading({ kind, count, isUncounted }: Rework): string {
  if (kind !== 'rework') return kind === 'restack' ? 'Restacking' : 'Resolving the conflict of';
  return isUncounted ? 'A follow-up on' : `Rework ${count} of ${maxReworks} of`;
}

function describeProgress({ phase, attempt, hold, byHand }: State): string {
  if (phase === 'escalated') return 'escalated, and waiting for an answer';
  const activity = phase === 'pr-ready' ? phase : `${phase}, attempt ${attempt} of ${maxAttempts}`;
  if (hold?.kind === 'paused') return `${activity} (paused)`;
  // Waiting for the network is not mentioned, because the tracker could not be reached to say so.
  if (hold?.kind === 'waiting' && hold.failure.kind === 'limit') return `${activity} (waiting out a limit)`;
  return byHand && phase === 'implementing' ? `${activity} (by hand)` : activity;
}

function describeOutcome({ isUnproven, commit = '' }: State, outcome: Outcome): string {
  switch (outcome.kind) {
    case 'pull-request': {
      const where = /^https?:/.test(outcome.url)
        ? `pull request opened: ${outcome.url}`
        : 'ready for review.';
      const proof = isUnproven ? 'is **unproven**: it did not pass the gate' : 'passed the gate';
      return blocks(where, `Commit ${code(shortId(commit))} ${proof}.`);
    }
    case 'branch':
      return `commit ${code(shortId(commit))} passed the gate.`;
    case 'comment':
      return 'commented.';
    case 'aborted':
      return blocks(
        `aborted, and given back. ${inline(outcome.reason)}`.trim(),
        outcome.openPullRequest && `Its pull request is still open: ${outcome.openPullRequest}`,
      );
    case 'given-back':
      return blocks(
        'given back, because the ticket is too vague to act on.',
        `What is missing: ${inline(outcome.reason, 3000)}`,
        'tflo skips this ticket until someone edits it or comments on it.',
      );
    case 'not-claimed':
      return 'could not claim this ticket.';
  }
}

export function assumptionsComment(step: string, assumptions: readonly string[]): string {
  return blocks(
    `**tflo:** the ${inline(step)} made these assumptions. Comment here if one is wrong; the next step reads it.`,
    bullets(assumptions.slice(0, 20).map((text) => inline(text, 500))),
  );
}

export function escalationComment({ work }: Context, escalation: Escalation): string {
  const { confidence, options } = escalation;
  const choices = options.map(
    ({ id, label, recommended }) =>
      `${code(id)}: ${label}${recommended ? ` (recommended; confidence: ${confidence})` : ''}`,
  );
  return blocks(
    `**tflo needs an answer.** ${inline(publicQuestion(escalation))}`,
    inline(publicExplanation(escalation), 2000),
    bullets(choices),
    `Reply here with ${code('tflo: OPTION and any note')}. Or answer in VS Code, or with ${code(`tflo answer OPTION --note "…" ${work.id}`)}.`,
  );
}
