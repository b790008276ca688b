// Tells the boxes that were ticked after tflo first read a ticket, which are still criteria, from those that came
// ticked. tflo's status comment records the criteria, so that a machine without tflo's files knows them too.
import { isRequired, type Ticket } from '../model/ticket.ts';
import { redact } from '../support/secrets.ts';
import { digest } from '../support/text.ts';

const recordStart = "Checksums of the acceptance criteria, for tflo's later runs:";
const recordLine = new RegExp(`^${recordStart} (.*)`, 'm');
/** Release 0.1.0 wrote no record. It took every box for a criterion, and ticked them once they were proven. */
const provenStatus = /^\*\*tflo:\*\* (?:pull request (?:merged|closed)|[^]*passed the gate)/;

/** The text is redacted, to match the stored copy of the ticket. */
const checksumOf = (text: string) => digest(redact(text)).slice(0, 6);
const checksumsOf = ({ criteria }: Ticket) => criteria.filter(isRequired).map(({ text }) => checksumOf(text));

/** Returns the line for the status comment, if the ticket has boxes that could be criteria. */
export function criteriaRecord(stored: Ticket | undefined): string | undefined {
  if (!stored?.criteria.some(({ otherList }) => otherList === undefined)) return undefined;
  return `${recordStart} ${checksumsOf(stored).join(' ') || 'none'}`;
}

/** Unticks the boxes that are criteria by tflo's record, or by `stored`, the copy from its previous read. */
export function withoutLaterTicks(ticket: Ticket, stored: Ticket | undefined): Ticket {
  // On Trello, a comment that tflo wrote with a teammate's token has no marker, so every comment is searched.
  const recorded = ticket.comments.flatMap(({ text }) => recordLine.exec(text)?.[1]?.split(/\s+/) ?? []);
  const wasProvenWithoutRecord =
    !stored && recorded.length === 0 && ticket.comments.some(({ text }) => provenStatus.test(text));
  const unticked = stored?.criteria.filter(({ done }) => !done) ?? [];
  const open = new Set([...recorded, ...unticked.map(({ text }) => checksumOf(text))]);
  const criteria = ticket.criteria.map((box) => {
    const isOpen = wasProvenWithoutRecord ? box.otherList === undefined : open.has(checksumOf(box.text));
    return isOpen ? { ...box, done: false } : box;
  });
  return { ...ticket, criteria };
}
