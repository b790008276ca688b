// Where a channel has a webhook, its messages are sent there too, in order.
import type { Webhook } from '../integrations/webhooks/webhook.ts';
import { channels, webhookVariable, type Channel } from '../model/channels.ts';
import { failed, failure, type Failure, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import { changeFeed, readFeed, type FeedEntry } from '../store/channel-feed.ts';
import { diskFailure } from '../support/files.ts';
import { withLock } from '../support/lock.ts';

export type Place = Pick<Project, 'layout' | 'host'>;

/** The services take about one message a second, and a pass should not wait long for them. */
const maxSentAtOnce = 30;

const maxRefusedInARow = 3;

const turnTimeoutMs = 60_000;

/** Gives at most one failure for each channel. */
export async function sendUnsent(project: Place): Promise<Failure[]> {
  return (await Promise.all(channels.map((channel) => send(project, channel)))).flat();
}

export function addressOf({ host }: Place, channel: Channel): string | undefined {
  return host.env[webhookVariable(channel)]?.trim() || undefined;
}

export async function send(project: Place, channel: Channel): Promise<Failure[]> {
  const { layout } = project;
  const address = addressOf(project, channel);
  const readUnsent = async () => (await readFeed(layout, channel)).filter(({ unsent }) => unsent);
  try {
    if (!address || (await readUnsent()).length === 0) return [];
    const { openWebhook } = await import('../integrations/webhooks/webhook.ts');
    const webhook = openWebhook(webhookVariable(channel), address);
    if (failed(webhook)) return [webhook];
    // Not the feed's own lock, so that a slow webhook keeps nobody from writing to the feed.
    const problem = await withLock(
      layout.lock(`webhook-${channel}`),
      async () => sendInOrder(project, webhook, await readUnsent()),
      { timeoutMs: turnTimeoutMs },
    );
    return problem ? [problem] : [];
  } catch (error) {
    return [diskFailure(error)];
  }
}

/** A message that is refused must not hold up the rest for good: it is given up once a later one is taken. */
async function sendInOrder({ layout }: Place, webhook: Webhook, entries: FeedEntry[]): Promise<Result> {
  let refusal: Result;
  let refused: string[] = [];
  for (const entry of entries.slice(0, maxSentAtOnce)) {
    const { unsent, problem } = await sendRest(webhook, entry);
    const keys = problem ? [entry.key] : [...refused, entry.key];
    const unsaved = await changeFeed(layout, entry.channel, (all) =>
      all.map((each) => (keys.includes(each.key) ? { ...each, unsent } : each)),
    );
    if (unsaved) return unsaved;
    refused = problem ? [...refused, entry.key] : [];
    if (problem && (problem.kind !== 'refused' || refused.length >= maxRefusedInARow)) return problem;
    refusal ??= problem;
  }
  return refusal;
}

async function sendRest(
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
