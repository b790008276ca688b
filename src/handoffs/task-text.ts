// What whoever takes a ticket over is to do, and with which commands. Pure.
import { nextAction } from '../model/next-action.ts';
import { currentStep, stepNamed } from '../model/steps.ts';
import { isDelivered } from '../model/work.ts';
import { blocks, bullets, code, numbered } from '../support/markdown.ts';
import { shortId } from '../support/text.ts';
import { quoted } from './sections.ts';
import type { TicketFacts } from './ticket-facts.ts';

export function taskText(facts: TicketFacts): string {
  const { state, description } = facts;
  const options = state.escalation?.options.map(
    ({ id, label, recommended }) => `${code(id)}: ${quoted(label)}${recommended ? ' (recommended)' : ''}`,
  );
  return blocks(
    dutyText(facts),
    options && bullets(options),
    description.trim() && `The ticket says: ${quoted(description, 1500)}`,
  );
}

function dutyText({ state, isOwned }: TicketFacts): string {
  const { work, phase, escalation, outcome, hold } = state;
  const ticket = `ticket ${work.id}, "${quoted(work.title, 200)}"`;
  if (escalation)
    return `Answer the open question on ${ticket}: ${quoted(escalation.question)} ${quoted(escalation.why, 1000)}`;
  if (isDelivered(outcome)) return `Review the finished change for ${ticket}.`;
  if (outcome) return `Take up ${ticket}, which was given back unfinished.`;
  if (hold?.kind === 'person') return `Make the change for ${ticket}, then have tflo prove it.`;
  if (isOwned) return `Follow ${ticket}, and change nothing while tflo is working on it.`;
  if (phase === 'verifying') return `Have the gate prove the change for ${ticket}, and mend what it finds.`;
  if (phase === 'pr-ready') return `Publish the change for ${ticket}.`;
  const step = stepNamed(state, currentStep(state));
  if (!step) return `Begin ${ticket}.`;
  const isCutShort = state.steps[step.id]?.status === 'running';
  return `Finish ${ticket}, from its ${quoted(step.label)} step${isCutShort ? ', which was cut short' : ''}.`;
}

export function nextStepsText({ state, isOwned }: TicketFacts): string {
  const { work, phase, worktree, outcome, hold, isBranchKept } = state;
  const tflo = (command: string) => code(`tflo ${command} ${work.id}`);
  const base = shortId(work.baseCommit);
  const inspect = outcome
    ? isBranchKept && `See the work so far: ${code(`git diff ${base} ${work.branch}`)}.`
    : worktree &&
      `See the work so far: in ${code(worktree)}, run \`git status\` and ${code(`git diff ${base}`)}.`;
  const isGivenBack = outcome !== undefined && !isDelivered(outcome);
  const mayFinishByHand = phase === 'implementing' && worktree && !isOwned && hold?.kind !== 'person';
  const steps = [
    `Check that nothing has moved since this was written: ${tflo('status')}.`,
    inspect,
    isGivenBack && isBranchKept && `To go on by hand: ${code(`git switch ${work.branch}`)}.`,
    isGivenBack && work.card
      ? `To claim it afresh: ${tflo('start --pick')}.`
      : quoted(nextAction(state, isOwned).advice),
    isOwned && `To take it over, stop tflo first: ${tflo('pause')}.`,
    mayFinishByHand && `Or finish the change yourself in the worktree, then run ${tflo('verify')}.`,
  ];
  return numbered(steps.filter((step) => typeof step === 'string'));
}
