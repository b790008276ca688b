// Decides what follows a job that has ended: its label is removed, and the labels for the next jobs are
// added. In this file, `labels` is undefined if the subject has been closed.
import { isForPulls, isOneOf, jobLabels, sizeLabels, workLabels, type LabelId } from '../../model/labels.ts';
import type { Outcome, State } from '../../model/state.ts';
import type { TicketType } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { effectsOn, type PassEffect, type Decision } from './decision.ts';
import { usedLabelKey, type Labels } from './labels.ts';
import type { JobEnding, SubjectRecord, JobRecord } from './ledger.ts';
import { byAgent } from './pull-request-status.ts';
import { issueRef, pullRef, type Snapshot } from './snapshot.ts';

/** The labels from which `detectType` later reads the type. */
const typeLabels: Record<TicketType, string | undefined> = {
  code: undefined,
  feature: 'feature',
  bug: 'bug',
  refactor: 'refactor',
  discovery: 'discovery',
  design: 'design',
  doc: 'documentation',
};

type FollowUp = { reason: string; effects: (PassEffect | false | undefined)[] };

export function finishJob(
  record: SubjectRecord,
  run: JobRecord,
  state: State | undefined,
  labels: Labels | undefined,
  snapshot: Snapshot,
): Decision {
  const { name, remove, markDone, update, decide } = effectsOn(record.ref, snapshot);
  const { job } = run;
  const { reason, effects } = state?.outcome
    ? afterWork(record, run, { ...state, outcome: state.outcome }, labels, snapshot)
    : afterEnding(record, run, run.ending ?? { kind: 'dropped', why: 'Its work is gone.' }, labels, snapshot);
  const label = isOneOf(jobLabels, job) ? job : undefined;
  // A label that was applied again while the job ran asks for another job, so it stays.
  const isAgain = label && ![undefined, run.labelId].includes(labels?.find(label)?.id);
  const isKept = isAgain || (!state?.outcome && run.ending?.kind === 'dropped');
  const spent = label && !isKept && run.labelId !== undefined && markDone(usedLabelKey(run.labelId));
  const added = effects.flatMap((effect) =>
    effect && effect.kind === 'label' && effect.isOn ? effect.name : [],
  );
  const action = `End ${label ? name(label) : `the ${job}`}${added.length > 0 ? `, and add ${[...new Set(added)].join(', ')}` : ''}`;
  return decide(
    action,
    reason,
    label && !isKept && remove(label),
    ...effects,
    spent,
    update({ run: undefined }),
  );
}

function afterEnding(
  record: SubjectRecord,
  run: JobRecord,
  { kind, why, hold, output }: JobEnding,
  labels: Labels | undefined,
  snapshot: Snapshot,
): FollowUp {
  const effects = effectsOn(record.ref, snapshot);
  const head = record.version?.head ?? '';
  const countFailure = effects.update({ setbacks: (record.setbacks ?? 0) + 1 });
  const fix =
    record.ticket === undefined
      ? 'Fix it, and remove'
      : `Swap ${effects.name('needs-human')} for ${effects.name('needs-rework')}, or fix it and remove`;
  const advice = output === undefined ? undefined : `${fix} ${effects.name('needs-human')}.`;
  const followUps: Record<JobEnding['kind'], PassEffect[]> = {
    merged: [],
    dropped: run.job === 'merge' ? [countFailure] : [],
    queued: [effects.update({ handedOver: { head, at: snapshot.now } })],
    failed: [countFailure],
    declined: hold ? effects.hold(hold, run.marker, why, advice) : [effects.comment(run.marker, why)],
  };
  const trial = run.job === 'merge' && output !== undefined && effects.update({ trial: { head, output } });
  return { reason: why, effects: labels ? [trial, ...followUps[kind]] : [] };
}

function afterWork(
  record: SubjectRecord,
  run: JobRecord,
  state: State & { outcome: Outcome },
  labels: Labels | undefined,
  snapshot: Snapshot,
): FollowUp {
  const { name, post, hold } = effectsOn(record.ref, snapshot);
  const { outcome, work } = state;
  if (outcome.kind === 'comment') return afterComment(record, run, state, outcome, labels, snapshot);
  if (outcome.kind === 'pull-request') return afterPush(record, run, state, outcome, snapshot);
  const why = oneLine(
    'reason' in outcome ? outcome.reason : 'failure' in outcome ? outcome.failure.cause : '',
    1000,
  );
  const what =
    outcome.kind === 'given-back'
      ? 'It is too vague to act on.'
      : `The ${work.rework?.kind ?? 'work'} was given up.`;
  const reason = `${what} ${why}`.trim();
  // The ticket's status comment has reported this already, and the ticket is back in its list.
  if (isOneOf(workLabels, run.job) || !labels) return { reason, effects: [post(run.marker, reason)] };
  const shown = run.job === 'security-agent' ? 'The security review could not be done.' : reason;
  if (!isOneOf(jobLabels, run.job))
    return { reason: shown, effects: hold('needs-restack', run.marker, shown) };
  const advice = `To try again, apply ${name(run.job)} again before you remove ${name('needs-human')}. Otherwise it goes on without.`;
  return { reason: shown, effects: hold('needs-human', run.marker, shown, advice) };
}

