// The list of all trackers and forges. To add one, write a `Provider` in a folder of its own and name it here.
// Every layer above model/ and support/ may import this file, because it loads no client library.
import type { Provider, WithForge, WithTracker } from '../model/provider.ts';
import { registerSecretFormats } from '../support/secrets.ts';
import { github } from './github/provider.ts';
import { local } from './local/provider.ts';
import { trello } from './trello/provider.ts';

/** Set-up offers them in this order. */
export const providers: Provider[] = [local, trello, github];

/** The variables that hold a provider's token. `withoutSecrets` keeps them from child processes. */
export const tokenVariables = providers.flatMap(({ credentials }) => [
  ...(credentials?.secrets.map(({ variable }) => variable) ?? []),
  ...(credentials?.otherVariables ?? []),
]);

// The secret scan in support/ cannot import this list, so the tokens' formats are registered with it here.
registerSecretFormats(providers.flatMap(({ credentials }) => credentials?.formats ?? []));

export function trackerProviders(): WithTracker[] {
  return providers.filter((provider): provider is WithTracker => provider.tracker !== undefined);
}

export function forgeProviders(): WithForge[] {
  return providers.filter((provider): provider is WithForge => provider.forge !== undefined);
}

/** Finds the tracker for a value of `tracker.kind`, or for a `Board.source` such as `github:owner/name`. */
export function findTracker(source: string | undefined): WithTracker | undefined {
  return trackerProviders().find(({ kind }) => kind === source?.split(':')[0]);
}

/** Returns the part of a `Board.source` after its kind. */
export function boardOfSource(source: string): string {
  return source.split(':').slice(1).join(':');
}

/** Returns the source of a regular expression that matches any tracker's ticket ids. */
export function anyTicketId(): string {
  return [...new Set(trackerProviders().map(({ tracker }) => tracker.idPattern.source))].join('|');
}
