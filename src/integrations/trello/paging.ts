import * as z from 'zod';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Call } from './http.ts';
import { identifiedSchema, keepReadable } from './schemas.ts';
import { ask, type Question } from './transport.ts';

const pageSize = 1000;

/** A board holds 5,000 open cards at most, and pages overlap. */
const maxPages = 20;

/**
 * Every item once, unchecked, so that the caller can deal with each odd one by itself. With `oldestId`, no
 * page is asked for that could hold only older items.
 */
export async function askForAll(
  call: Call,
  question: Omit<Question<unknown>, 'schema'>,
  oldestId = '',
): Promise<Result<unknown[]>> {
  const items = new Map<unknown, unknown>();
  let before: string | undefined;
  for (let pages = 0; pages < maxPages; pages++) {
    const extra = { ...question.extra, limit: pageSize, before };
    const page = await ask(call, { ...question, extra, schema: z.array(z.unknown()) });
    if (failed(page)) return page;
    for (const item of page) items.set(identifiedSchema.safeParse(item).data?.id ?? item, item);
    const next = page.length < pageSize ? undefined : cursorAfter(page);
    if (next === undefined || next === before || next.slice(0, 8) < oldestId.slice(0, 8))
      return [...items.values()];
    before = next;
  }
  return failure(
    'refused',
    `The ${question.subject} holds more than tflo reads, which is about ${maxPages * pageSize} items.`,
    'Archive what is finished, or carry on with a copy that leaves it out.',
  );
}

/**
 * A page holds the newest items, though not always in that order. An id starts with the second in which it
 * was made, and `before` can pass over the rest of that second, so the page's oldest second is asked for again.
 */
function cursorAfter(page: readonly unknown[]): string | undefined {
  const ids = keepReadable(identifiedSchema, page).map(({ id }) => id);
  const [oldest, ...newer] = ids.sort();
  return newer.find((id) => id.slice(0, 8) !== oldest?.slice(0, 8)) ?? oldest;
}
