// Draws the progress rows at the bottom of the terminal: one for each running ticket, redrawn in place.
import type { Entry } from '../model/entry.ts';
import { maxAttempts } from '../model/run.ts';
import { currentStep, findStep } from '../model/steps.ts';
import { redact } from '../support/secrets.ts';
import { oneLine } from '../support/text.ts';
import { formatId } from '../support/ticket-wording.ts';
import { localTime } from '../support/time.ts';
import { cyan, dim } from './style.ts';
import { cut, widthOf } from './table.ts';

type Screen = Pick<NodeJS.WriteStream, 'write' | 'columns' | 'rows'>;

interface Row {
  state: string;
  activity: string;
  sinceMs: number;
}

const spinnerFrames = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const frameMs = 120;

/** The cursor is never hidden, as nothing could show it again after a `kill -9`. */
export function createProgressRows(screen: Screen) {
  const rows = new Map<string, Row>();
  let drawnRows = 0;
  let timer: NodeJS.Timeout | undefined;

  /** Prints `above` permanently, and redraws the rows below it. */
  function draw(above = ''): void {
    const nowMs = Date.now();
    const maxRows = Math.max((screen.rows || 24) - 2, 1);
    const shown = [...rows]
      .slice(0, maxRows)
      .map(([id, row]) => formatRow(id, row, nowMs, (screen.columns || 80) - 1));
    const erase = drawnRows > 0 ? `\r\u001B[${drawnRows}A\u001B[J` : '';
    const text = erase + above + shown.map((line) => `${line}\n`).join('');
    if (text !== '') screen.write(text);
    drawnRows = shown.length;
    timer = drawnRows > 0 ? (timer ?? setInterval(draw, frameMs).unref()) : void clearInterval(timer);
  }

  return {
    print: draw,
    onEntry(id: string, entry: Entry): void {
      const state = describeState(entry);
      if (state === undefined) rows.delete(id);
      else if (rows.get(id)?.state !== state) rows.set(id, { state, activity: '', sinceMs: Date.now() });
    },
    /** Work without a journal, such as `tflo prove`, gets a temporary row that lasts until the next printed line. */
    onActivity(id: string, activity: string): void {
      rows.set(id, {
        state: '',
        sinceMs: Date.now(),
        ...rows.get(id),
        activity: oneLine(redact(activity), 300),
      });
      if (timer === undefined) draw();
    },
    removeTemporaryRows(): void {
      for (const [id, { state }] of rows) if (state === '') rows.delete(id);
    },
    end(): void {
      rows.clear();
      draw();
    },
  };
}

/** Describes what the ticket is doing. Returns undefined when it has stopped. */
function describeState({ state }: Entry): string | undefined {
  const { phase, hold, attempt, work } = state;
  if (hold?.kind === 'waiting') return `waiting until ${localTime(hold.until)}`;
  if (hold || phase === 'idle') return undefined;
  const step = findStep(state, currentStep(state))?.label;
  const phaseText = phase === 'pr-ready' ? phase : `${phase} ${attempt}/${maxAttempts}`;
  // `dispatch` is the stored name for a job of the conductor, which has no attempts.
  return [work.kind !== 'dispatch' && phaseText, step].filter(Boolean).join(' · ') || 'working';
}

function formatRow(id: string, { state, activity, sinceMs }: Row, nowMs: number, width: number): string {
  const seconds = Math.floor((nowMs - sinceMs) / 1000);
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  const frame = spinnerFrames.charAt(Math.floor(nowMs / frameMs) % spinnerFrames.length);
  const head = cut([formatId(id), oneLine(state), time].filter(Boolean).join('  '), width - 2);
  return `${cyan(frame)} ${head}${dim(cut(activity && `  ${activity}`, width - 2 - widthOf(head)))}`;
}
