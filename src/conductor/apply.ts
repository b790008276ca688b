// Applies the effects of a pass's decisions. A failure skips the rest for that issue or pull request only.
import { updateOutdatedProofWarning } from '../effects/pull-request/outdated-proof.ts';
import { commentOn, requirePulls } from '../effects/ticket/subjects.ts';
import { cancelled, failed, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { findList } from '../model/lists.ts';
import { isActive } from '../model/run.ts';
import type { PullRequestEnding } from '../model/state.ts';
import { readTicketJournal } from '../runtime/journals.ts';
import type { Owner } from '../runtime/owner.ts';
import { runSession } from '../runtime/session.ts';
import { faultPoint } from '../support/fault-points.ts';
import { oneLine } from '../support/text.ts';
import { ledgerAfter, ledgerBefore, nameOf, type PassEffect, type Decision } from './decide/decision.ts';
import { keyOf, type SubjectRef } from './decide/ledger.ts';
import type { LedgerStore, ConductorContext } from './ledger-store.ts';

export type AppliedDecision = Decision & { problem?: Failure };

const maxSummaryLines = 40;

export async function applyDecisions(
  context: ConductorContext,
  store: LedgerStore,
  decisions: readonly Decision[],
): Promise<AppliedDecision[]> {
  const results: AppliedDecision[] = [];
  for (const decision of decisions) {
    const { on } = decision;
    const earlierFailure =
      on && results.find((each) => each.problem && each.on && keyOf(each.on) === keyOf(on))?.problem;
    const isStopped = context.project.host.signal.aborted;
    const problem =
      earlierFailure ?? (isStopped ? cancelled() : await applyEffects(context, store, decision.effects));
    results.push(problem ? { ...decision, problem } : decision);
  }
  return results;
}

async function applyEffects(
  context: ConductorContext,
  store: LedgerStore,
  effects: readonly PassEffect[],
): Promise<Result> {
  for (const effect of effects) {
    const ledgerToSave = ledgerBefore(store.ledger, effect);
    const isChanged = ledgerToSave !== store.ledger;
    const saveFailure = await (isChanged ? store.write(ledgerToSave, { isUrgent: true }) : store.confirm());
    if (saveFailure) return saveFailure;
    faultPoint(`before-act:${effect.kind}`);
    const problem = await applyExternally(context, effect);
    faultPoint(`after-act:${effect.kind}`);
    // A subject that has been deleted needs no further effect.
    const effectFailure =
      (problem?.kind === 'missing' ? undefined : problem) ??
      (await store.write(ledgerAfter(store.ledger, effect)));
    if (effectFailure) return effectFailure;
  }
  return undefined;
}

/** Does the part of an effect that lies outside the ledger. Some effects have none. */
async function applyExternally(context: ConductorContext, effect: PassEffect): Promise<Result> {
  switch (effect.kind) {
    case 'label':
      return setLabel(context, effect);
    case 'comment':
      return commentOn(context.services, effect.on, effect.marker, effect.text);
    case 'post':
      return context.services.post(effect.message);
    case 'settle':
      return recordFate(context, effect.ticket, effect.fate);
    case 'finish':
      return closeSplitIssue(context, effect.on);
    case 'dequeue':
    case 'update-notice': {
      const pulls = await requirePulls(context.services);
      if (failed(pulls)) return pulls;
      const number = Number(effect.on.key);
      return effect.kind === 'dequeue' ? pulls.dequeue(number) : updateOutdatedProofWarning(pulls, number);
    }
    case 'delete-branch':
      return deleteBranch(context, effect);
    default:
      return undefined;
  }
}

async function setLabel(
  { services }: ConductorContext,
  { on: { kind, key }, name, isOn }: Extract<PassEffect, { kind: 'label' }>,
): Promise<Result> {
  if (kind === 'pull') {
    const pulls = await requirePulls(services);
    return failed(pulls) ? pulls : pulls.label(Number(key), name, isOn);
  }
  const tracker = await services.tracker();
  return failed(tracker) ? tracker : tracker.label(key, name, isOn);
}

/** Records in a ticket's journal that its pull request was merged or closed. */
async function recordFate(context: ConductorContext, id: string, ending: PullRequestEnding): Promise<Result> {
  async function begin(owner: Owner): Promise<Result<unknown>> {
    const state = owner.last()?.state;
    if (state && isActive(state)) return state.outcome ? owner.record({ type: 'resume' }) : undefined;
    // The journal refuses this event if it has it already, which is harmless.
    void (await owner.record({ type: 'settled', fate: ending }));
    return undefined;
  }
  const run = await runSession(context.project, context.services, id, { begin });
  return failed(run) ? run : run.kind === 'ticket' ? run.ticket.problem : undefined;
}

/** Moves an issue to the done list once all its parts, which are its sub-issues, are merged. */
async function closeSplitIssue({ services }: ConductorContext, { key }: SubjectRef): Promise<Result> {
  const tracker = await services.tracker();
  if (failed(tracker)) return tracker;
  const board = await tracker.board();
  if (failed(board)) return board;
  const doneList = findList(board.lists, 'done', services.settings.tracker.lists);
  return (
    (await tracker.comment(key, 'parts-merged', '**tflo:** all its parts are merged.')) ??
    (failed(doneList) ? undefined : tracker.move(key, doneList))
  );
}

/** Deletes a merged branch, remotely and locally, unless it has new commits or is checked out. */
async function deleteBranch(
  { project, services: { repository } }: ConductorContext,
  { ticket, branch, commit }: Extract<PassEffect, { kind: 'delete-branch' }>,
): Promise<Result> {
  const remoteFailure = await repository.deleteRemoteBranch(branch, commit);
  if (remoteFailure && remoteFailure.kind !== 'refused') return remoteFailure;
  const [head, entries] = await Promise.all([
    repository.branchHead(branch),
    readTicketJournal(project, ticket),
  ]);
  const wasPushed =
    !failed(entries) && entries.some(({ event, state }) => event === 'pushed' && state.commit === head);
  const localFailure =
    head !== undefined && (wasPushed || head === commit)
      ? await repository.deleteBranch(branch, head)
      : undefined;
  for (const each of [remoteFailure, localFailure])
    if (each) notify(project.host, `${branch} is merged, and is kept. ${each.cause}`);
  return undefined;
}

/** Posts a summary of the pass to the operations channel. */
export function postPassSummary(
  { services }: ConductorContext,
  at: string,
  results: readonly AppliedDecision[],
) {
  const lines = results
    .filter(({ problem }) => !problem)
    .map(({ on, action, reason }) => `- ${on ? `${nameOf(on)}: ` : ''}${action}. ${oneLine(reason)}`);
  if (lines.length === 0) return undefined;
  const more = lines.length > maxSummaryLines ? [`- and ${lines.length - maxSummaryLines} more`] : [];
  const text = ['In this pass:', ...lines.slice(0, maxSummaryLines), ...more].join('\n');
  return services.post({ key: `digest ${at}`, channel: 'operations', text });
}
