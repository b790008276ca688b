// A feed is the file that holds one channel's messages, oldest first, with one JSON object on each line.
import path from 'node:path';
import * as z from 'zod';
import { channels, type Channel } from '../model/channels.ts';
import type { Result } from '../model/failure.ts';
import type { Layout } from '../model/layout.ts';
import { diskFailure, readIfExists, writeAtomically } from '../support/files.ts';
import { parseJson } from '../support/json.ts';
import { withLock } from '../support/lock.ts';
import { prepareMemoryDir } from './layout.ts';

export const maxFeedMessages = 500;
const maxFeedLength = 1_000_000;
const lockTimeoutMs = 60_000;

const entrySchema = z.object({
  key: z.string(),
  channel: z.enum(channels),
  text: z.string(),
  url: z.string().optional(),
  isEscalation: z.boolean().optional(),
  at: z.string(),
  /** Set until the webhook has received the whole message. A long message is sent in several pieces. */
  unsent: z.object({ piecesSent: z.int().min(0), retryAt: z.string().optional() }).optional(),
});

export type FeedEntry = z.infer<typeof entrySchema>;

/** The conductor's folder may be pushed to the remote, so the security feed is kept outside it. */
export function feedFile(layout: Layout, channel: Channel): string {
  const folder = channel === 'security' ? layout.channels : path.join(layout.conductor, 'channels');
  return path.join(folder, `${channel}.jsonl`);
}

export async function readFeed(layout: Layout, channel: Channel): Promise<FeedEntry[]> {
  const text = (await readIfExists(feedFile(layout, channel))) ?? '';
  return text.split('\n').flatMap((line) => parseJson(line, entrySchema) ?? []);
}

/** `change` returns the new entries, or undefined to leave the file alone. */
export async function changeFeed(
  layout: Layout,
  channel: Channel,
  change: (entries: FeedEntry[]) => FeedEntry[] | undefined,
): Promise<Result> {
  async function rewrite(): Promise<undefined> {
    const entries = change(await readFeed(layout, channel));
    if (entries) await writeAtomically(feedFile(layout, channel), newestThatFit(entries));
    await prepareMemoryDir(layout);
  }
  try {
    await prepareMemoryDir(layout);
    return await withLock(layout.lock(`feed-${channel}`), rewrite, { timeoutMs: lockTimeoutMs });
  } catch (error) {
    return diskFailure(error);
  }
}

function newestThatFit(entries: readonly FeedEntry[]): string {
  const lines = entries.slice(-maxFeedMessages).map((entry) => `${JSON.stringify(entry)}\n`);
  let length = 0;
  const lastLeftOut = lines.findLastIndex((line) => (length += line.length) > maxFeedLength);
  return lines.slice(lastLeftOut + 1).join('');
}
