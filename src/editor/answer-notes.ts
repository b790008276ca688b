import { needsNote } from '../model/escalation.ts';
import type { TicketView } from '../model/views.ts';

export interface NoteUse {
  /** What the note is for, worded as an input box's title. */
  purpose: string;
  isRequired: boolean;
}

/** Says whether an answer takes a note, and what for. The Answer command and the panel's form both use it. */
export function noteUseOf({ kind, escalation }: TicketView, option: string): NoteUse | undefined {
  const isRequired = escalation !== undefined && needsNote(escalation, option);
  const purposes: Record<string, string | false> = {
    edit: 'Say what to change',
    retry: isRequired ? 'Say what you mean' : 'A note for the agent',
    replan: 'A note for the new plan',
    abort: kind === 'ticket' && 'The reason, to be posted on the ticket',
  };
  const purpose = Object.hasOwn(purposes, option) && purposes[option];
  return purpose ? { purpose, isRequired } : undefined;
}
