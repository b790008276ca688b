// Where cards go when a person reorders a list.
import { byPosition, type Card } from '../model/ticket.ts';

type Placed = Pick<Card, 'id' | 'position'>;

/** Cards closer than this are spread out, long before a number runs out of digits. */
const minGap = 1e-4;

/**
 * The positions that put `moved`, in their order, at `index` among the `others`, which are in order. Those
 * below get new ones only where there is no room. A list whose positions are above zero keeps them so.
 */
export function placings<T extends Placed>(others: readonly T[], index: number, moved: readonly T[]): T[] {
  const wanted = others.toSpliced(index, 0, ...moved);
  if (wanted.toSorted(byPosition).every((card, at) => card === wanted[at])) return [];
  const first = others[0]?.position ?? 1;
  const low = others[index - 1]?.position ?? (first > 0 ? 0 : first - moved.length - 1);
  const group = [...moved];
  let step = 1;
  for (const next of others.slice(index)) {
    const room = (next.position - low) / (group.length + 1);
    if (room >= minGap) {
      step = room;
      break;
    }
    group.push(next);
  }
  // People read these in a ticket's file, so each has no more digits than keep it from its neighbours.
  const digits = Math.max(0, Math.ceil(-Math.log10(step / 2)));
  return group.map((card, at) => ({ ...card, position: Number((low + step * (at + 1)).toFixed(digits)) }));
}
