import * as z from 'zod';
import { forgeProviders, trackerProviders } from '../integrations/providers.ts';
import { settingsSchema } from '../model/settings.ts';

/** The schema that tflo.json must meet. It narrows `settingsSchema` to the providers that exist. */
export function fullSettingsSchema() {
  const trackers = trackerProviders();
  const tracker = settingsSchema.shape.tracker.unwrap();
  const forge = settingsSchema.shape.forge.unwrap();
  return settingsSchema.extend({
    tracker: tracker
      .extend({
        kind: z
          .enum(trackers.map(({ kind }) => kind))
          .default(tracker.parse({}).kind)
          .describe(`Where the tickets are: ${trackers.map(({ name }) => name).join(', ')}.`),
        board: tracker.shape.board.describe(
          trackers.flatMap((each) => each.tracker.board?.hint ?? []).join(' '),
        ),
      })
      .prefault({}),
    forge: forge
      .extend({
        kind: z
          .enum([...forgeProviders().map(({ kind }) => kind), 'none'])
          .optional()
          .describe('Where pull requests open. Default: from the remote.'),
      })
      .prefault({}),
  });
}
