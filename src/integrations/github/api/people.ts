// Who tflo is, and whose word counts.
import * as z from 'zod';
import { failed, hasTag, type Result } from '../../../model/failure.ts';
import { memoize } from '../../../support/memoize.ts';
import { readAppOwner, readOwnBot, workflowsBot, type AppOwner } from './bots.ts';
import type { GitHubClient } from './client.ts';

/** Null for an account that was deleted. */
export const userShape = z.object({ login: z.string(), type: z.string().optional() }).nullish();
export type User = z.infer<typeof userShape>;

export interface People {
  /** The person whose token it is. An app's token has none. */
  me(): Promise<Result<{ login?: string }>>;
  /** With an app's token that is its bot or, if GitHub will not name that, any bot that may be tflo. */
  isMe(user: User): Promise<Result<boolean>>;
  /** Bots and unknown logins are not. */
  isWriter(user: User): Promise<Result<boolean>>;
  /** Whether a marker of theirs counts: a writer's does, and that of a bot that may be the team's tflo. */
  mayBeTflo(user: User): Promise<Result<boolean>>;
}

const defaultPermissionTtlMs = 5000;
const meShape = z.object({ login: z.string() });
/** GitHub gives `write` for the role `maintain` too, and `read` for `triage`. */
const permissionShape = z.object({ permission: z.string() });

export function isBot(user: User): boolean {
  return user?.type === 'Bot';
}

const isSame = (login: string, other: string | undefined) => login.toLowerCase() === other?.toLowerCase();

export function createPeople(client: GitHubClient, at: { owner: string; repo: string }): People {
  const identities = memoize<{ login?: string }>();
  const ownBots = memoize<string | undefined>();
  const appOwners = memoize<AppOwner>();
  const permissions = memoize<boolean>({
    ttlMs: client.options.permissionTtlMs ?? defaultPermissionTtlMs,
  });

  const me: People['me'] = () =>
    identities('me', async () => {
      if (client.isApp) return {};
      const user = await client.get('find out whose token it has', meShape, 'GET /user');
      // A token that is not valid has already failed to read the repository.
      return hasTag(user, 'forbidden') ? {} : user;
    });

  const isWriter: People['isWriter'] = async (user) => {
    if (!user || isBot(user)) return false;
    return permissions(user.login.toLowerCase(), async () => {
      const reply = await client.getIfAny(
        `find out whether ${user.login} may write to ${at.owner}/${at.repo}`,
        permissionShape,
        'GET /repos/{owner}/{repo}/collaborators/{username}/permission',
        { ...at, username: user.login },
      );
      return failed(reply) ? reply : ['admin', 'maintain', 'write'].includes(reply?.permission ?? '');
    });
  };

  /** tflo has no app of its own, so whoever runs it as a bot uses a workflow's token, or an app that they made. */
  async function isTeamsBot(login: string): Promise<Result<boolean>> {
    if (isSame(workflowsBot, login)) return true;
    const owner = await appOwners(login, () => readAppOwner(client, login));
    if (failed(owner)) return owner;
    if (typeof owner === 'string') return owner === 'inHouse';
    return isSame(at.owner, owner.login) || (owner.type === 'User' && isWriter(owner));
  }

  const isMe: People['isMe'] = async (user) => {
    const own = await me();
    if (failed(own)) return own;
    if (own.login !== undefined) return isSame(own.login, user?.login);
    if (!user || !isBot(user)) return false;
    const bot = await ownBots('me', () => readOwnBot(client));
    if (failed(bot)) return bot;
    return bot === undefined ? isTeamsBot(user.login) : isSame(bot, user.login);
  };

  const mayBeTflo: People['mayBeTflo'] = async (user) => {
    if (!user || !isBot(user)) return (await isMe(user)) || isWriter(user);
    const own = await me();
    if (failed(own)) return own;
    // Another bot may pass on what anybody typed, marker and all.
    return own.login === undefined ? isMe(user) : isTeamsBot(user.login);
  };

  return { me, isMe, isWriter, mayBeTflo };
}
