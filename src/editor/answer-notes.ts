// Which answers take a note. The prompts and the panel's form both ask here.
import { needsNote } from '../model/escalation.ts';
import type { TicketView } from '../model/views.ts';

export interface NoteUse {
  /** What the note is for, as a prompt says it. */
  purpose: string;
  isRequired: boolean;
}

export function noteUseOf({ kind, escalation }: TicketView, option: string): NoteUse | undefined {
  const isRequired = escalation !== undefined && needsNote(escalation, option);
  const purposes: Record<string, string | false> = {
    edit: 'Say what to change',
    retry: isRequired ? 'Say what you mean' : 'A note for the agent',
    replan: 'A note for the new plan',
    abort: kind === 'ticket' && 'The reason, for the card',
  };
  const purpose = Object.hasOwn(purposes, option) && purposes[option];
  return purpose ? { purpose, isRequired } : undefined;
}
