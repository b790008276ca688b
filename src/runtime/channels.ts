// Posts messages to the conductor's channels and reads them back. Each channel is a file, called its feed.
import { channels, type Channel, type Message, type PostedMessage } from '../model/channels.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import { changeFeed, readFeed, type FeedEntry } from '../store/channel-feed.ts';
import { withoutCredentials } from '../support/credentials/scan.ts';
import { diskFailure } from '../support/files.ts';
import { registerSecretsOf } from '../support/secrets.ts';
import { clip, plain } from '../support/text.ts';
import { sendToWebhook, webhookAddress } from './webhooks.ts';

const maxTextLength = 20_000;
const maxUrlLength = 2000;

/**
 * Fails only if the feed cannot be written. If the webhook does not accept the message, `sendUnsent` retries
 * it later.
 */
export async function postMessage(project: Project, message: Message): Promise<Result> {
  const { key, channel, text, url, isEscalation } = message;
  registerSecretsOf(project.host.env);
  const entry: FeedEntry = {
    key,
    channel,
    // Credentials are removed before the text is split into pieces, because a split could hide one from the
    // scan.
    text: clip(withoutCredentials(plain(text)), maxTextLength),
    ...(url && url.length <= maxUrlLength && { url: withoutCredentials(url) }),
    ...(isEscalation && { isEscalation }),
    at: new Date().toISOString(),
    ...(webhookAddress(project, channel) && { unsent: { piecesSent: 0 } }),
  };
  const problem = await changeFeed(project.layout, channel, (entries) =>
    entries.some((each) => each.key === key) ? undefined : [...entries, entry],
  );
  if (problem) return problem;
  await sendToWebhook(project, channel);
  return undefined;
}

/**
 * Returns each channel's messages, oldest first. An unreadable feed appears empty, and the next post to it
 * reports why.
 */
export async function readChannels({ layout }: Project): Promise<Record<Channel, PostedMessage[]>> {
  async function read(channel: Channel): Promise<[Channel, PostedMessage[]]> {
    const entries = await readFeed(layout, channel).catch(diskFailure);
    return [channel, failed(entries) ? [] : entries.map(({ unsent, ...message }) => message)];
  }
  return Object.fromEntries(await Promise.all(channels.map(read))) as Record<Channel, PostedMessage[]>;
}
