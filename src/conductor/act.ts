// Carries out a pass's decisions. One that fails delays its own item, and no other.
import { updateNotice } from '../effects/pull-request/outdated-proof.ts';
import { commentOn, pullsOf } from '../effects/ticket/subjects.ts';
import { cancelled, failed, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { findList } from '../model/lists.ts';
import type { Fate } from '../model/state.ts';
import { isActive } from '../model/work.ts';
import { journalOf } from '../runtime/journals.ts';
import type { Owner } from '../runtime/owner.ts';
import { runSession } from '../runtime/session.ts';
import { faultPoint } from '../support/fault-points.ts';
import { oneLine } from '../support/text.ts';
import { afterAct, beforeAct, nameOf, type Act, type Decision } from './decide/decision.ts';
import { keyOf, type Ref } from './decide/ledger.ts';
import type { LedgerStore, Stage } from './ledger-store.ts';

export type Acted = Decision & { problem?: Failure };

const maxDigestLines = 40;

export async function carryOut(
  stage: Stage,
  books: LedgerStore,
  decisions: readonly Decision[],
): Promise<Acted[]> {
  const acted: Acted[] = [];
  for (const decision of decisions) {
    const { on } = decision;
    const earlier =
      on && acted.find((each) => each.problem && each.on && keyOf(each.on) === keyOf(on))?.problem;
    const isStopped = stage.project.host.signal.aborted;
    const problem = earlier ?? (isStopped ? cancelled() : await perform(stage, books, decision.acts));
    acted.push(problem ? { ...decision, problem } : decision);
  }
  return acted;
}

async function perform(stage: Stage, books: LedgerStore, acts: readonly Act[]): Promise<Result> {
  for (const act of acts) {
    const before = beforeAct(books.ledger, act);
    const unsaved = await (before === books.ledger
      ? books.confirm()
      : books.write(before, { isUrgent: true }));
    if (unsaved) return unsaved;
    faultPoint(`before-act:${act.kind}`);
    const problem = await inTheWorld(stage, act);
    faultPoint(`after-act:${act.kind}`);
    // An item that is gone needs nothing more.
    const stopped =
      (problem?.kind === 'missing' ? undefined : problem) ?? (await books.write(afterAct(books.ledger, act)));
    if (stopped) return stopped;
  }
  return undefined;
}

function inTheWorld(stage: Stage, act: Act): Promise<Result> | undefined {
  switch (act.kind) {
    case 'label':
      return label(stage, act.on, act.name, act.isOn);
    case 'comment':
      return commentOn(stage.services, act.on, act.marker, act.text);
    case 'post':
      return stage.services.post(act.message);
    case 'settle':
      return settle(stage, act.ticket, act.fate);
    case 'finish':
      return finish(stage, act.on);
    case 'dequeue':
      return pullsOf(stage.services).then((pulls) =>
        failed(pulls) ? pulls : pulls.dequeue(Number(act.on.key)),
      );
    case 'update-notice':
      return pullsOf(stage.services).then((pulls) =>
        failed(pulls) ? pulls : updateNotice(pulls, Number(act.on.key)),
      );
    case 'delete-branch':
      return deleteBranch(stage, act);
    default:
      return undefined;
  }
}

async function label({ services }: Stage, { kind, key }: Ref, name: string, isOn: boolean): Promise<Result> {
  if (kind === 'pull') {
    const pulls = await pullsOf(services);
    return failed(pulls) ? pulls : pulls.label(Number(key), name, isOn);
  }
  const tracker = await services.tracker();
  return failed(tracker) ? tracker : tracker.label(key, name, isOn);
}

async function settle({ project, services }: Stage, id: string, fate: Fate): Promise<Result> {
  async function begin(owner: Owner): Promise<Result<unknown>> {
    const state = owner.last()?.state;
    if (state && isActive(state)) return state.outcome ? owner.record({ type: 'resume' }) : undefined;
    // It is refused if that is known already.
    void (await owner.record({ type: 'settled', fate }));
    return undefined;
  }
  const run = await runSession(project, services, id, { begin });
  return failed(run) ? run : run.kind === 'ticket' ? run.ticket.problem : undefined;
}

async function finish({ services }: Stage, { key }: Ref): Promise<Result> {
  const tracker = await services.tracker();
  if (failed(tracker)) return tracker;
  const board = await tracker.board();
  if (failed(board)) return board;
  const done = findList(board.lists, 'done', services.settings.tracker.lists);
  return (
    (await tracker.comment(key, 'parts-merged', '**tflo:** all its parts are merged.')) ??
    (failed(done) ? undefined : tracker.move(key, done))
  );
}

/** A branch that has moved on, or that someone is on, is theirs. */
async function deleteBranch(
  { project, services: { repository } }: Stage,
  { ticket, branch, commit }: Extract<Act, { kind: 'delete-branch' }>,
): Promise<Result> {
  const problem = await repository.deleteRemoteBranch(branch, commit);
  if (problem && problem.kind !== 'refused') return problem;
  const [head, entries] = await Promise.all([repository.branchHead(branch), journalOf(project, ticket)]);
  const wasPushed =
    !failed(entries) && entries.some(({ event, state }) => event === 'pushed' && state.commit === head);
  const kept =
    head !== undefined && (wasPushed || head === commit)
      ? await repository.deleteBranch(branch, head)
      : undefined;
  for (const each of [problem, kept])
    if (each) notify(project.host, `${branch} is merged, and is kept. ${each.cause}`);
  return undefined;
}

export function postDigest(
  { services }: Stage,
  at: string,
  acted: readonly Acted[],
): Promise<Result> | undefined {
  const lines = acted
    .filter(({ problem }) => !problem)
    .map(({ on, action, reason }) => `- ${on ? `${nameOf(on)}: ` : ''}${action}. ${oneLine(reason)}`);
  if (lines.length === 0) return undefined;
  const more = lines.length > maxDigestLines ? [`- and ${lines.length - maxDigestLines} more`] : [];
  const text = ['In this pass:', ...lines.slice(0, maxDigestLines), ...more].join('\n');
  return services.post({ key: `digest ${at}`, channel: 'operations', text });
}
