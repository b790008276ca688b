// What follows from a run that has ended: its label comes off, and others may go on.
import {
  isForPulls,
  isOneOf,
  dispatchLabels,
  sizeLabels,
  workLabels,
  type LabelId,
} from '../../model/labels.ts';
import type { Outcome, State } from '../../model/state.ts';
import type { TicketType } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { actsOn, type Act, type Decision } from './decision.ts';
import { spentKey, type Labels } from './labelled.ts';
import type { Ending, Item, Run } from './ledger.ts';
import { byAgent } from './pull-request-status.ts';
import { issueRef, pullRef, type Snapshot } from './snapshot.ts';

/** The item as it is now. A closed one shows nothing. */
export interface Sight {
  labels?: Labels;
}

/** Those by which tflo knows a ticket's type. */
const typeLabels: Record<TicketType, string | undefined> = {
  code: undefined,
  feature: 'feature',
  bug: 'bug',
  refactor: 'refactor',
  discovery: 'discovery',
  design: 'design',
  doc: 'documentation',
};

type Sequel = { reason: string; acts: (Act | false | undefined)[] };

export function wrapUp(
  item: Item,
  run: Run,
  state: State | undefined,
  sight: Sight,
  scene: Snapshot,
): Decision {
  const { name, remove, emit, note, decide } = actsOn(item.ref, scene);
  const { job } = run;
  const { reason, acts } = state?.outcome
    ? afterWork(item, run, { ...state, outcome: state.outcome }, sight, scene)
    : afterEnding(item, run, run.ending ?? { kind: 'dropped', why: 'Its work is gone.' }, sight, scene);
  const label = isOneOf(dispatchLabels, job) ? job : undefined;
  // One that was applied again meanwhile asks for another run.
  const isAgain = label && ![undefined, run.labelId].includes(sight.labels?.find(label)?.id);
  const isKept = isAgain || (!state?.outcome && run.ending?.kind === 'dropped');
  const spent = label && !isKept && run.labelId !== undefined && emit(spentKey(run.labelId));
  const added = acts.flatMap((act) => (act && act.kind === 'label' && act.isOn ? act.name : []));
  const action = `End ${label ? name(label) : `the ${job}`}${added.length > 0 ? `, and add ${[...new Set(added)].join(', ')}` : ''}`;
  return decide(action, reason, label && !isKept && remove(label), ...acts, spent, note({ run: undefined }));
}

function afterEnding(
  item: Item,
  run: Run,
  { kind, why, hold, output }: Ending,
  { labels }: Sight,
  scene: Snapshot,
): Sequel {
  const acts = actsOn(item.ref, scene);
  const head = item.version?.head ?? '';
  const setback = acts.note({ setbacks: (item.setbacks ?? 0) + 1 });
  const mend =
    item.ticket === undefined
      ? 'Mend it, and remove'
      : `Swap ${acts.name('needs-human')} for ${acts.name('needs-rework')}, or mend it and remove`;
  const advice = output === undefined ? undefined : `${mend} ${acts.name('needs-human')}.`;
  const sequels: Record<Ending['kind'], Act[]> = {
    merged: [],
    dropped: run.job === 'merge' ? [setback] : [],
    queued: [acts.note({ handedOver: { head, at: scene.now } })],
    failed: [setback],
    declined: hold ? acts.hold(hold, run.marker, why, advice) : [acts.comment(run.marker, why)],
  };
  const trial = run.job === 'merge' && output !== undefined && acts.note({ trial: { head, output } });
  return { reason: why, acts: labels ? [trial, ...sequels[kind]] : [] };
}

function afterWork(
  item: Item,
  run: Run,
  state: State & { outcome: Outcome },
  sight: Sight,
  scene: Snapshot,
): Sequel {
  const { name, post, hold } = actsOn(item.ref, scene);
  const { outcome, work } = state;
  if (outcome.kind === 'comment') return afterComment(item, run, state, outcome, sight, scene);
  if (outcome.kind === 'pull-request') return afterPush(item, run, state, outcome, scene);
  const why = oneLine(
    'reason' in outcome ? outcome.reason : 'failure' in outcome ? outcome.failure.cause : '',
    1000,
  );
  const what =
    outcome.kind === 'given-back'
      ? 'It is too vague to act on.'
      : `The ${work.rework?.kind ?? 'work'} was given up.`;
  const reason = `${what} ${why}`.trim();
  // A ticket's own status comment has said so already, and its card is back where it was.
  if (isOneOf(workLabels, run.job) || !sight.labels) return { reason, acts: [post(run.marker, reason)] };
  const shown = run.job === 'security-agent' ? 'The security review could not be done.' : reason;
  if (!isOneOf(dispatchLabels, run.job))
    return { reason: shown, acts: hold('needs-restack', run.marker, shown) };
  const advice = `To try again, apply ${name(run.job)} again before you remove ${name('needs-human')}. Otherwise it goes on without.`;
  return { reason: shown, acts: hold('needs-human', run.marker, shown, advice) };
}