function chained({ job }: JobRecord, { settings }: Snapshot): LabelId | undefined {
  return isOneOf(jobLabels, job) ? settings.chains[job] : undefined;
}

function afterPush(
  record: SubjectRecord,
  run: JobRecord,
  { work, isUnproven }: State,
  { number, url }: Extract<Outcome, { kind: 'pull-request' }>,
  snapshot: Snapshot,
): FollowUp {
  const { post } = effectsOn(record.ref, snapshot);
  const done = {
    rework: `Rework ${work.rework?.count ?? 0} is pushed.`,
    restack: `It is restacked on ${work.base}.`,
  };
  const reason = work.rework
    ? done[work.rework.kind]
    : `Its pull request is ${number === undefined ? 'written' : `open: ${url}`}`;
  const announcement = post(run.marker, reason);
  if (number === undefined) return { reason, effects: [announcement] };
  const pull = snapshot.forge?.pulls.find((each) => each.number === number);
  const { add, update } = effectsOn(pullRef(pull ?? { number, url, title: work.title }), snapshot);
  const next = chained(run, snapshot);
  const isOpen = (pull?.state ?? 'open') === 'open' && !isUnproven;
  // A restack does not change the diff. The agent reviews a rework only if it reviewed the earlier version.
  const wantsReview = work.rework ? work.rework.kind === 'rework' && record.told.includes('reviewed') : true;
  return {
    reason,
    effects: [
      announcement,
      update({ ticket: work.id }),
      isOpen && next && add(next),
      isOpen && wantsReview && add('review-agent'),
    ],
  };
}

function afterComment(
  record: SubjectRecord,
  run: JobRecord,
  { work }: State,
  posted: Extract<Outcome, { kind: 'comment' }>,
  labels: Labels | undefined,
  snapshot: Snapshot,
): FollowUp {
  const { add, remove, update, markDone, post } = effectsOn(record.ref, snapshot);
  const { type, size, parts = [], isRefusal } = posted;
  if (!labels) return { reason: 'It is done, and the issue or pull request is closed.', effects: [] };
  const chain = isRefusal ? undefined : chained(run, snapshot);
  const next = chain && (record.ref.kind === 'issue' || isForPulls(chain)) && add(chain);

  if (run.job === 'review-agent') {
    const { version } = record;
    if (version?.head !== work.subject?.head || !version)
      return {
        reason: 'It was pushed to during the review, whose verdict therefore decides nothing.',
        effects: [],
      };
    const approvals = { ...record.approvals, [byAgent]: isRefusal ? null : version };
    const mayGoOn = chain !== 'merge-ready' || version.risks.length === 0;
    const reason = isRefusal
      ? 'The reviewer asks for changes.'
      : 'The reviewer found nothing that must change.';
    return {
      reason,
      effects: [
        markDone('reviewed'),
        update({ approvals }),
        isRefusal ? add('needs-rework') : mayGoOn && next,
      ],
    };
  }
  if (size) {
    const label = `complexity:${size}` as const;
    const name = type && typeLabels[type];
    const others = sizeLabels.filter((each) => each !== label && labels.has(each)).map(remove);
    const typed: PassEffect | undefined =
      name === undefined ? undefined : { kind: 'label', on: record.ref, name, isOn: true };
    return {
      reason: `It is ${type ?? 'code'}, ${size}.`,
      effects: [typed, ...others, add(label), next, add('triaged')],
    };
  }
  if (parts.length > 0) {
    const reason = `It is split into ${parts.map(({ id }) => tagOf(id)).join(', ')}.`;
    const readied = parts.flatMap((part) => {
      const seen = snapshot.board?.issues.find(({ id }) => id === part.id);
      const effects = effectsOn(issueRef(seen ?? { ...part, title: '', url: '' }), snapshot);
      return [effects.markDone('seen'), effects.add(`complexity:${part.size}`), effects.add('triaged')];
    });
    return {
      reason,
      effects: [update({ partsLeft: parts.map(({ id }) => id) }), post(run.marker, reason), ...readied, next],
    };
  }
  return { reason: 'Its answer is posted.', effects: [isRefusal && add('needs-human'), next] };
}
