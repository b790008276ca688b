// The overview page, as the panel is sent it.
import * as z from 'zod/mini';

export const overviewTarget = z.object({ folder: z.string(), page: z.literal('overview') });

/** Without a value it is unknown. A floor is known only in part. */
const amount = z.object({ value: z.optional(z.number()), text: z.string(), isFloor: z.boolean() });

const share = z.object({ label: z.string(), count: z.number(), tone: z.enum(['good', 'plain', 'bad']) });

const row = z.object({
  id: z.string(),
  tag: z.string(),
  title: z.string(),
  /** Whether the panel can show it: only recent ones are followed. */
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
