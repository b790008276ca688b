// Words that both faces use.
import type { ConductorSettings } from '../model/conductor-settings.ts';
import type { TicketView } from '../model/views.ts';
import { oneLine, plural } from './text.ts';

/** `#42`, but `flow-1`. */
export function tagOf(id: string): string {
  return oneLine(/^\d/.test(id) ? `#${id}` : id);
}

export function nameOf({ id, title }: { id: string; title: string }): string {
  return `${tagOf(id)}${/^\d/.test(id) ? '' : ':'} ${title}`;
}

/** A skill or a dispatch has a type only for form's sake. */
export function typeOf({ kind, type, playbook }: TicketView): string {
  return kind === 'skill' ? kind : kind === 'dispatch' ? playbook : type;
}

/** A round's own branch is local, and soon gone. A dispatch has none. */
export function branchOf({ rework, branch }: TicketView): string {
  return rework?.branch ?? branch;
}

export function switchesText({ dispatch, merge, passMinutes }: ConductorSettings): string[] {
  return [
    `A pass every ${plural(passMinutes, 'minute')}.`,
    dispatch
      ? 'It starts work by itself.'
      : 'It starts only what a writer labels, as "conductor.dispatch" is off.',
    merge ? 'It merges what is approved and green.' : 'It merges nothing, as "conductor.merge" is off.',
  ];
}
