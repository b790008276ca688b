// Renders a ticket's handoff from the facts that runtime/handoffs.ts collects. It does no I/O.
import { describeExit } from '../model/escalation.ts';
import { nextAction } from '../model/next-action.ts';
import type { ChangedFile } from '../model/ports/repository.ts';
import { isDelivered, maxAttempts } from '../model/run.ts';
import type { Phase, State } from '../model/state.ts';
import { currentStep, findStep, stepsOf, usesSideWorktree } from '../model/steps.ts';
import { blocks, bullets, code, fenced, numbered } from '../support/markdown.ts';
import { shortId } from '../support/text.ts';
import { asRole, escapeInline, renderHandoff, type Handoff } from './format.ts';

const maxListed = 10;

/** Returns the id of the ticket that a handoff is about, if tflo wrote the handoff. */
export function ticketNamedIn(text: string): string | undefined {
  return /^A handoff to the [\w-]+, for ticket ([\w-]+):/m.exec(text)?.[1];
}

export function ticketHandoff(facts: TicketFacts): Handoff {
  const { state, criteria } = facts;
  const role = nextRole(state);
  const firstLine = `A handoff to the ${role}, for ticket ${state.work.id}: ${escapeInline(state.work.title, 200)}`;
  const text = renderHandoff(firstLine, {
    completed: completedText(state),
    state: stateText(facts),
    task: taskText(facts),
    context: bullets(contextItems(facts)),
    files: filesText(facts),
    criteria: numbered([
      ...criteria.map((text) => escapeInline(text)),
      "tflo's gate passes on the last commit.",
    ]),
    next: nextStepsText(facts),
  });
  return { role, text };
}

function completedText(state: State): string {
  const done = stepsOf(state).flatMap(({ id, label }) => {
    const { status, summary } = state.steps[id] ?? {};
    if (status === 'done') return `${escapeInline(label)}: ${escapeInline(summary ?? 'done')}`;
    return summary && status !== 'skipped'
      ? `${escapeInline(label)}, to be done again: ${escapeInline(summary)}`
      : [];
  });
  return bullets(done) || 'The ticket is claimed, and no step is finished yet.';
}

function conditionText({ state: { outcome, escalation, hold }, isOwned }: TicketFacts): string {
  if (outcome?.kind === 'pull-request') return `Its pull request is open: ${code(outcome.url)}`;
  if (outcome)
    return 'reason' in outcome ? `It was given back: ${escapeInline(outcome.reason)}` : 'It has ended.';
  if (escalation) return 'It waits for an answer.';
  if (hold?.kind === 'person') return 'It waits for work by hand.';
  if (hold?.kind === 'paused') return `It is paused. ${escapeInline(hold.failure?.cause ?? '')}`.trim();
  if (hold?.kind === 'stopped') return 'It stopped after one phase, as asked.';
  return isOwned ? 'tflo is working on it.' : 'It was interrupted: the process that drove it died.';
}

function stateText(facts: TicketFacts): string {
  const { state } = facts;
  const { work, phase, attempt, worktree, outcome, gateRuns, escalation } = state;
  const [step, gate, failedCommand] = [currentStep(state), gateRuns.at(-1), escalation?.ran];
  const hasPartsAside = stepsOf(state).some(
    (each) => usesSideWorktree(state, each) && state.steps[each.id]?.status === 'running',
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
    gate?.findings.length ? blocks('What the gate found:', bullets(escapeTop(gate.findings))) : undefined,
    // The output is quoted, so that none of its lines can be read as a heading.
    failedCommand &&
      blocks(
        `${code(failedCommand.command)} ${describeExit(failedCommand)}.`,
        failedCommand.output.trim() && fenced(failedCommand.output, 1500).replace(/^/gm, '> '),
      ),
  );
}

