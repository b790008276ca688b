// Builds the titles of commits and pull requests.
import type { RunSpec } from '../../model/state.ts';
import { conventionalTypes } from '../../model/ticket.ts';
import { withoutCredentials } from '../../support/credentials/scan.ts';
import { inert } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';

const maxTitleLength = 100;
const maxConventionalLength = 72;

/** Fills in a pattern from the `titles` setting. The ticket's title is used if there is no summary. */
export function titleFor(
  pattern: string,
  work: Pick<RunSpec, 'id' | 'type' | 'title'>,
  summary: string = work.title,
): string {
  const firstLine = withoutCredentials(summary).trim().split('\n')[0] ?? '';
  // commitlint refuses a subject that starts with a capital, and often one over 72 characters.
  const isConventional = /^(?!tflo\()(\{conventional\}|[a-z]+)(\(.*\))?!?: /.test(pattern);
  const toSubject = (text: string) =>
    inert(isConventional ? text.replace(/^\p{Lu}+/u, (start) => start.toLowerCase()) : text);
  const values: Record<string, string> = {
    id: work.id,
    type: work.type,
    conventional: conventionalTypes[work.type],
    title: toSubject(oneLine(withoutCredentials(work.title))),
    summary: toSubject(oneLine(firstLine).replace(/(?<!\.)\.$/, '')),
  };
  return oneLine(
    pattern.replace(/\{(\w+)\}/g, (whole, name: string) => values[name] ?? whole),
    isConventional ? maxConventionalLength : maxTitleLength,
  );
}
