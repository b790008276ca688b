// What an open issue calls for.
import {
  commentLabels,
  isForIssues,
  isOneOf,
  workLabels,
  type Applied,
  type LabelId,
} from '../../model/labels.ts';
import { ticketNumber } from '../../model/ticket.ts';
import { digest } from '../../support/text.ts';
import { actsOn, type NextAction } from './decision.ts';
import { labelsOf, type Labels } from './labelled.ts';
import type { Item, Run } from './ledger.ts';
import type { PullRequestStatus } from './pull-request-status.ts';
import type { IssueSeen, Snapshot } from './snapshot.ts';

/** Of several on one issue, the first runs first. */
const requests = [...commentLabels, ...workLabels].filter(isForIssues);

export interface IssueContext {
  scene: Snapshot;
  standings: readonly PullRequestStatus[];
  /** Infinity while a planner is at work, since its parts look like new issues until it has ended. */
  triageFrom: number;
}

export function workIdFor(job: Run['job'], { kind, id }: Item['ref']): string {
  if (!isOneOf(commentLabels, job)) return id;
  return `${job.replace(/^needs-|-agent$/, '')}-${kind === 'pull' ? 'pr-' : ''}${id}`;
}

export function callOfIssue(issue: IssueSeen, item: Item, context: IssueContext): NextAction {
  const { scene } = context;
  const { provenance } = issue;
  const { add, name, emit, note, decide } = actsOn(item.ref, scene);
  const labels = labelsOf(item, issue.labels, provenance?.applied ?? [], scene);
  const request = requests.find((id) => labels.counts(id));
  if (labels.hold) return request && { waits: `It is held by ${name(labels.hold)}.` };
  if (request) return requested(issue, item, labels, request, context);
  if (item.partsLeft?.length === 0 && issue.blockers.length === 0)
    return decide(
      'Close it',
      'All its parts are merged.',
      { kind: 'finish', on: item.ref },
      note({ partsLeft: undefined }),
    );

  if (item.partsLeft && issue.blockers.length === 0)
    return { waits: 'Its parts are closed, but tflo has not seen them all merged. Close it if it is done.' };

  const uncounted = requests.find((id) => labels.has(id));
  if (uncounted) return { waits: `${name(uncounted)} does not count, as no writer applied it.` };
  if (!scene.settings.dispatch || !issue.isWaiting || issue.work === 'active') return undefined;
  if (labels.counts('triaged')) return promotion(issue, item, labels, context);
  const isNew = ticketNumber(issue.id) >= context.triageFrom && !issue.work && !item.told.includes('seen');
  return isNew && issue.labels.length === 0 && provenance?.isByWriter && issue.skipReason === undefined
    ? decide(
        `Add ${name('needs-triage')}`,
        'It is new, and a writer opened it.',
        add('needs-triage'),
        emit('seen'),
      )
    : undefined;
}

/** When a writer let the issue in: by this label or, if tflo added that, by the one that it follows from. */
function vouchOf(item: Item, labels: Labels, label: Applied | undefined): string | undefined {
  return label && !labels.isOwn(label) ? label.at : item.vouchedAt;
}

function isVoid({ provenance }: IssueSeen, vouchedAt: string | undefined): boolean {
  if (provenance?.editedAt === undefined) return !provenance?.isByWriter && vouchedAt === undefined;
  return vouchedAt === undefined || Date.parse(provenance.editedAt) >= Date.parse(vouchedAt);
}

function voiding(item: Item, labels: Labels, id: LabelId, scene: Snapshot): NextAction {
  const { name, remove, comment, decide } = actsOn(item.ref, scene);
  const why = 'Someone without write access has edited the issue since a writer labelled it.';
  const advice = `${why} Read it again, and apply the label again if it should run.`;
  return decide(`Remove ${name(id)}`, why, comment(`void ${labels.find(id)?.id ?? id}`, advice), remove(id));
}

function requested(
  issue: IssueSeen,
  item: Item,
  labels: Labels,
  job: (typeof requests)[number],
  context: IssueContext,
): NextAction {
  const { scene, standings } = context;
  const { name, remove, comment, note, emit, decide } = actsOn(item.ref, scene);
  const label = labels.find(job);
  const vouchedAt = vouchOf(item, labels, label);
  if (isVoid(issue, vouchedAt)) return voiding(item, labels, job, scene);
  if (issue.work === 'active')
    return { waits: `tflo is at work on it already. See \`tflo status ${issue.id}\`.` };

  const isWork = isOneOf(workLabels, job);
  if (isWork && issue.work && !scene.forge)
    return { waits: 'It may have a pull request, and those could not be read.' };
  const open = scene.forge?.pulls.find(({ state, ticket }) => state === 'open' && ticket?.id === issue.id);
  if (isWork && open) {
    const why = `It has an open pull request, ${open.url}. To change that, give it ${name('needs-rework')}.`;
    return decide(`Remove ${name(job)}`, why, comment(`open ${label?.id ?? open.number}`, why), remove(job));
  }
  const stack = isWork ? stackFor(issue, standings) : {};
  if ('waits' in stack) return stack;
  const words = issue.provenance?.words;
  return {
    run: {
      job,
      workId: workIdFor(job, item.ref),
      labelId: label?.id,
      words: words && digest(words),
      ...stack,
    },
    reason: `${labels.whoAsked(job)}${stack.stackOn ? ` It is blocked only by pull request #${stack.stackOn}.` : ''}`,
    acts: [
      note({ vouchedAt }),
      emit('seen'),
      ...(isWork && labels.has('triaged') ? [remove('triaged')] : []),
    ],
  };
}

/** A stack is two high at most, so that no pull request ever stands on a branch that is rewritten. */
function stackFor(
  { blockers }: IssueSeen,
  standings: readonly PullRequestStatus[],
): { stackOn?: number } | { waits: string } {
  if (blockers.length === 0) return {};
  const { pull, labels } = standings.find((each) => each.pull.ticket?.id === blockers[0]) ?? {};
  const { isActive, isUnproven, parent } = pull?.ticket ?? {};
  const isFirm = pull && !pull.isFork && !labels?.hold && !isActive && !isUnproven && parent === undefined;
  return blockers.length === 1 && isFirm
    ? { stackOn: pull.number }
    : { waits: `It is blocked by ${blockers.map((id) => id.replace(/^(?=\d+$)/, '#')).join(', ')}.` };
}

function promotion(
  issue: IssueSeen,
  item: Item,
  labels: Labels,
  { scene, standings }: IssueContext,
): NextAction {
  const { name, add, remove, note, decide } = actsOn(item.ref, scene);
  const vouchedAt = vouchOf(item, labels, labels.find('triaged'));
  if (isVoid(issue, vouchedAt)) return voiding(item, labels, 'triaged', scene);
  if (item.partsLeft) return { waits: 'It is split into parts.' };
  if (labels.has('complexity:large'))
    return { waits: `It is large. ${name('plan-agent')} splits it, and ${name('agent')} takes it whole.` };
  if (issue.skipReason !== undefined) return { waits: `It is left alone, as ${issue.skipReason}.` };
  const stack = stackFor(issue, standings);
  return 'waits' in stack
    ? stack
    : decide(
        `Swap ${name('triaged')} for ${name('agent')}`,
        'It is triaged, and neither large nor blocked.',
        note({ vouchedAt }),
        add('agent'),
        remove('triaged'),
      );
}