/** Returns the user's notes and the assumptions, if there are any, and then three general facts. */
function contextItems({ state: { work, notes, outcome }, assumptions, checks }: TicketFacts): string[] {
  const items = [
    notes.length > 0 &&
      `The owner's notes override the ticket and the plan: ${notes.map((note) => `"${escapeInline(note, 1000)}"`).join(' Then: ')}`,
    assumptions.length > 0 && `Assumed so far: ${escapeTop(assumptions).join('; ')}`,
    `Its type is ${work.type}, and its playbook is ${code(work.playbook.name)}: ${work.playbook.steps.map(({ label }) => escapeInline(label)).join(', ')}.`,
    checks.length > 0
      ? `The gate runs these checks on a clean checkout: ${checks.map((check) => code(check)).join(', ')}.`
      : 'No check is set in tflo.json, and the gate proves no code without a test command.',
    outcome
      ? 'tflo no longer holds this ticket, and its worktree is freed.'
      : 'Edit only in the worktree. Leave committing, pushing and the card to tflo.',
  ];
  return items.filter((item) => typeof item === 'string');
}

/** Returns the first `max` items, and then a line that counts the rest. */
function atMost(max: number, items: readonly string[]): readonly string[] {
  return items.length > max ? [...items.slice(0, max), `and ${items.length - max} more`] : items;
}

function escapeTop(texts: readonly string[]): readonly string[] {
  const escaped = texts.map((text) => escapeInline(text, 300));
  return atMost(maxListed, escaped);
}

export type ChangeSoFar = ChangedFile & { isCommitted: boolean };

/** What a ticket's handoff is made from. */
export interface TicketFacts {
  state: State;
  /** A live process is driving the ticket. */
  isOwned: boolean;
  description: string;
  criteria: string[];
  assumptions: string[];
  checks: string[];
  /** The changes since the base, or why git could not list them. */
  changes: ChangeSoFar[] | { unknown: string };
  /** The paths of the artifacts worth reading. */
  artifacts: string[];
}

function taskText(facts: TicketFacts): string {
  const { state, description } = facts;
  const options = state.escalation?.options.map(
    ({ id, label, recommended }) =>
      `${code(id)}: ${escapeInline(label)}${recommended ? ' (recommended)' : ''}`,
  );
  return blocks(
    assignmentText(facts),
    options && bullets(options),
    description.trim() && `The ticket says: ${escapeInline(description, 1500)}`,
  );
}

function assignmentText({ state, isOwned }: TicketFacts): string {
  const { work, phase, escalation, outcome, hold } = state;
  const ticket = `ticket ${work.id}, "${escapeInline(work.title, 200)}"`;
  if (escalation)
    return `Answer the open question on ${ticket}: ${escapeInline(escalation.question)} ${escapeInline(escalation.why, 1000)}`;
  if (isDelivered(outcome)) return `Review the finished change for ${ticket}.`;
  if (outcome) return `Take up ${ticket}, which was given back unfinished.`;
  if (hold?.kind === 'person') return `Make the change for ${ticket}, then have tflo prove it.`;
  if (isOwned) return `Follow ${ticket}, and change nothing while tflo is working on it.`;
  if (phase === 'verifying') return `Have the gate prove the change for ${ticket}, and mend what it finds.`;
  if (phase === 'pr-ready') return `Publish the change for ${ticket}.`;
  const step = findStep(state, currentStep(state));
  if (!step) return `Begin ${ticket}.`;
  const isCutShort = state.steps[step.id]?.status === 'running';
  return `Finish ${ticket}, from its ${escapeInline(step.label)} step${isCutShort ? ', which was cut short' : ''}.`;
}

