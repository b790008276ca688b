// What GitHub tells of the app behind a bot.
import * as z from 'zod';
import { failed, hasTag, isTransient, type Result } from '../../../model/failure.ts';
import type { GitHubClient } from './client.ts';
import { askGraphQl } from './graphql.ts';

const suffix = '[bot]';
/** Every workflow's own token acts as this one. */
export const workflowsBot = `github-actions${suffix}`;

const viewerShape = z.object({
  data: z
    .object({ viewer: z.object({ login: z.string() }) })
    .optional()
    .catch(undefined),
});
/** An enterprise has no login. */
const appShape = z.object({
  owner: z.object({ login: z.string().optional(), type: z.string().optional() }),
});

/** REST does not tell an app's token who it is. Undefined if GraphQL will not either. */
export async function readOwnBot(client: GitHubClient): Promise<Result<string | undefined>> {
  const reply = await askGraphQl(client, 'find out whose token it has', viewerShape, '{ viewer { login } }');
  if (failed(reply)) return isTransient(reply) ? reply : undefined;
  const login = reply.data?.viewer.login;
  return login?.endsWith(suffix) ? login : undefined;
}

/**
 * An app that is hidden from the token is private, and one that an enterprise owns is internal. Either can be
 * installed only within its owner, so it is `inHouse` wherever it has written. Some of GitHub's bots have no app.
 */
export type AppOwner = { login: string; type?: string } | 'inHouse' | 'none';

export async function readAppOwner(client: GitHubClient, bot: string): Promise<Result<AppOwner>> {
  if (!bot.endsWith(suffix)) return 'none';
  const app = await client.getIfAny(`find out whose app ${bot} is`, appShape, 'GET /apps/{app_slug}', {
    app_slug: bot.slice(0, -suffix.length),
  });
  if (failed(app)) return hasTag(app, 'forbidden') ? 'inHouse' : app;
  const { login, type } = app?.owner ?? {};
  return login === undefined ? 'inHouse' : { login, type };
}
