// The conductor's labels. In code and in tflo.json each goes by its default name.

/** Each runs the lifecycle on an issue. */
export const workLabels = [
  'agent',
  'research-agent',
  'design-agent',
  'docs-agent',
  'refactor-agent',
  'test-agent',
] as const;

/** Each runs one role that only reads, and ends in a comment. */
export const commentLabels = [
  'needs-triage',
  'enrich-agent',
  'plan-agent',
  'review-agent',
  'security-agent',
] as const;

export const dispatchLabels = [...commentLabels, ...workLabels, 'needs-rework'] as const;
export const holdLabels = ['needs-restack', 'needs-human'] as const;
export const sizeLabels = ['complexity:small', 'complexity:medium', 'complexity:large'] as const;
export const labelIds = [...dispatchLabels, 'triaged', 'merge-ready', ...holdLabels, ...sizeLabels] as const;

export type WorkLabel = (typeof workLabels)[number];
export type CommentLabel = (typeof commentLabels)[number];
export type DispatchLabel = (typeof dispatchLabels)[number];
export type HoldLabel = (typeof holdLabels)[number];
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
  return ['review-agent', 'security-agent', 'needs-rework', 'merge-ready', ...holdLabels].includes(id);
}

export function isForIssues(id: LabelId): boolean {
  return !['review-agent', 'needs-rework', 'merge-ready'].includes(id);
}

/** A label to create. */
export interface LabelSpec {
  name: string;
  /** Trello's names for colours. Each service maps them to its own. */
  colour: 'purple' | 'blue' | 'green' | 'yellow' | 'red' | 'sky';
  description: string;
}

export interface Ensuring {
  /** Creates no label, and gives the names of those that it would. */
  isPreview?: boolean;
}

/** One application of a label that an issue or a pull request has now. */
export interface Applied {
  name: string;
  /** Differs each time that the label is applied. Absent where the service keeps no record of that. */
  id?: string;
  /** By the service's clock. */
  at?: string;
  /** False where that cannot be found out. */
  isByWriter: boolean;
  /** By the account that tflo acts as, so perhaps by tflo. */
  isByMe: boolean;
  /** On a pull request, its head at that moment, where the service's record of pushes leaves no doubt. */
  commit?: string;
}
