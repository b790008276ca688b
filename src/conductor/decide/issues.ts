// Decides what an open issue needs next.
import { commentLabels, isForIssues, isOneOf, workLabels, type LabelId } from '../../model/labels.ts';
import { ticketNumber } from '../../model/ticket.ts';
import { digest } from '../../support/text.ts';
import { effectsOn, type Proposal } from './decision.ts';
import type { Labels } from './labels.ts';
import type { SubjectRecord, JobRecord } from './ledger.ts';
import type { PullRequestStatus } from './pull-request-status.ts';
import type { IssueSnapshot, Snapshot } from './snapshot.ts';

/** The labels that ask for a job on an issue, in the order in which they run. */
const requestLabels = [...commentLabels, ...workLabels].filter(isForIssues);

interface IssueContext {
  issue: IssueSnapshot;
  record: SubjectRecord;
  labels: Labels;
  snapshot: Snapshot;
  statuses: readonly PullRequestStatus[];
  /** The lowest issue number that counts as new. Infinity while a planner splits an issue into new ones. */
  triageFrom: number;
}

/** The id of a job's journal: the ticket's own, or one such as `review-pr-7` for a job that only comments. */
export function journalIdFor(job: JobRecord['job'], { kind, id }: SubjectRecord['ref']): string {
  if (!isOneOf(commentLabels, job)) return id;
  return `${job.replace(/^needs-|-agent$/, '')}-${kind === 'pull' ? 'pr-' : ''}${id}`;
}

export function proposeForIssue(context: IssueContext): Proposal {
  const { issue, record, labels, snapshot } = context;
  const { provenance } = issue;
  const { add, name, markDone, update, decide } = effectsOn(record.ref, snapshot);
  const requestLabel = requestLabels.find((id) => labels.counts(id));
  if (labels.blockingLabel) return requestLabel && { waits: `It is held by ${name(labels.blockingLabel)}.` };
  if (requestLabel) return proposeJob(context, requestLabel);
  const finish = { kind: 'finish', on: record.ref } as const;
  if (record.partsLeft?.length === 0 && issue.blockers.length === 0)
    return decide('Close it', 'All its parts are merged.', finish, update({ partsLeft: undefined }));

  if (record.partsLeft && issue.blockers.length === 0)
    return { waits: 'Its parts are closed, but tflo has not seen them all merged. Close it if it is done.' };

  const byOutsider = requestLabels.find((id) => labels.has(id));
  if (byOutsider) return { waits: `${name(byOutsider)} does not count, as no collaborator applied it.` };
  if (!snapshot.settings.dispatch || !issue.isWaiting || issue.work === 'active') return undefined;
  if (labels.counts('triaged')) return promoteTriaged(context);
  const isNew = ticketNumber(issue.id) >= context.triageFrom && !issue.work && !record.told.includes('seen');
  if (!isNew || issue.labels.length > 0 || !provenance?.isByCollaborator || issue.skipReason !== undefined)
    return undefined;
  const why = 'It is new, and a collaborator opened it.';
  return decide(`Add ${name('needs-triage')}`, why, add('needs-triage'), markDone('seen'));
}

/** When a collaborator accepted the issue: with this label or, if tflo added it, with an earlier one. */
function acceptedAt({ record, labels }: IssueContext, id: LabelId): string | undefined {
  const label = labels.find(id);
  return label && !labels.isOwn(label) ? label.at : record.vouchedAt;
}

/** Whether an outsider has written or edited the issue, and no collaborator has accepted it since. */
function needsAcceptance({ provenance }: IssueSnapshot, vouchedAt: string | undefined): boolean {
  if (provenance?.editedAt === undefined) return !provenance?.isByCollaborator && vouchedAt === undefined;
  return vouchedAt === undefined || Date.parse(provenance.editedAt) >= Date.parse(vouchedAt);
}

