import type { Result } from '../failure.ts';
import type { Applied, Ensuring, LabelSpec } from '../labels.ts';

/** What a list of pull requests tells of each. */
export interface Pull {
  number: number;
  url: string;
  title: string;
  body: string;
  state: 'open' | 'merged' | 'closed';
  isDraft: boolean;
  /** Its branch is in another repository, or in one that is gone. */
  isFork: boolean;
  branch: string;
  head: string;
  base: string;
  labels: string[];
  /** A login. */
  author?: string;
  updatedAt: string;
  /** Once it is merged: the commit that the base got. */
  mergeCommit?: string;
}

export type PullText = Pick<Pull, 'title' | 'body'>;

/** One reviewer's latest word. A later comment does not undo it; a dismissal does, and leaves none. */
export interface SubmittedReview {
  id: string;
  by: string;
  isByWriter: boolean;
  approves: boolean;
  at?: string;
  /** What was reviewed. */
  commit?: string;
}

/** A check run or a commit status. Skipped and neutral ones have `passed`. */
export interface Check {
  name: string;
  status: 'passed' | 'pending' | 'failed';
}

/** Whether the forge's own rules let it merge. With `behind`, they first want the base merged into it. */
export type MergeState =
  { kind: 'allowed' | 'behind' | 'conflicting' | 'unknown' } | { kind: 'blocked'; why: string };

export interface PullDetails {
  /** One for each of `Pull.labels`. */
  applied: Applied[];
  verdicts: SubmittedReview[];
  /** Of `Pull.head`, the latest run of each. */
  checks: Check[];
  /** Set when the token may not read some of the checks: the cause and the fix. */
  checksProblem?: string;
  /** It is in the forge's own merge queue. */
  isQueued: boolean;
  baseChangedAt?: string;
  /** Read only for an open one that has the approving label. */
  mergeState?: MergeState;
  /** Labels that it has had, and whether a review of it was dismissed. Read only with `mergeState`. */
  past?: { labels: string[]; hasDismissal: boolean };
}

/** Something for a rework to answer. Never an outsider's words, nor a reply or notice of tflo's own. */
export interface Feedback {
  /** Permanent. A review's is its `Verdict.id`. */
  id: string;
  /** A review's text, a comment on a line, in the conversation or on the ticket's card, or a failed check. */
  kind: 'review' | 'line' | 'comment' | 'card' | 'check';
  /** A login, or the check's name. */
  by: string;
  /** For a check: the end of its log where there is one to be had, else whatever it says of itself. */
  text: string;
  file?: string;
  line?: number;
  /** The lines that a comment is on, and what writers and tflo said before it in its thread. */
  context?: string;
  /** For `reply`. */
  thread?: string;
}

/** Begins the marker of a review by tflo that asks for no change. Such a review is no feedback. */
export const passedMarker = 'passed-';

export interface ReviewSpec {
  marker: string;
  commit: string;
  body: string;
  /** One that the forge will not take on its line goes at the end of the body. */
  comments: { file: string; line: number; text: string }[];
}

export type Merge =
  | { kind: 'merged' | 'queued' }
  /** The head is no longer the one that was given. */
  | { kind: 'moved' }
  /** It was behind its base, which is now being merged into it. The new head needs its own checks. */
  | { kind: 'updated' }
  /** The forge's own rules are not met yet. */
  | { kind: 'blocked'; why: string }
  /** The forge's own rules say no. */
  | { kind: 'refused'; reason: string };

/**
 * A forge's pull requests, once they are open. As with a tracker, every write looks before it acts, and
 * text is kept from pinging people or forging a marker. Reading what has not changed costs no quota.
 */
export interface Pulls {
  /** The open ones, oldest first. */
  list(): Promise<Result<Pull[]>>;
  get(number: number): Promise<Result<Pull>>;
  /** Fills in `Applied.commit` only for the label named by `approving`. */
  details(pull: Pull, approving: string): Promise<Result<PullDetails>>;
  /** Oldest first, with the failed checks of `pull.head` last. */
  feedback(pull: Pull): Promise<Result<Feedback[]>>;
  label(number: number, name: string, isOn: boolean): Promise<Result>;
  /** Gives the names of those that it had to create. */
  ensureLabels(labels: readonly LabelSpec[], how?: Ensuring): Promise<Result<string[]>>;
  /** Rewrites tflo's comment that has this marker, or adds it. */
  comment(number: number, marker: string, text: string): Promise<Result>;
  /** Posts it once, and never as an approval or a request for changes: the token may be a person's. */
  review(number: number, review: ReviewSpec): Promise<Result>;
  /** Once for each thread and marker. A thread that is gone is no failure. */
  reply(number: number, thread: string, marker: string, text: string): Promise<Result>;
  isByWriter(pull: Pull): Promise<Result<boolean>>;
  /** The merged or closed pull request of this branch, if the branch has had nothing since. */
  endedFor(branch: string): Promise<Result<number | undefined>>;
  /** Takes it out of the forge's own queue, if it is there. */
  dequeue(number: number): Promise<Result>;
  /** `change` gets the pull request as it is now, and may be called more than once. */
  edit(number: number, change: (pull: Pull) => PullText): Promise<Result>;
  retarget(number: number, base: string): Promise<Result>;
  /** Squashes exactly `pull.head`, or hands it to the forge's queue where the base requires that. It never bypasses a rule. */
  merge(pull: Pull): Promise<Result<Merge>>;
}
