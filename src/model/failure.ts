// Expected failures are values with a cause and a fix. This file defines them, and the functions that make and test them.
export const failureKinds = [
  /** The command or its arguments are wrong. Nothing was changed. */
  'usage',
  /** `tflo.json`, the environment or the repository is not set up for this. Nothing was changed. */
  'settings',
  /** A token is wrong, lacks a permission, or an agent is logged out. */
  'login',
  /** A ticket, a program or a file is not there. */
  'missing',
  /** A service, a hook or git understood the request and said no. Trying again will not help. */
  'refused',
  /** No usable reply: a lost network, a timeout, a 5xx. Trying again may help. */
  'network',
  /** A rate or usage limit. `retryAt` says when it ends, where that is known. */
  'limit',
  /** A budget in tflo.json is spent. */
  'budget',
  /** A program crashed, timed out or stopped producing output. */
  'crashed',
  /** The caller's signal stopped the work. */
  'cancelled',
  /** A stored file cannot be read. It is left as it was. */
  'damaged',
  /** Another process owns what was asked for. */
  'busy',
  /** The file system refused a read or a write. */
  'disk',
] as const;

export type FailureKind = (typeof failureKinds)[number];

/** Identifies a failure more exactly than its kind does. The adapter that reads the service's reply sets it. */
export type FailureTag =
  /** A token is missing, and the editor's Set Up command would get one. */
  | 'needs-set-up'
  /** GitHub: the token is valid, and lacks a permission. */
  | 'forbidden'
  /** GitHub: for some seconds after a push, it may refuse a pull request as if there had been none. */
  | 'unseen-push'
  /** GitHub: the branch already has an open pull request. */
  | 'pull-exists'
  /** GitHub: the repository's plan has no draft pull requests. */
  | 'no-drafts'
  /** Git: its hooks or config have changed, and no person has accepted that. */
  | 'git-changed'
  /** Git: a ref pushed with `--force-with-lease` was not at the expected commit. */
  | 'stale-lease'
  /** Git: the remote could not lock a ref, as when two pushes meet. */
  | 'ref-locked';

/** A symbol, so that a tag is neither journalled nor printed. */
const tagKey = Symbol.for('tflo.tag');

/** An expected failure. It is plain data, so that it can be journalled; exceptions are for bugs. */
export interface Failure {
  readonly failed: true;
  readonly kind: FailureKind;
  /** What went wrong, in whole sentences. It never holds a secret. */
  readonly cause: string;
  /**
   * What the user can do about it, in whole sentences. Write a suggested command whole and in backticks, such as
   * `tflo resume 42`: the editor replaces that span with its own wording and a button.
   */
  readonly fix: string;
  readonly retryAt?: string;
  readonly [tagKey]?: FailureTag;
}

export type Result<T = undefined> = T | Failure;

export function failure(kind: FailureKind, cause: string, fix: string, retryAt?: string): Failure {
  return { failed: true, kind, cause, fix, ...(retryAt !== undefined && { retryAt }) };
}

export function tagged(problem: Failure, tag: FailureTag | undefined): Failure {
  return tag === undefined ? problem : { ...problem, [tagKey]: tag };
}

export function hasTag(result: unknown, tag: FailureTag): boolean {
  return failed(result) && result[tagKey] === tag;
}

export function failed(result: unknown): result is Failure {
  return typeof result === 'object' && result !== null && 'failed' in result && result.failed === true;
}

/** Whether waiting may fix it. Such failures are never the ticket's fault. */
export function isTransient({ kind }: Failure): boolean {
  return kind === 'network' || kind === 'limit';
}

/** Whether it will persist until a person fixes it. */
export function isPersistent(problem: Failure): boolean {
  return !isTransient(problem) && problem.kind !== 'busy' && problem.kind !== 'cancelled';
}

export function cancelled(): Failure {
  return failure('cancelled', 'The work was stopped.', 'Run `tflo resume` to continue.');
}

export function missingTokenFailure(cause: string, fix: string): Failure {
  return tagged(failure('settings', cause, fix), 'needs-set-up');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
