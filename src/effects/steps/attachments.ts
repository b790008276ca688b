// Downloads a ticket's attachments into its folder, so that an agent can open them.
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { Attachment, Ticket } from '../../model/ticket.ts';
import { exists, writeAtomically } from '../../support/files.ts';
import { digest } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';

export const attachmentsFolder = 'attachments';

const maxAttachments = 20;
const maxAttachmentBytes = 10 * 1024 * 1024;

const imageOrText =
  /\.(png|jpe?g|gif|webp|svg|txt|md|log|csv|tsv|json|jsonl|ya?ml|toml|xml|html?|css|[jt]sx?|py|sql|diff|patch|har)$/i;

/** Downloads the images and text files, and returns one line about each attachment for the prompt. */
export async function fetchAttachments(context: EffectContext, ticket: Ticket): Promise<string[]> {
  if (ticket.attachments.length === 0) return [];
  const tracker = await context.services.tracker(context.state.work.card?.source);
  const lines: string[] = [];
  for (const attachment of ticket.attachments.slice(0, maxAttachments)) {
    const location = attachment.isFile
      ? await download(context, tracker, ticket, attachment)
      : `a link, ${attachment.url}`;
    lines.push(`${attachment.name}: ${location}`);
  }
  const omittedCount = ticket.attachments.length - lines.length;
  return omittedCount > 0 ? [...lines, `and ${omittedCount} more, which were not fetched`] : lines;
}

async function download(
  { artifacts }: EffectContext,
  tracker: Result<Tracker>,
  ticket: Ticket,
  attachment: Attachment,
): Promise<string> {
  const name = [attachment.name, attachment.url].find((each) => imageOrText.test(each));
  if (name === undefined) return 'not fetched, as it is neither an image nor text';
  const safeName = path.posix
    .basename(name)
    .replace(/[^\w.-]+/g, '_')
    .slice(-80);
  const version = digest(`${attachment.id} ${attachment.bytes ?? ''}`).slice(0, 6);
  const file = artifacts.pathOf(path.join(attachmentsFolder, `${version}-${safeName}`));
  if (await exists(file)) return file;
  const bytes = failed(tracker)
    ? tracker
    : await tracker.download(ticket.key, attachment, maxAttachmentBytes);
  if (failed(bytes)) return `not fetched. ${bytes.cause}`;
  await writeAtomically(file, bytes);
  return file;
}
