// Trello has no dependencies between cards. A link attachment named "Blocked by #12" stands for one, because
// people can see, follow and remove it.
import type { TrelloCard } from './schemas.ts';

type TrelloAttachment = TrelloCard['attachments'][number];

export function blockerName(id: string): string {
  return `Blocked by #${id}`;
}

/** Returns the number of the blocking card, if the attachment is such a link. */
export function blockerOf({ name, isUpload }: TrelloAttachment): string | undefined {
  return isUpload ? undefined : /^blocked by #?0*(\d{1,20})$/i.exec(name.trim())?.[1];
}

export function blockersOf({ attachments }: TrelloCard): string[] {
  return [...new Set(attachments.flatMap((each) => blockerOf(each) ?? []))];
}
