// Posts messages to the conductor's channels and reads them back. Each channel is a file, called its feed. If
// a channel has a webhook, its messages are also sent there, in order.
import { tokenVariables } from '../integrations/providers.ts';
import {
  channels,
  webhookVariable,
  type Channel,
  type Message,
  type PostedMessage,
} from '../model/channels.ts';
import { failed, failure, type Failure, type Result } from '../model/failure.ts';
import type { Webhook } from '../model/ports/webhook.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import { changeFeed, readFeed, type FeedEntry } from '../store/channel-feed.ts';
import { withoutCredentials } from '../support/credentials/scan.ts';
import { diskFailure } from '../support/files.ts';
import { withLock } from '../support/lock.ts';
import { registerSecretsOf } from '../support/secrets.ts';
import { clip, plain } from '../support/text.ts';

const maxTextLength = 20_000;
const maxUrlLength = 2000;

/** Fails only if the feed cannot be written. `sendUnsent` retries what the webhook did not accept. */
export async function postMessage(project: Project, message: Message): Promise<Result> {
  const { key, channel, text, url, isEscalation } = message;
  registerSecretsOf(project.host.env, tokenVariables);
  const entry: FeedEntry = {
    key,
    channel,
    // Credentials are removed before the text is split, because a split could hide one from the scan.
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

/** Each channel's messages, oldest first. An unreadable feed appears empty, and the next post reports why. */
export async function readChannels({ layout }: Project): Promise<Record<Channel, PostedMessage[]>> {
  async function read(channel: Channel): Promise<[Channel, PostedMessage[]]> {
    const entries = await readFeed(layout, channel).catch(diskFailure);
    return [channel, failed(entries) ? [] : entries.map(({ unsent, ...message }) => message)];
  }
  return Object.fromEntries(await Promise.all(channels.map(read))) as Record<Channel, PostedMessage[]>;
}

/** Chat services accept about one message a second, and a pass should not wait long for them. */
const maxSentAtOnce = 30;
const maxRefusedInARow = 3;
const lockTimeoutMs = 60_000;

/** Retries the messages that are still unsent. It returns at most one failure for each channel. */
export async function sendUnsent(project: Project): Promise<Failure[]> {
  return (await Promise.all(channels.map((channel) => sendToWebhook(project, channel)))).flat();
}

function webhookAddress({ host }: Project, channel: Channel): string | undefined {
  return host.env[webhookVariable(channel)]?.trim() || undefined;
}

async function sendToWebhook(project: Project, channel: Channel): Promise<Failure[]> {
  const { layout } = project;
  const address = webhookAddress(project, channel);
  const readUnsent = async () => (await readFeed(layout, channel)).filter(({ unsent }) => unsent);
  try {
    if (!address || (await readUnsent()).length === 0) return [];
    const webhook = await adaptersFor(project).webhook(webhookVariable(channel), address);
    if (failed(webhook)) return [webhook];
    // This lock is separate from the feed's, so that a slow webhook does not block writes to the feed.
    const problem = await withLock(
      layout.lock(`webhook-${channel}`),
      async () => sendInOrder(project, webhook, await readUnsent()),
      { timeoutMs: lockTimeoutMs },
    );
    return problem ? [problem] : [];
  } catch (error) {
    return [diskFailure(error)];
  }
}

/** A refused message must not block the others for ever, so it is dropped once a later one is accepted. */
async function sendInOrder({ layout }: Project, webhook: Webhook, entries: FeedEntry[]): Promise<Result> {
  let firstRefusal: Result;
  let refusedKeys: string[] = [];
  for (const entry of entries.slice(0, maxSentAtOnce)) {
    const { unsent, problem } = await sendRemainingPieces(webhook, entry);
    const keysToUpdate = problem ? [entry.key] : [...refusedKeys, entry.key];
    const writeFailure = await changeFeed(layout, entry.channel, (all) =>
      all.map((each) => (keysToUpdate.includes(each.key) ? { ...each, unsent } : each)),
    );
    if (writeFailure) return writeFailure;
    refusedKeys = problem ? [...refusedKeys, entry.key] : [];
    if (problem && (problem.kind !== 'refused' || refusedKeys.length >= maxRefusedInARow)) return problem;
    firstRefusal ??= problem;
  }
  return firstRefusal;
}

async function sendRemainingPieces(
  webhook: Webhook,
  entry: FeedEntry,
): Promise<Pick<FeedEntry, 'unsent'> & { problem?: Failure }> {
  const { piecesSent = 0, retryAt = '' } = entry.unsent ?? {};
  if (Date.parse(retryAt) > Date.now()) {
    const cause = `The webhook in ${webhookVariable(entry.channel)} was busy, and is left alone until ${retryAt}.`;
    return { unsent: entry.unsent, problem: failure('limit', cause, 'A later pass tries again.', retryAt) };
  }
  for (const [index, piece] of [...webhook.piecesOf(entry).entries()].slice(piecesSent)) {
    const problem = await webhook.send(piece);
    if (problem) return { unsent: { piecesSent: index, retryAt: problem.retryAt }, problem };
  }
  return {};
}
