import type * as z from 'zod';
import type { Result } from '../../../model/failure.ts';
import { graphQlUrlOf } from './addresses.ts';
import type { GitHubClient } from './client.ts';

/** GraphQL answers 200 with its errors, so `shape` must allow for those. */
export function askGraphQl<T>(
  client: GitHubClient,
  goal: string,
  shape: z.ZodType<T>,
  query: string,
  variables: Record<string, string | number> = {},
): Promise<Result<T>> {
  const url = graphQlUrlOf(client.options.apiUrl);
  return client.ask(goal, shape, ({ request }) => request({ method: 'POST', url, query, variables }));
}
