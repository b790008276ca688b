// Whether the ticket's document is there, and lies where it should. Pure.
import { posix } from 'node:path';
import type { Finding } from '../../model/proof.ts';
import type { TicketType } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { joined } from '../change/paths.ts';
import { spellingsOfPath } from '../exceptions.ts';
import { fault, type Page } from './page.ts';

export interface Brief {
  type: TicketType;
  prefix: string;
  /** The path that the agent said it wrote. */
  document?: string;
}

/** Reports a document that is missing, empty or in the wrong folder. `pages` must not include deleted ones. */
export function placeFaults(pages: readonly Page[], { type, prefix, document }: Brief): Finding[] {
  const docs = `${joined(prefix, 'docs')}/`;
  const place = type === 'doc' ? `at ${docs}AREA/TITLE.md` : `under ${docs}`;
  const isNew = ({ file }: Page) => file.change === 'added';
  const isInDocs = ({ file }: Page) => file.path.startsWith(docs);
  const isPlaced = (page: Page) =>
    type === 'doc'
      ? !isNew(page) || (isInDocs(page) && /^[^/]+\/[^/]+\.md$/.test(posix.relative(docs, page.file.path)))
      : isInDocs(page);
  const misplaced = ({ file: { path } }: Page) => fault(`${path} must lie ${place}: move it there.`, path);

  const fresh = type === 'doc' ? pages.filter(isNew) : [];
  const main =
    document === undefined ? (fresh.length > 0 ? fresh : pages) : declared(pages, document, prefix);
  if (main.length === 0)
    return [
      document === undefined
        ? fault(`The change adds or edits no document: write one ${place}.`)
        : fault(
            `The document is said to be "${oneLine(document)}", but the change adds or edits no prose there: write it, or give its real path.`,
            joined(prefix, document),
          ),
    ];
  const placed = main.filter(isPlaced);
  if (placed.length === 0) return main.map(misplaced);
  const unread = placed.every(({ now }) => now.trim() === '') ? placed : [];
  return [
    ...unread.map(({ file: { path } }) => fault(`${path} is empty, or is not text of at most 5 MB.`, path)),
    // Other new pages, such as an index or an appendix, may be anywhere under docs/.
    ...fresh.filter((page) => !isInDocs(page)).map(misplaced),
  ];
}

function declared(pages: readonly Page[], document: string, prefix: string): Page[] {
  return spellingsOfPath(document, prefix)
    .flatMap((path) => pages.filter(({ file }) => file.path === path))
    .slice(0, 1);
}
