// Which of a journal's lines pass the panel's filter, and a window of them.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LogFilter, LogRequest, LogRow, LogWindow } from '../../api/views/panel-messages.ts';
import type { Event } from '../../model/event.ts';
import { isNews } from '../../model/progress.ts';
import type { TransitionView } from '../../model/views.ts';
import { plain } from '../../support/text.ts';
import { forPalette } from '../palette.ts';

const linesPerTurn = 2000;

const eventsByKind: Partial<Record<LogRow['kind'], Event['type'][]>> = {
  problem: [
    ...(['gate-failed', 'proof-voided', 'step-failed', 'step-malformed', 'step-objected'] as const),
    ...(['parts-clashed', 'blocked', 'effect-failed', 'claim-refused', 'overtaken'] as const),
  ],
  gate: ['committed', 'rules-passed', 'gate-passed'],
  step: ['step-started', 'step-done', 'step-skipped'],
  person: ['answer', 'pause', 'resume', 'verify', 'abort'],
};
const kinds = new Map(
  Object.entries(eventsByKind).flatMap(([kind, events]) =>
    events.map((event): [string, LogRow['kind']] => [event, kind as LogRow['kind']]),
  ),
);

const kindOf = (line: TransitionView) => (isNews(line) ? (kinds.get(line.event) ?? 'other') : 'routine');

function testFor({ text, only }: LogFilter): (line: TransitionView) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const isKept = (line: TransitionView) =>
    only === 'all' ||
    // A line that leaves a phase tells how that ended.
    line.to === only ||
    line.from === only ||
    kindOf(line) === only ||
    (only === 'gate' && (line.event === 'gate-failed' || line.event === 'proof-voided'));
  return (line) => isKept(line) && words.every((word) => line.message.toLowerCase().includes(word));
}

/** It looks at each line once for a filter, a few at a time. Calls must not overlap. */
export class LogIndex {
  #filterKey = '';
  #matches: TransitionView[] = [];
  #seenCount = 0;
  #lastSeenAt: string | undefined;

  async window(journal: readonly TransitionView[], { filter, from, count }: LogRequest): Promise<LogWindow> {
    const filterKey = JSON.stringify(filter);
    // A journal is replaced when another machine has gone on with the ticket.
    if (filterKey !== this.#filterKey || journal[this.#seenCount - 1]?.at !== this.#lastSeenAt) {
      this.#filterKey = filterKey;
      this.#matches = [];
      this.#seenCount = 0;
    }
    const passes = testFor(filter);
    while (this.#seenCount < journal.length) {
      const lines = journal.slice(this.#seenCount, this.#seenCount + linesPerTurn);
      this.#matches.push(...lines.filter(passes));
      this.#seenCount += lines.length;
      await nextTurn();
    }
    this.#lastSeenAt = journal[this.#seenCount - 1]?.at;
    const matched = this.#matches.length;
    const start = Math.max(0, Math.min(from ?? Infinity, matched - count));
    const rows = this.#matches.slice(start, start + count).map(rowOf);
    return { filter, total: this.#seenCount, matched, from: start, rows };
  }
}

function rowOf(line: TransitionView): LogRow {
  const { seq, at, from, to, message } = line;
  return { seq, at, from, to, kind: kindOf(line), message: forPalette(plain(message)) };
}
