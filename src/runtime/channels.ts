// Each channel is a feed on disk.
import { channels, type Channel, type Message, type PostedMessage } from '../model/channels.ts';
import { failed, type Result } from '../model/failure.ts';
import { changeFeed, readFeed, type FeedEntry } from '../store/channel-feed.ts';
import { withoutCredentials } from '../support/credentials/scan.ts';
import { diskFailure } from '../support/files.ts';
import { registerSecretsOf } from '../support/secrets.ts';
import { clip, plain } from '../support/text.ts';
import { type Place, addressOf, send } from './webhooks.ts';

const maxTextLength = 20_000;
const maxUrlLength = 2000;

/** Fails only if the feed cannot be written. What the webhook does not take is left for `sendUnsent`. */
export async function postMessage(project: Place, message: Message): Promise<Result> {
  const { key, channel, text, url, isEscalation } = message;
  registerSecretsOf(project.host.env);
  const entry: FeedEntry = {
    key,
    channel,
    // Before the text is split into a webhook's pieces, which could cut through a credential.
    text: clip(withoutCredentials(plain(text)), maxTextLength),
    ...(url && url.length <= maxUrlLength && { url: withoutCredentials(url) }),
    ...(isEscalation && { isEscalation }),
    at: new Date().toISOString(),
    ...(addressOf(project, channel) && { unsent: { piecesSent: 0 } }),
  };
  const problem = await changeFeed(project.layout, channel, (entries) =>
    entries.some((each) => each.key === key) ? undefined : [...entries, entry],
  );
  if (problem) return problem;
  await send(project, channel);
  return undefined;
}

/** Oldest first. A feed that cannot be read shows as empty: the next message to it reports why. */
export async function readChannels({ layout }: Place): Promise<Record<Channel, PostedMessage[]>> {
  async function read(channel: Channel): Promise<[Channel, PostedMessage[]]> {
    const entries = await readFeed(layout, channel).catch(diskFailure);
    return [channel, failed(entries) ? [] : entries.map(({ unsent, ...message }) => message)];
  }
  return Object.fromEntries(await Promise.all(channels.map(read))) as Record<Channel, PostedMessage[]>;
}
