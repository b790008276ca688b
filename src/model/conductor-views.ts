// What the CLI and the editor show of the conductor. The CLI prints these as JSON, so the fields must keep
// their names: an `item` is an issue or a pull request, and `dispatches` are jobs.
import type { Channel, PostedMessage } from './channels.ts';
import type { ConductorSettings } from './conductor-settings.ts';
import type { Failure } from './failure.ts';

export interface SubjectView {
  kind: 'issue' | 'pull';
  id: string;
  title: string;
  url: string;
}

export interface DecisionView {
  /** Null for a decision about no single subject, such as a blocked queue. */
  item: SubjectView | null;
  action: string;
  reason: string;
  /** Why the decision could not be applied. The next pass decides again. */
  problem?: Failure;
}

export interface PullView {
  number: number;
  title: string;
  url: string;
  branch: string;
  base: string;
  /** The ticket that tflo opened it for. */
  ticket: string | null;
  labels: string[];
  isDraft: boolean;
  review: 'approved' | 'changes-requested' | 'outdated' | 'none';
  checks: 'passed' | 'pending' | 'failed' | 'none' | 'unknown';
  failedChecks: string[];
  /** The position in the merge queue, starting at 1. */
  place: number | null;
  isHeld: boolean;
  reworks: number;
  /** What is happening to the pull request, or what it waits for, in one sentence. */
  status: string;
}

export interface JobView {
  /** The key to pass to `tflo sync --run`. */
  key: string;
  item: SubjectView;
  /** The default name of its label, or `restack` or `merge`. */
  job: string;
  /** How it ended in this command, in one sentence. Null if this command did not run it. */
  result: string | null;
}

export interface PassView {
  at: string;
  isDryRun: boolean;
  decisions: DecisionView[];
  /** The subjects that need something which cannot happen yet. */
  waiting: { item: SubjectView; reason: string }[];
  /** The jobs that this pass started or resumed. */
  dispatches: JobView[];
  /** The queued pull requests in their order, then the others, oldest first. */
  pulls: PullView[];
  /** The reads that failed. Each delays only its own subject. */
  problems: Failure[];
}

/** How `conduct` ended. */
export interface ConductView {
  passes: number;
  stopped: string;
}

export interface ConductorView {
  /** The last pass that any process ran. */
  pass: PassView | undefined;
  channels: Record<Channel, PostedMessage[]>;
  /** Some process on this machine is running `conduct`. */
  isConducting: boolean;
}

/** What a pass could not read, and what it could not do. */
export function problemsOf({ problems, decisions }: Pick<PassView, 'problems' | 'decisions'>): Failure[] {
  return [...problems, ...decisions.flatMap(({ problem }) => problem ?? [])];
}

/** Turning `dispatch` or `merge` off in tflo.json takes effect at once. Any other change needs a restart. */
export function effectiveConductorSettings(
  atStart: ConductorSettings,
  now: ConductorSettings | undefined,
): ConductorSettings {
  const isOn = (name: 'dispatch' | 'merge') => atStart[name] && now?.[name] === true;
  return { ...atStart, dispatch: isOn('dispatch'), merge: isOn('merge') };
}
