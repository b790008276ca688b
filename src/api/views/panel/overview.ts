// The data of the panel's Overview page.
import * as z from 'zod/mini';

export const overviewTarget = z.object({ folder: z.string(), page: z.literal('overview') });

/** `value` is absent if the amount is unknown. `isFloor` means that it is only a lower bound. */
const amount = z.object({ value: z.optional(z.number()), text: z.string(), isFloor: z.boolean() });

const share = z.object({ label: z.string(), count: z.number(), tone: z.enum(['good', 'plain', 'bad']) });

const row = z.object({
  id: z.string(),
  tag: z.string(),
  title: z.string(),
  /** Whether the panel can open the ticket. It loads only the recent ones. */
  isRecent: z.boolean(),
  outcome: z.string(),
  attempts: z.number(),
  time: amount,
  cost: amount,
});

export const overview = z.object({
  target: overviewTarget,
  project: z.string(),
  scope: z.string(),
  figures: z.array(z.object({ label: z.string(), value: z.string(), note: z.string() })),
  outcomes: z.array(share),
  attempts: z.array(share),
  /** Newest first. */
  rows: z.array(row),
});

export type Amount = z.infer<typeof amount>;
export type Share = z.infer<typeof share>;
export type OverviewRow = z.infer<typeof row>;
export type PanelOverview = z.infer<typeof overview>;
