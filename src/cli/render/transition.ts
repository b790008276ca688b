// Formats one journal entry as a line for the terminal.
import type { TransitionView } from '../../model/views.ts';
import { oneLine } from '../../support/text.ts';
import { localTime } from '../../support/time.ts';
import { dim, green, red, yellow } from '../style.ts';
import { wrapped } from '../width.ts';

const colours: Record<string, (text: string) => string> = {
  'gate-passed': green,
  opened: green,
  concluded: green,
  posted: green,
  overtaken: yellow,
  'step-objected': yellow,
  'parts-clashed': yellow,
  'gate-failed': red,
  'step-failed': red,
  'step-malformed': yellow,
  'effect-failed': yellow,
  'proof-voided': yellow,
  commented: yellow,
  'base-changed': yellow,
  blocked: yellow,
};

const phaseWidth = 13;
const minMessageWidth = 40;

/** `maxWidth` is the terminal's width. With it, a long message wraps within its own column. */
export function transitionLine(
  { at, to, event, message }: TransitionView,
  { tag = '', maxWidth = Infinity } = {},
): string {
  const start = `${localTime(at)} ${to.padEnd(phaseWidth)}`;
  const before = tag.length + start.length + 1;
  const rows = wrapped(
    oneLine(message, 2000),
    maxWidth - before >= minMessageWidth ? maxWidth - before : Infinity,
  );
  return `${tag}${dim(start)} ${rows.map((row) => colours[event]?.(row) ?? row).join(`\n${' '.repeat(before)}`)}`;
}