function chained({ job }: Run, { settings }: Snapshot): LabelId | undefined {
  return isOneOf(dispatchLabels, job) ? settings.chains[job] : undefined;
}

function afterPush(
  item: Item,
  run: Run,
  { work, isUnproven }: State,
  { number, url }: Extract<Outcome, { kind: 'pull-request' }>,
  scene: Snapshot,
): Sequel {
  const { post } = actsOn(item.ref, scene);
  const done = {
    rework: `Rework ${work.rework?.count ?? 0} is pushed.`,
    restack: `It is restacked on ${work.base}.`,
  };
  const reason = work.rework
    ? done[work.rework.kind]
    : `Its pull request is ${number === undefined ? 'written' : `open: ${url}`}`;
  const told = post(run.marker, reason);
  if (number === undefined) return { reason, acts: [told] };
  const pull = scene.forge?.pulls.find((each) => each.number === number);
  const { add, note } = actsOn(pullRef(pull ?? { number, url, title: work.title }), scene);
  const next = chained(run, scene);
  const isOpen = (pull?.state ?? 'open') === 'open' && !isUnproven;
  // A restack leaves the diff as it was. A rework is reviewed by the agent if what it replaces was.
  const wantsReview = work.rework ? work.rework.kind === 'rework' && item.told.includes('reviewed') : true;
  return {
    reason,
    acts: [
      told,
      note({ ticket: work.id }),
      isOpen && next && add(next),
      isOpen && wantsReview && add('review-agent'),
    ],
  };
}

function afterComment(
  item: Item,
  run: Run,
  { work }: State,
  posted: Extract<Outcome, { kind: 'comment' }>,
  { labels }: Sight,
  scene: Snapshot,
): Sequel {
  const { add, remove, note, emit, post } = actsOn(item.ref, scene);
  const { type, size, parts = [], isRefusal } = posted;
  if (!labels) return { reason: 'It is done, and the item is closed.', acts: [] };
  const chain = isRefusal ? undefined : chained(run, scene);
  const next = chain && (item.ref.kind === 'issue' || isForPulls(chain)) && add(chain);

  if (run.job === 'review-agent') {
    const { version } = item;
    if (version?.head !== work.subject?.head || !version)
      return {
        reason: 'It was pushed to during the review, whose verdict therefore decides nothing.',
        acts: [],
      };
    const approvals = { ...item.approvals, [byAgent]: isRefusal ? null : version };
    const mayGoOn = chain !== 'merge-ready' || version.risks.length === 0;
    const reason = isRefusal
      ? 'The reviewer asks for changes.'
      : 'The reviewer found nothing that must change.';
    return {
      reason,
      acts: [emit('reviewed'), note({ approvals }), isRefusal ? add('needs-rework') : mayGoOn && next],
    };
  }
  if (size) {
    const label = `complexity:${size}` as const;
    const name = type && typeLabels[type];
    const others = sizeLabels.filter((each) => each !== label && labels.has(each)).map(remove);
    const typed: Act | undefined =
      name === undefined ? undefined : { kind: 'label', on: item.ref, name, isOn: true };
    return {
      reason: `It is ${type ?? 'code'}, ${size}.`,
      acts: [typed, ...others, add(label), next, add('triaged')],
    };
  }
  if (parts.length > 0) {
    const reason = `It is split into ${parts.map(({ id }) => tagOf(id)).join(', ')}.`;
    const readied = parts.flatMap((part) => {
      const seen = scene.board?.issues.find(({ id }) => id === part.id);
      const acts = actsOn(issueRef(seen ?? { ...part, title: '', url: '' }), scene);
      return [acts.emit('seen'), acts.add(`complexity:${part.size}`), acts.add('triaged')];
    });
    return {
      reason,
      acts: [note({ partsLeft: parts.map(({ id }) => id) }), post(run.marker, reason), ...readied, next],
    };
  }
  return { reason: 'Its answer is posted.', acts: [isRefusal && add('needs-human'), next] };
}
