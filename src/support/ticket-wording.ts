// Wording about tickets and the conductor that the CLI and the editor share.
import type { ConductorSettings } from '../model/conductor-settings.ts';
import type { TicketView } from '../model/views.ts';
import { oneLine, plural } from './text.ts';

/** Formats a ticket's id for display. Only a number gets a `#`: `#42`, but `flow-1` and `ENG-12`. */
export function formatId(id: string): string {
  return oneLine(/^\d/.test(id) ? `#${id}` : id);
}

export function idAndTitle({ id, title }: { id: string; title: string }): string {
  return `${formatId(id)}${/^\d/.test(id) ? '' : ':'} ${title}`;
}

/** `type` means nothing for a skill or a conductor's job (kind `dispatch`), so the kind or playbook is shown. */
export function shownType({ kind, type, playbook }: TicketView): string {
  return kind === 'skill' ? kind : kind === 'dispatch' ? playbook : type;
}

/** The branch to show. A rework's own branch is temporary, so the pull request's is shown instead. */
export function reworkName({ kind, isUncounted }: NonNullable<TicketView['rework']>): string {
  if (kind === 'conflict') return 'merge of the base';
  return kind === 'rework' && isUncounted ? 'follow-up' : kind;
}

export function shownBranch({ rework, branch }: TicketView): string {
  return rework?.branch ?? branch;
}

/** Describes how often the conductor makes a pass, and what its settings let it do by itself. */
export function describeConductorSettings({ dispatch, merge, passMinutes }: ConductorSettings): string[] {
  return [
    `A pass every ${plural(passMinutes, 'minute')}.`,
    dispatch
      ? 'It starts work by itself.'
      : 'It starts only what a collaborator labels, as "conductor.dispatch" is off.',
    merge ? 'It merges what is approved and green.' : 'It merges nothing, as "conductor.merge" is off.',
  ];
}
