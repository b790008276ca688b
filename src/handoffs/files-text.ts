// The files that a handoff names, grouped by kind. Pure.
import { blocks, bullets, code } from '../support/markdown.ts';
import { quoted } from './sections.ts';
import type { ChangeSoFar, TicketFacts } from './ticket-facts.ts';

const maxFilesOfKind = 20;

/** A file is of the first kind that fits. */
const kinds = [
  { label: 'Tests', pattern: /(^|[/._-])(tests?|specs?|__tests__)[/._-]/i },
  { label: 'Documents', pattern: /\.(mdx?|rst|adoc|txt)$/i },
  { label: 'Settings', pattern: /\.(jsonc?|ya?ml|toml|ini|lock)$|(^|\/)\.[^/]+$/i },
  { label: 'Code', pattern: /^/ },
];

export function fileGroup(label: string, items: readonly string[]): string {
  const more = items.length - maxFilesOfKind;
  const shown = [...items.slice(0, maxFilesOfKind), ...(more > 0 ? [`and ${more} more`] : [])];
  return items.length > 0 ? blocks(`**${label}**`, bullets(shown)) : '';
}

export function filesText({ changes, artifacts }: TicketFacts): string {
  const stored = fileGroup(
    'Plans and records',
    artifacts.map((file) => code(file)),
  );
  if ('unknown' in changes)
    return blocks(`The changed files are not known. ${quoted(changes.unknown)}`, stored);
  const kindOf = ({ path }: ChangeSoFar) => kinds.find(({ pattern }) => pattern.test(path));
  return blocks(
    changes.length > 0 ? "Changed so far, from the top of the branch's checkout:" : 'No file is changed yet.',
    ...kinds
      .toReversed()
      .map((kind) => fileGroup(kind.label, changes.filter((file) => kindOf(file) === kind).map(changeText))),
    stored,
  );
}

function changeText({ path, change, added, removed, isCommitted }: ChangeSoFar): string {
  return `${code(path)}: ${change}, +${added} -${removed}, ${isCommitted ? 'committed' : 'not committed'}`;
}
