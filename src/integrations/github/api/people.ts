// Finds out which account tflo uses, who is a collaborator, and which bots may be the team's own tflo.
import * as z from 'zod';
import { failed, hasTag, isTransient, type Result } from '../../../model/failure.ts';
import { memoize } from '../../../support/memoize.ts';
import { requestGraphQl, type GitHubClient } from './client.ts';

/** Null for an account that was deleted. */
export const userShape = z.object({ login: z.string(), type: z.string().optional() }).nullish();
export type User = z.infer<typeof userShape>;

export interface People {
  /** Returns the token's owner. An app's token has no login. */
  me(): Promise<Result<{ login?: string }>>;
  /** An app's token matches the app's bot or, if GitHub will not name that bot, any bot of the team. */
  isMe(user: User): Promise<Result<boolean>>;
  /** Whether the user has write access. Bots and unknown logins do not count. */
  isCollaborator(user: User): Promise<Result<boolean>>;
  /** Whether tflo may have posted as this user: a collaborator, or a bot that may be the team's tflo. */
  mayBeTflo(user: User): Promise<Result<boolean>>;
}

const defaultPermissionTtlMs = 5000;
const identifyGoal = 'find out whose token it has';
const meShape = z.object({ login: z.string() });
/** GitHub gives `write` for the role `maintain` too, and `read` for `triage`. */
const permissionShape = z.object({ permission: z.string() });

export function isBot(user: User): boolean {
  return user?.type === 'Bot';
}

const isSameLogin = (login: string, other: string | undefined) =>
  login.toLowerCase() === other?.toLowerCase();

export function createPeople(client: GitHubClient, ownerAndRepo: { owner: string; repo: string }): People {
  const cachedIdentity = memoize<{ login?: string }>();
  const cachedOwnBot = memoize<string | undefined>();
  const cachedAppOwner = memoize<AppOwner>();
  const cachedPermission = memoize<boolean>({
    ttlMs: client.options.permissionTtlMs ?? defaultPermissionTtlMs,
  });

  const me: People['me'] = () =>
    cachedIdentity('me', async () => {
      if (client.isApp) return {};
      const user = await client.get(identifyGoal, meShape, 'GET /user');
      // "Forbidden" means an app's token here: an invalid one would have failed to read the repository.
      return hasTag(user, 'forbidden') ? {} : user;
    });

  const isCollaborator: People['isCollaborator'] = async (user) => {
    if (!user || isBot(user)) return false;
    return cachedPermission(user.login.toLowerCase(), async () => {
      const reply = await client.getIfAny(
        `find out whether ${user.login} may write to ${ownerAndRepo.owner}/${ownerAndRepo.repo}`,
        permissionShape,
        'GET /repos/{owner}/{repo}/collaborators/{username}/permission',
        { ...ownerAndRepo, username: user.login },
      );
      return failed(reply) ? reply : ['admin', 'maintain', 'write'].includes(reply?.permission ?? '');
    });
  };

  /** tflo has no app of its own, so a team that runs it as a bot uses a workflow's token or an app that it made. */
  async function isTeamsBot(login: string): Promise<Result<boolean>> {
    if (isSameLogin(workflowsBot, login)) return true;
    const owner = await cachedAppOwner(login, () => readAppOwner(client, login));
    if (failed(owner)) return owner;
    if (typeof owner === 'string') return owner === 'teamOnly';
    return isSameLogin(ownerAndRepo.owner, owner.login) || (owner.type === 'User' && isCollaborator(owner));
  }

  const isMe: People['isMe'] = async (user) => {
    const tokenOwner = await me();
    if (failed(tokenOwner)) return tokenOwner;
    if (tokenOwner.login !== undefined) return isSameLogin(tokenOwner.login, user?.login);
    if (!user || !isBot(user)) return false;
    const bot = await cachedOwnBot('me', () => readOwnBot(client));
    if (failed(bot)) return bot;
    return bot === undefined ? isTeamsBot(user.login) : isSameLogin(bot, user.login);
  };

  const mayBeTflo: People['mayBeTflo'] = async (user) => {
    if (!user || !isBot(user)) return (await isMe(user)) || isCollaborator(user);
    const tokenOwner = await me();
    if (failed(tokenOwner)) return tokenOwner;
    // Any other bot may repeat text that an outsider typed, including a comment key.
    return tokenOwner.login === undefined ? isMe(user) : isTeamsBot(user.login);
  };

  return { me, isMe, isCollaborator, mayBeTflo };
}

const botSuffix = '[bot]';
/** The account of every workflow's own token. */
const workflowsBot = `github-actions${botSuffix}`;

const viewerShape = z.object({ data: z.object({ viewer: meShape }).optional().catch(undefined) });
/** An owner that is an enterprise has no login. */
const appShape = z.object({ owner: z.object({ login: z.string().optional(), type: z.string().optional() }) });

/** Asks GraphQL which bot an app's token belongs to, because REST does not say. Returns undefined if it refuses. */
async function readOwnBot(client: GitHubClient): Promise<Result<string | undefined>> {
  const reply = await requestGraphQl(client, identifyGoal, viewerShape, '{ viewer { login } }');
  if (failed(reply)) return isTransient(reply) ? reply : undefined;
  const login = reply.data?.viewer.login;
  return login?.endsWith(botSuffix) ? login : undefined;
}

/**
 * `teamOnly` is a private app, which the token cannot see, or an enterprise's internal app. Both can be installed
 * only within their owner, so one that has posted here belongs to this team. `noApp` is a bot without an app.
 */
type AppOwner = { login: string; type?: string } | 'teamOnly' | 'noApp';

async function readAppOwner(client: GitHubClient, bot: string): Promise<Result<AppOwner>> {
  if (!bot.endsWith(botSuffix)) return 'noApp';
  const app = await client.getIfAny(`find out whose app ${bot} is`, appShape, 'GET /apps/{app_slug}', {
    app_slug: bot.slice(0, -botSuffix.length),
  });
  if (failed(app)) return hasTag(app, 'forbidden') ? 'teamOnly' : app;
  const { login, type } = app?.owner ?? {};
  return login === undefined ? 'teamOnly' : { login, type };
}
