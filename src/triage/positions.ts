// Computes the tickets' new positions when a user reorders a list.
import { byPosition, type TicketSummary } from '../model/ticket.ts';

type Positioned = Pick<TicketSummary, 'id' | 'position'>;

/** Tickets closer than this are spread out, long before floating-point numbers run out of precision. */
const minGap = 1e-4;

/**
 * Returns the tickets that need a new position to put `moved` at `index` among the sorted `others`. Later
 * tickets move only if there is no room. Positive positions stay positive.
 */
export function computePositions<T extends Positioned>(
  others: readonly T[],
  index: number,
  moved: readonly T[],
): T[] {
  const wantedOrder = others.toSpliced(index, 0, ...moved);
  if (wantedOrder.toSorted(byPosition).every((ticket, offset) => ticket === wantedOrder[offset])) return [];
  const first = others[0]?.position ?? 1;
  const lowerBound = others[index - 1]?.position ?? (first > 0 ? 0 : first - moved.length - 1);
  const toPlace = [...moved];
  let step = 1;
  for (const next of others.slice(index)) {
    const gap = (next.position - lowerBound) / (toPlace.length + 1);
    if (gap >= minGap) {
      step = gap;
      break;
    }
    toPlace.push(next);
  }
  // People see these numbers in ticket files, so each has only as many digits as it needs.
  const digits = Math.max(0, Math.ceil(-Math.log10(step / 2)));
  return toPlace.map((ticket, offset) => ({
    ...ticket,
    position: Number((lowerBound + step * (offset + 1)).toFixed(digits)),
  }));
}
