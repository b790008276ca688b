import type { ClaimPreview, TicketView } from '../../model/views.ts';
import { nameOf } from '../../support/ticket-wording.ts';
import { confirm } from '../messages.ts';

type Subject = Pick<ClaimPreview, 'id' | 'title' | 'branch'> & Pick<TicketView, 'url' | 'rework'>;

/** Asks before work is ended unfinished. A flow or a skill has no `url`, and a dispatch no `branch`. */
export function confirmEnd(verb: 'Abort' | 'Reject', subject: Subject): Promise<boolean> {
  return confirm(`${verb} ${nameOf(subject)}?`, consequences(subject), verb);
}

function consequences({ url, branch, rework }: Subject): string[] {
  if (branch === '') return ['The agent stops, and its answer is not posted.'];
  const kept = `Any work is committed and kept on the branch ${branch}.`;
  if (rework) return [`The ${rework.kind} stops, and the pull request stays as it is.`, kept];
  return url
    ? ['The agent stops, and the card goes back to the list that it came from.', kept]
    : ['It ends here, and cannot be resumed. Its artifacts stay.', kept];
}