function revokeLabel({ record, labels, snapshot }: IssueContext, id: LabelId): Proposal {
  const { name, remove, comment, decide } = effectsOn(record.ref, snapshot);
  const why = 'Someone without write access has edited the issue since a collaborator labelled it.';
  const advice = `${why} Read it again, and apply the label again if it should run.`;
  return decide(`Remove ${name(id)}`, why, comment(`void ${labels.find(id)?.id ?? id}`, advice), remove(id));
}

function proposeJob(context: IssueContext, job: (typeof requestLabels)[number]): Proposal {
  const { issue, record, labels, snapshot } = context;
  const { name, remove, comment, update, markDone, decide } = effectsOn(record.ref, snapshot);
  const label = labels.find(job);
  const vouchedAt = acceptedAt(context, job);
  if (needsAcceptance(issue, vouchedAt)) return revokeLabel(context, job);
  if (issue.work === 'active')
    return { waits: `tflo is at work on it already. See \`tflo status ${issue.id}\`.` };

  const isTicketJob = isOneOf(workLabels, job);
  if (isTicketJob && issue.work && !snapshot.forge)
    return { waits: 'It may have a pull request, and those could not be read.' };
  const open = snapshot.forge?.pulls.find(({ state, ticket }) => state === 'open' && ticket?.id === issue.id);
  if (isTicketJob && open) {
    const why = `It has an open pull request, ${open.url}. To change that, give it ${name('needs-rework')}.`;
    return decide(`Remove ${name(job)}`, why, comment(`open ${label?.id ?? open.number}`, why), remove(job));
  }
  const stack = isTicketJob ? stackFor(context) : {};
  if ('waits' in stack) return stack;
  const issueText = issue.provenance?.words;
  const wasTriaged = isTicketJob && labels.has('triaged');
  const workId = journalIdFor(job, record.ref);
  return {
    run: { job, workId, labelId: label?.id, words: issueText && digest(issueText), ...stack },
    reason: `${labels.whoAsked(job)}${stack.stackOn ? ` It is blocked only by pull request #${stack.stackOn}.` : ''}`,
    effects: [update({ vouchedAt }), markDone('seen'), ...(wasTriaged ? [remove('triaged')] : [])],
  };
}

/**
 * An issue whose only blocker has an open pull request can be stacked on that. A stack is at most two high,
 * so that no pull request is based on a branch that tflo later rebases.
 */
function stackFor({ issue: { blockers }, statuses }: IssueContext): { stackOn?: number } | { waits: string } {
  if (blockers.length === 0) return {};
  const { pull, labels } = statuses.find((each) => each.pull.ticket?.id === blockers[0]) ?? {};
  const { isActive, isUnproven, parent } = pull?.ticket ?? {};
  const canStack =
    pull && !pull.isFork && !labels?.blockingLabel && !isActive && !isUnproven && parent === undefined;
  return blockers.length === 1 && canStack
    ? { stackOn: pull.number }
    : { waits: `It is blocked by ${blockers.map((id) => id.replace(/^(?=\d+$)/, '#')).join(', ')}.` };
}

/** Starts work on a triaged issue by giving it the `agent` label. */
function promoteTriaged(context: IssueContext): Proposal {
  const { issue, record, labels, snapshot } = context;
  const { name, add, remove, update, decide } = effectsOn(record.ref, snapshot);
  const vouchedAt = acceptedAt(context, 'triaged');
  if (needsAcceptance(issue, vouchedAt)) return revokeLabel(context, 'triaged');
  if (record.partsLeft) return { waits: 'It is split into parts.' };
  if (labels.has('complexity:large'))
    return { waits: `It is large. ${name('plan-agent')} splits it, and ${name('agent')} takes it whole.` };
  if (issue.skipReason !== undefined) return { waits: `It is left alone, as ${issue.skipReason}.` };
  const stack = stackFor(context);
  if ('waits' in stack) return stack;
  const action = `Swap ${name('triaged')} for ${name('agent')}`;
  const why = 'It is triaged, and neither large nor blocked.';
  return decide(action, why, update({ vouchedAt }), add('agent'), remove('triaged'));
}
