// The code host, where pull requests are opened.
import type { Result } from '../failure.ts';
import type { Pulls } from './pulls.ts';

export interface PullRequestSpec {
  branch: string;
  base: string;
  title: string;
  body: string;
  /** Where the body is stored. With forge `none`, that file is the pull request. */
  file: string;
  draft: boolean;
  /** Logins, or `org/team`. */
  reviewers: readonly string[];
  labels: readonly string[];
}

export interface PullRequest {
  /** A web address, or a `file:` address with forge `none`. */
  url: string;
  number?: number;
  draft: boolean;
}

export interface Forge {
  /** `owner/name`. This and `pulls` are absent with forge `none`. */
  repo?: string;
  pulls?: Pulls;
  /** Finds a wrong token, a missing repository or a lack of write access before any work is done. */
  check(): Promise<Result<{ summary: string }>>;
  /**
   * Opens the pull request, or finds the one that this branch already has. A reviewer or label that could not be
   * added is reported as a warning.
   */
  openPullRequest(spec: PullRequestSpec): Promise<Result<{ pullRequest: PullRequest; warnings: string[] }>>;
  /** The open pull request of this branch, if it has one. */
  findPullRequest(branch: string): Promise<Result<PullRequest | undefined>>;
  /** The web address of a commit, where the forge has one. */
  commitUrl(commit: string): string | undefined;
  fileUrl(commit: string, file: string, line?: number): string | undefined;
}
