// Trello has no dependencies. A card waits for another by a link to it that is named "Blocked by #12",
// which people can see, follow and remove.
import type { TrelloCard } from './schemas.ts';

type TrelloAttachment = TrelloCard['attachments'][number];

export function blockerName(id: string): string {
  return `Blocked by #${id}`;
}

/** The number of the card that this attachment waits for, if it is such a link. */
export function blockerOf({ name, isUpload }: TrelloAttachment): string | undefined {
  return isUpload ? undefined : /^blocked by #?0*(\d{1,20})$/i.exec(name.trim())?.[1];
}

export function blockersOf({ attachments }: TrelloCard): string[] {
  return [...new Set(attachments.flatMap((each) => blockerOf(each) ?? []))];
}