function nextStepsText({ state, isOwned }: TicketFacts): string {
  const { work, phase, worktree, outcome, hold, isBranchKept } = state;
  const tfloCommand = (command: string) => code(`tflo ${command} ${work.id}`);
  const base = shortId(work.baseCommit);
  const inspectStep = outcome
    ? isBranchKept && `See the work so far: ${code(`git diff ${base} ${work.branch}`)}.`
    : worktree &&
      `See the work so far: in ${code(worktree)}, run \`git status\` and ${code(`git diff ${base}`)}.`;
  const isGivenBack = outcome !== undefined && !isDelivered(outcome);
  const mayFinishByHand = phase === 'implementing' && worktree && !isOwned && hold?.kind !== 'person';
  const steps = [
    `Check that nothing has moved since this was written: ${tfloCommand('status')}.`,
    inspectStep,
    isGivenBack && isBranchKept && `To go on by hand: ${code(`git switch ${work.branch}`)}.`,
    isGivenBack && work.card
      ? `To claim it afresh: ${tfloCommand('start --pick')}.`
      : escapeInline(nextAction(state, isOwned).advice),
    isOwned && `To take it over, stop tflo first: ${tfloCommand('pause')}.`,
    mayFinishByHand && `Or finish the change yourself in the worktree, then run ${tfloCommand('verify')}.`,
  ];
  return numbered(steps.filter((step) => typeof step === 'string'));
}

const maxFilesOfKind = 20;

/** A file belongs to the first kind that matches. */
const fileKinds = [
  { label: 'Tests', pattern: /(^|[/._-])(tests?|specs?|__tests__)[/._-]/i },
  { label: 'Documents', pattern: /\.(mdx?|rst|adoc|txt)$/i },
  { label: 'Settings', pattern: /\.(jsonc?|ya?ml|toml|ini|lock)$|(^|\/)\.[^/]+$/i },
  { label: 'Code', pattern: /^/ },
];

export function fileGroup(label: string, items: readonly string[]): string {
  return items.length > 0 ? blocks(`**${label}**`, bullets(atMost(maxFilesOfKind, items))) : '';
}

function filesText({ changes, artifacts }: TicketFacts): string {
  const paths = artifacts.map((file) => code(file));
  const artifactGroup = fileGroup('Plans and records', paths);
  if ('unknown' in changes)
    return blocks(`The changed files are not known. ${escapeInline(changes.unknown)}`, artifactGroup);
  const kindOf = ({ path }: ChangeSoFar) => fileKinds.find(({ pattern }) => pattern.test(path));
  return blocks(
    changes.length > 0 ? "Changed so far, from the top of the branch's checkout:" : 'No file is changed yet.',
    ...fileKinds
      .toReversed()
      .map((kind) => fileGroup(kind.label, changes.filter((file) => kindOf(file) === kind).map(changeText))),
    artifactGroup,
  );
}

function changeText({ path, change, added, removed, isCommitted }: ChangeSoFar): string {
  return `${code(path)}: ${change}, +${added} -${removed}, ${isCommitted ? 'committed' : 'not committed'}`;
}

/** The names that people, and the BMAD method, give to whoever works in a phase. */
const rolesOfPhase: Record<Phase, string[]> = {
  idle: [],
  implementing: ['developer', 'dev'],
  verifying: ['reviewer', 'tester', 'qa', 'tea'],
  'pr-ready': ['reviewer'],
  escalated: ['owner', 'pm', 'sm'],
};

function nextRole(state: State): string {
  const { phase, outcome, byHand, work } = state;
  if (phase === 'escalated') return 'owner';
  if (phase === 'verifying' || phase === 'pr-ready' || isDelivered(outcome)) return 'reviewer';
  const steps = stepsOf(state);
  const nextStepId = outcome || byHand ? work.playbook.retryFrom : currentStep(state);
  const index = steps.findIndex(({ id }) => id === nextStepId);
  return asRole(steps.slice(Math.max(index, 0)).find(({ role }) => role)?.role ?? 'developer');
}

/** The roles whose handoffs suit this ticket, best first. */
export function rolesThatFit(state: State): string[] {
  return [nextRole(state), ...rolesOfPhase[state.phase]];
}
