import type { TicketView } from '../model/views.ts';
import { clip } from '../support/text.ts';

/** What a person must do about one of a loop's tickets, if anything. */
export function waitingFor({
  outcome,
  escalation,
  problem,
  next,
  nextCommand,
}: TicketView): string | undefined {
  if (outcome?.kind === 'given-back')
    return `Too vague, and skipped until someone edits it. ${outcome.reason}`;
  return nextCommand === null
    ? undefined
    : [escalation?.question, escalation && clip(escalation.why, 500), problem?.cause, next]
        .filter(Boolean)
        .join(' ');
}
