// What a pass can decide to do, and what each act leaves in the ledger.
import type { Message } from '../../model/channels.ts';
import { labelName, type HoldLabel, type LabelId } from '../../model/labels.ts';
import type { Fate } from '../../model/state.ts';
import { blocks, inline } from '../../support/markdown.ts';
import { digest, oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { including, itemOf, keyOf, withItem, type Item, type Ledger, type Ref, type Run } from './ledger.ts';
import type { Snapshot } from './snapshot.ts';

/** Each is safe to repeat, and what only changes the ledger comes after what it stands for. */
export type Act =
  | { kind: 'label'; on: Ref; name: string; isOn: boolean }
  | { kind: 'comment'; on: Ref; marker: string; text: string }
  | { kind: 'post'; message: Message }
  | { kind: 'start'; on: Ref; run: Run }
  | { kind: 'settle'; ticket: string; fate: Fate }
  | { kind: 'finish'; on: Ref }
  | { kind: 'dequeue'; on: Ref }
  | { kind: 'update-notice'; on: Ref }
  | { kind: 'delete-branch'; ticket: string; branch: string; commit: string }
  | { kind: 'note'; on: Ref; change: Partial<Item> }
  | { kind: 'tell'; on: Ref; keys: string[] }
  | { kind: 'part-merged'; id: string }
  | { kind: 'queue-blocked'; pulls: number[] };

export interface Decision {
  on?: Ref;
  action: string;
  reason: string;
  /** In order. If one fails, the rest wait for the next pass. */
  acts: Act[];
}

/** What an item calls for: something to do now, a job to start, or the reason why it must wait. */
export type NextAction = Decision | JobRequest | { waits: string } | undefined;

export interface JobRequest {
  run: Omit<Run, 'marker' | 'startedAt'>;
  reason: string;
  /** Done just before it starts. */
  acts?: Act[];
}

export function nameOf({ kind, id }: Ref): string {
  return `${kind === 'pull' ? 'Pull request' : 'Issue'} ${tagOf(id)}`;
}

export function jobName(job: Run['job'], { settings }: Pick<Snapshot, 'settings'>): string {
  return job === 'merge' || job === 'restack' ? `a ${job}` : labelName(job, settings.labels);
}

/** The acts on one item, in the words of one scene. */
export function actsOn(on: Ref, { settings }: Pick<Snapshot, 'settings'>) {
  const name = (id: LabelId) => labelName(id, settings.labels);
  const add = (id: LabelId): Act => ({ kind: 'label', on, name: name(id), isOn: true });
  const emit = (...keys: string[]): Act => ({ kind: 'tell', on, keys });
  const comment = (key: string, text: string): Act => ({
    kind: 'comment',
    on,
    marker: `conductor-${digest(key)}`,
    text: `**tflo:** ${text}`,
  });
  const post = (key: string, text: string, isEscalation = false): Act => ({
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
    ...{ name, add, emit, comment, post },
    remove: (id: LabelId): Act => ({ kind: 'label', on, name: name(id), isOn: false }),
    note: (change: Partial<Item>): Act => ({ kind: 'note', on, change }),
    decide: (action: string, reason: string, ...acts: (Act | false | undefined)[]): Decision => ({
      on,
      action,
      reason,
      acts: acts.flatMap((act) => act || []),
    }),
    /** Holds the item for a person, and says why on the item and in the channel. */
    hold: (
      label: HoldLabel,
      key: string,
      why: string,
      advice = `Remove ${name(label)} to let it go on.`,
    ): Act[] => [add(label), comment(key, blocks(inline(why, 2000), inline(advice))), post(key, why, true)],
  };
}

/** To be saved before the act: a label that tflo applied must never pass for a person's. */
export function beforeAct(ledger: Ledger, act: Act): Ledger {
  if (act.kind !== 'label' || !act.isOn) return ledger;
  const item = itemOf(ledger, act.on);
  return withItem(ledger, { ...item, applying: including(item.applying, act.name.toLowerCase()) });
}

export function afterAct(ledger: Ledger, act: Act): Ledger {
  if (act.kind === 'queue-blocked') return { ...ledger, blockedQueue: act.pulls };
  if (act.kind === 'part-merged') {
    const parents = Object.values(ledger.items).filter(({ partsLeft }) => partsLeft?.includes(act.id));
    return parents.reduce(
      (sofar, item) => withItem(sofar, { ...item, partsLeft: item.partsLeft?.filter((id) => id !== act.id) }),
      ledger,
    );
  }
  if (act.kind !== 'start' && act.kind !== 'note' && act.kind !== 'tell') return ledger;
  const item = itemOf(ledger, act.on);
  if (act.kind === 'tell') return withItem(ledger, { ...item, told: including(item.told, ...act.keys) });
  return withItem(ledger, { ...item, ...(act.kind === 'start' ? { run: act.run } : act.change) });
}
