// What both faces show of the conductor. The CLI prints it as JSON, so names here are never changed.
import type { Channel, PostedMessage } from './channels.ts';
import type { ConductorSettings } from './conductor-settings.ts';
import type { Failure } from './failure.ts';

export interface ItemView {
  kind: 'issue' | 'pull';
  id: string;
  title: string;
  url: string;
}

export interface DecisionView {
  /** Null for what concerns no one item, such as a blocked queue. */
  item: ItemView | null;
  action: string;
  reason: string;
  /** Why it could not be carried out. The next pass decides again. */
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
  /** In the merge queue, from 1. */
  place: number | null;
  isHeld: boolean;
  reworks: number;
  /** What is happening to it, or what it waits for, in one sentence. */
  status: string;
}

export interface DispatchView {
  /** For `sync --run`. */
  key: string;
  item: ItemView;
  /** The default name of its label, or `restack` or `merge`. */
  job: string;
  /** How it ended in this command, in one sentence. Null if this command did not run it. */
  result: string | null;
}

export interface PassView {
  at: string;
  isDryRun: boolean;
  decisions: DecisionView[];
  /** Items that ask for something which cannot happen yet. */
  waiting: { item: ItemView; reason: string }[];
  /** Those that this pass started, or took up again. */
  dispatches: DispatchView[];
  /** In the queue's order, then oldest first. */
  pulls: PullView[];
  /** What could not be read. Each delays only the item that it is about. */
  problems: Failure[];
}

/** How `conduct` ended. */
export interface ConductView {
  passes: number;
  stopped: string;
}

export interface ConductorView {
  /** The last one, by any process. */
  pass: PassView | undefined;
  channels: Record<Channel, PostedMessage[]>;
  /** Some process on this machine is running `conduct`. */
  isConducting: boolean;
}

/** What a pass could not read, and what it could not do. */
export function problemsOf({ problems, decisions }: Pick<PassView, 'problems' | 'decisions'>): Failure[] {
  return [...problems, ...decisions.flatMap(({ problem }) => problem ?? [])];
}

/** A switch that is turned off in tflo.json is off at once. Whatever else changes there takes a restart. */
export function switchesInForce(
  atStart: ConductorSettings,
  now: ConductorSettings | undefined,
): ConductorSettings {
  const isOn = (name: 'dispatch' | 'merge') => atStart[name] && now?.[name] === true;
  return { ...atStart, dispatch: isOn('dispatch'), merge: isOn('merge') };
}
