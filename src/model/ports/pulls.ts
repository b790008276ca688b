// What the conductor reads from and does to a forge's open pull requests.
import type { Result } from '../failure.ts';
import type { LabelApplication, EnsureLabelsOptions, LabelSpec } from '../labels.ts';

/** A pull request as the forge lists it. */
export interface Pull {
  number: number;
  url: string;
  title: string;
  body: string;
  state: 'open' | 'merged' | 'closed';
  isDraft: boolean;
  /** Whether its branch is in another repository, or in one that was deleted. */
  isFork: boolean;
  branch: string;
  head: string;
  base: string;
  labels: string[];
  /** The author's login. */
  author?: string;
  updatedAt: string;
  /** The commit that the merge added to the base. */
  mergeCommit?: string;
}

export type PullText = Pick<Pull, 'title' | 'body'>;

/** One reviewer's latest approval or request for changes. A later comment keeps it, and a dismissal removes it. */
export interface SubmittedReview {
  id: string;
  by: string;
  isByCollaborator: boolean;
  approves: boolean;
  at?: string;
  /** The commit that was reviewed. */
  commit?: string;
}

/** A check run or a commit status. Skipped and neutral ones have `passed`. */
export interface Check {
  name: string;
  status: 'passed' | 'pending' | 'failed';
}

/** Whether the forge's rules allow a merge. `behind` means that the base must be merged into the branch first. */
export type MergeState =
  { kind: 'allowed' | 'behind' | 'conflicting' | 'unknown' } | { kind: 'blocked'; why: string };

export interface PullDetails {
  /** One entry for each of `Pull.labels`. */
  applied: LabelApplication[];
  reviews: SubmittedReview[];
  /** The latest run of each check on `Pull.head`. */
  checks: Check[];
  /** The cause and the fix, if the token may not read some of the checks. */
  checksProblem?: string;
  /** Whether it is in the forge's own merge queue. */
  isQueued: boolean;
  baseChangedAt?: string;
  /** Present only for an open pull request that has the approving label. */
  mergeState?: MergeState;
  /** Every label that it has ever had, and whether a review was dismissed. Present only with `mergeState`. */
  past?: { labels: string[]; hasDismissal: boolean };
}

/** Something that a rework must respond to. It is never an outsider's text, mere praise, or tflo's own reply. */
export interface Feedback {
  /** A permanent id. For a review it equals `SubmittedReview.id`. */
  id: string;
  /** `line` is on a line, `comment` is in the conversation, `card` is on the ticket, and `note` was given to tflo. */
  kind: 'review' | 'line' | 'comment' | 'card' | 'note' | 'check';
  /** A login, or the check's name. */
  by: string;
  /** For a check, the relevant part of its log if that is available, and otherwise its own summary. A review's may be empty. */
  text: string;
  /** When a post on the pull request was submitted. */
  at?: string;
  file?: string;
  line?: number;
  /** The diff lines that a comment is on, and what collaborators and tflo wrote earlier in its thread. */
  context?: string;
  /** The id to pass to `Pulls.reply`. */
  thread?: string;
}

/** Starts the hidden key (`marker`) of a review in which tflo asks for no change. That review is not feedback. */
export const passedReviewKeyPrefix = 'passed-';

export interface ReviewSpec {
  marker: string;
  commit: string;
  body: string;
  /** A comment that the forge refuses on its line is appended to the body instead. */
  comments: { file: string; line: number; text: string }[];
}

export type MergeOutcome =
  | { kind: 'merged' | 'queued' }
  /** The head has changed since it was read. */
  | { kind: 'moved' }
  /** The branch was behind its base, which is now being merged into it. The new head needs its own checks. */
  | { kind: 'updated' }
  /** The forge's own rules are not met yet. */
  | { kind: 'blocked'; why: string }
  /** The forge refuses the merge. */
  | { kind: 'refused'; reason: string };

/**
 * As with a tracker, every write reads the current state first, so it is safe to repeat. Posted text cannot
 * notify people or imitate a marker. Reading something that has not changed uses no rate limit.
 */
export interface Pulls {
  /** Lists the open pull requests, oldest first. */
  list(): Promise<Result<Pull[]>>;
  get(number: number): Promise<Result<Pull>>;
  /** Fills in the `commit` of a label's application only for the label named `approving`. */
  details(pull: Pull, approving: string): Promise<Result<PullDetails>>;
  /** Oldest first, with the failed checks of `pull.head` last. */
  feedback(pull: Pull): Promise<Result<Feedback[]>>;
  label(number: number, name: string, isOn: boolean): Promise<Result>;
  /** Creates the missing labels, and returns their names. */
  ensureLabels(labels: readonly LabelSpec[], how?: EnsureLabelsOptions): Promise<Result<string[]>>;
  /** Rewrites tflo's comment that has this marker, or adds it. */
  comment(number: number, marker: string, text: string): Promise<Result>;
  /** Posts the review once. It never approves or requests changes, because the token may be a person's. */
  review(number: number, review: ReviewSpec): Promise<Result>;
  /** Posts one reply for each thread and marker. It does nothing if the thread was deleted. */
  reply(number: number, thread: string, marker: string, text: string): Promise<Result>;
  isByCollaborator(pull: Pull): Promise<Result<boolean>>;
  /** Returns the number of this branch's merged or closed pull request, if the branch has no newer commits. */
  findEndedPull(branch: string): Promise<Result<number | undefined>>;
  /** Removes it from the forge's own merge queue, if it is there. */
  dequeue(number: number): Promise<Result>;
  /** `change` receives the current pull request, and may be called more than once. */
  edit(number: number, change: (pull: Pull) => PullText): Promise<Result>;
  retarget(number: number, base: string): Promise<Result>;
  /** Squashes exactly `pull.head`, or queues it if the base requires that. It never bypasses a rule. */
  merge(pull: Pull): Promise<Result<MergeOutcome>>;
}
