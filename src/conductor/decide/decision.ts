// The decisions that a pass can make, the effects that they consist of, and how each effect changes the ledger.
import type { Message } from '../../model/channels.ts';
import { labelName, type BlockingLabel, type LabelId } from '../../model/labels.ts';
import type { PullRequestEnding } from '../../model/state.ts';
import { blocks, inline } from '../../support/markdown.ts';
import { digest, oneLine } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import {
  addToList,
  recordOf,
  keyOf,
  updateRecord,
  type SubjectRecord,
  type Ledger,
  type SubjectRef,
  type JobRecord,
} from './ledger.ts';
import type { Snapshot } from './snapshot.ts';

/**
 * Every effect is safe to repeat. In a decision, those that only change the ledger come after the ones that
 * they record, so a crash in between leads to a repeat and not to a loss.
 */
export type PassEffect =
  | { kind: 'label'; on: SubjectRef; name: string; isOn: boolean }
  | { kind: 'comment'; on: SubjectRef; marker: string; text: string }
  | { kind: 'post'; message: Message }
  | { kind: 'start'; on: SubjectRef; run: JobRecord }
  | { kind: 'settle'; ticket: string; fate: PullRequestEnding }
  | { kind: 'finish'; on: SubjectRef }
  | { kind: 'dequeue'; on: SubjectRef }
  | { kind: 'update-notice'; on: SubjectRef }
  | { kind: 'delete-branch'; ticket: string; branch: string; commit: string }
  | { kind: 'update-record'; on: SubjectRef; change: Partial<SubjectRecord> }
  | { kind: 'mark-done'; on: SubjectRef; keys: string[] }
  | { kind: 'part-merged'; id: string }
  | { kind: 'queue-blocked'; pulls: number[] };

export interface Decision {
  on?: SubjectRef;
  action: string;
  reason: string;
  /** These are applied in order. If one fails, the rest wait for the next pass. */
  effects: PassEffect[];
}

/** What a subject (an issue or a pull request) needs next: a decision, a job, a reason to wait, or nothing. */
export type Proposal = Decision | JobRequest | { waits: string } | undefined;

export interface JobRequest {
  run: Omit<JobRecord, 'marker' | 'startedAt'>;
  reason: string;
  /** These are applied just before the job starts. */
  effects?: PassEffect[];
}

export function nameOf({ kind, id }: SubjectRef): string {
  return `${kind === 'pull' ? 'Pull request' : 'Issue'} ${formatId(id)}`;
}

export function jobName(job: JobRecord['job'], { settings }: Pick<Snapshot, 'settings'>): string {
  if (job === 'conflict') return 'resolving its conflict';
  return job === 'merge' || job === 'restack' ? `a ${job}` : labelName(job, settings.labels);
}

/** Returns builders for the effects and decisions on one subject. They use the project's names for labels. */
export function effectsOn(on: SubjectRef, { settings }: Pick<Snapshot, 'settings'>) {
  const name = (id: LabelId) => labelName(id, settings.labels);
  const add = (id: LabelId): PassEffect => ({ kind: 'label', on, name: name(id), isOn: true });
  const markDone = (...keys: string[]): PassEffect => ({ kind: 'mark-done', on, keys });
  const comment = (key: string, text: string): PassEffect => ({
    kind: 'comment',
    on,
    marker: `conductor-${digest(key)}`,
    text: `**tflo:** ${text}`,
  });
  const post = (key: string, text: string, isEscalation = false): PassEffect => ({
    kind: 'post',
    message: {
      key: `${keyOf(on)} ${key}`,
      channel: 'engineering',
      text: `${nameOf(on)}, ${oneLine(on.title, 100)}: ${text}`,
      url: /^https?:/.test(on.url) ? on.url : undefined,
      isEscalation,
    },
  });
  return {
    ...{ name, add, markDone, comment, post },
    remove: (id: LabelId): PassEffect => ({ kind: 'label', on, name: name(id), isOn: false }),
    update: (change: Partial<SubjectRecord>): PassEffect => ({ kind: 'update-record', on, change }),
    decide: (action: string, reason: string, ...effects: (PassEffect | false | undefined)[]): Decision => ({
      on,
      action,
      reason,
      effects: effects.flatMap((effect) => effect || []),
    }),
    /** Adds a label that stops work until a person removes it, and says why in a comment and in the channel. */
    blockWithLabel: (
      label: BlockingLabel,
      key: string,
      why: string,
      advice = `Remove ${name(label)} to let it go on.`,
    ) => [add(label), comment(key, blocks(inline(why, 2000), inline(advice))), post(key, why, true)],
  };
}

/** The ledger to save before an effect. After a crash, a label that tflo applied must not pass for a person's. */
export function ledgerBefore(ledger: Ledger, effect: PassEffect): Ledger {
  if (effect.kind !== 'label' || !effect.isOn) return ledger;
  const applying = addToList(recordOf(ledger, effect.on).applying, effect.name.toLowerCase());
  return updateRecord(ledger, effect.on, { applying });
}

/** The ledger to save once an effect has succeeded. */
export function ledgerAfter(ledger: Ledger, effect: PassEffect): Ledger {
  if (effect.kind === 'queue-blocked') return { ...ledger, blockedQueue: effect.pulls };
  if (effect.kind === 'start') return updateRecord(ledger, effect.on, { run: effect.run });
  if (effect.kind === 'update-record') return updateRecord(ledger, effect.on, effect.change);
  if (effect.kind === 'mark-done') {
    const { told } = recordOf(ledger, effect.on);
    return updateRecord(ledger, effect.on, { told: addToList(told, ...effect.keys) });
  }
  if (effect.kind !== 'part-merged') return ledger;
  for (const { ref, partsLeft } of Object.values(ledger.items))
    if (partsLeft?.includes(effect.id))
      ledger = updateRecord(ledger, ref, { partsLeft: partsLeft.filter((id) => id !== effect.id) });
  return ledger;
}
