// The labels that the conductor acts on. Code and tflo.json identify each label by its default name.

/** Each of these starts a run that implements the ticket. */
export const workLabels = [
  'agent',
  'research-agent',
  'design-agent',
  'docs-agent',
  'refactor-agent',
  'test-agent',
] as const;

/** Each of these starts a job with one read-only role, which ends by posting a comment. */
export const commentLabels = [
  'needs-triage',
  'enrich-agent',
  'plan-agent',
  'review-agent',
  'security-agent',
] as const;

export const jobLabels = [...commentLabels, ...workLabels, 'needs-rework'] as const;
/** Each of these keeps a pull request from being merged. */
export const blockingLabels = ['needs-restack', 'needs-human'] as const;
export const sizeLabels = ['complexity:small', 'complexity:medium', 'complexity:large'] as const;
export const labelIds = [...jobLabels, 'triaged', 'merge-ready', ...blockingLabels, ...sizeLabels] as const;

export type WorkLabel = (typeof workLabels)[number];
export type CommentLabel = (typeof commentLabels)[number];
export type JobLabel = (typeof jobLabels)[number];
export type BlockingLabel = (typeof blockingLabels)[number];
export type LabelId = (typeof labelIds)[number];
export type LabelNames = Partial<Record<LabelId, string>>;

export function labelName(id: LabelId, names: LabelNames): string {
  return names[id] ?? id;
}

/** Only case is ignored, as on GitHub: `agent` and `agent?` are two labels. */
export function isSameLabel(a: string, b: string): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase();
}

export function labelIdOf(name: string, names: LabelNames): LabelId | undefined {
  return labelIds.find((id) => isSameLabel(labelName(id, names), name));
}

export function isOneOf<Id extends LabelId>(ids: readonly Id[], id: string | undefined): id is Id {
  return ids.some((each) => each === id);
}

export function isForPulls(id: LabelId): boolean {
  return ['review-agent', 'security-agent', 'needs-rework', 'merge-ready', ...blockingLabels].includes(id);
}

export function isForIssues(id: LabelId): boolean {
  return !['review-agent', 'needs-rework', 'merge-ready'].includes(id);
}

/** A label to create. */
export interface LabelSpec {
  name: string;
  /** Each provider maps these names to its own colours. */
  colour: 'purple' | 'blue' | 'green' | 'yellow' | 'red' | 'sky';
  description: string;
}

export interface EnsureLabelsOptions {
  /** If set, no label is created, and the names of the missing ones are returned. */
  isPreview?: boolean;
}

/** Records how a label that a ticket or a pull request has was last applied. */
export interface LabelApplication {
  name: string;
  /** A new id for each time that the label is applied. Absent if the service does not record that. */
  id?: string;
  /** The time by the service's clock. */
  at?: string;
  /** Whether a collaborator applied it. False if that cannot be found out. */
  isByCollaborator: boolean;
  /** Whether tflo's own account applied it, which a person may share. */
  isByMe: boolean;
  /** The pull request's head at that moment, if the service's record of pushes leaves no doubt. */
  commit?: string;
}
