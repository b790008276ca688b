// Checks what a document ticket changed. Its document must exist in the right folder, only prose and pictures
// may change, and relative links must lead to files.
import { posix } from 'node:path';
import type { ChangedFile } from '../../model/ports/repository.ts';
import type { Finding } from '../../model/proof.ts';
import type { TicketType } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { describeEdit, oldPathOf, type ChangeFile, type FileRole, type Versions } from '../change/change.ts';
import { isDependency } from '../change/conventions.ts';
import { foldersAbove, joinPath, nameOf } from '../change/paths.ts';
import { spellingsOfPath } from '../exceptions.ts';
import { isMarkdown, linksIn, pathOfTarget, resolveLink } from '../markdown.ts';
import { blocker } from '../rule.ts';

export const rule = 'documents';

/** A prose document that the change touches. */
export type Page = Versions<ChangedFile>;

interface ExpectedDocument {
  type: TicketType;
  prefix: string;
  /** The path that the agent said it wrote. */
  document?: string;
}

/** Reports a document that is missing, empty or in the wrong folder. `pages` must not include deleted ones. */
export function checkLocation(
  pages: readonly Page[],
  { type, prefix, document }: ExpectedDocument,
): Finding[] {
  const docs = `${joinPath(prefix, 'docs')}/`;
  const place = type === 'doc' ? `at ${docs}AREA/TITLE.md` : `under ${docs}`;
  const isNew = ({ file }: Page) => file.change === 'added';
  const isInDocs = ({ file }: Page) => file.path.startsWith(docs);
  const isPlaced = (page: Page) =>
    type === 'doc'
      ? !isNew(page) || (isInDocs(page) && /^[^/]+\/[^/]+\.md$/.test(posix.relative(docs, page.file.path)))
      : isInDocs(page);
  const misplaced = ({ file: { path } }: Page) =>
    blocker(rule, `${path} must lie ${place}: move it there.`, { file: path });

  const added = type === 'doc' ? pages.filter(isNew) : [];
  const main =
    document === undefined ? (added.length > 0 ? added : pages) : findDeclaredPage(pages, document, prefix);
  if (main.length === 0) {
    if (document === undefined)
      return [blocker(rule, `The change adds or edits no document: write one ${place}.`)];
    const message = `The document is said to be "${oneLine(document)}", but the change adds or edits no prose there: write it, or give its real path.`;
    return [blocker(rule, message, { file: joinPath(prefix, document) })];
  }
  const placed = main.filter(isPlaced);
  if (placed.length === 0) return main.map(misplaced);
  const emptyPages = placed.every(({ now }) => now.trim() === '') ? placed : [];
  return [
    ...emptyPages.map(({ file: { path } }) =>
      blocker(rule, `${path} is empty, or is not text of at most 5 MB.`, { file: path }),
    ),
    // Other new pages, such as an index or an appendix, may be anywhere under docs/.
    ...added.filter((page) => !isInDocs(page)).map(misplaced),
  ];
}

function findDeclaredPage(pages: readonly Page[], document: string, prefix: string): Page[] {
  return spellingsOfPath(document, prefix)
    .flatMap((path) => pages.filter(({ file }) => file.path === path))
    .slice(0, 1);
}

const markup = /\.(mdx?|markdown|rst|adoc|asciidoc)$/i;
const proseFileName =
  /^(README|CHANGE(LOG|S)|HISTORY|NEWS|LICEN[CS]E|AUTHORS|NOTICE|CONTRIBUTING)(\.txt|\.md)?$/;
const textSetting = /^(CMakeLists|robots|runtime)\.txt$/;
const picture = /\.(png|jpe?g|gif|svg|webp|avif|pdf|mmd|mermaid|puml|plantuml|dot|gv|d2|drawio|excalidraw)$/i;
const docsFolder = /(^|\/)(docs?|documentation)\//i;

export function isProse(path: string, role: FileRole | undefined): boolean {
  const name = nameOf(path);
  if (proseFileName.test(name)) return true;
  // A fixture or snapshot affects what a test does, even if it is written in Markdown.
  if (!docsFolder.test(path)) return markup.test(name) && role !== 'data';
  return markup.test(name) || (name.endsWith('.txt') && !textSetting.test(name) && !isDependency(path));
}

/**
 * Reports each changed file that is neither prose nor a picture. A picture outside the docs folders counts as
 * product code, unless a changed page shows or showed it.
 */
export function checkOnlyProse(files: readonly ChangeFile[], pages: readonly Page[]): Finding[] {
  const shownBefore = pages.flatMap(({ file, old }) => linkedFrom(oldPathOf(file), old));
  const shown = new Set([...shownBefore, ...pages.flatMap(({ file, now }) => linkedFrom(file.path, now))]);
  const isCode = (path: string, role: FileRole | undefined) =>
    role !== undefined &&
    !isProse(path, role) &&
    !(picture.test(path) && (docsFolder.test(path) || shown.has(path)));
  return files
    .filter((file) => isCode(file.path, file.after) || isCode(oldPathOf(file), file.before))
    .map((file) => {
      const message = `${describeEdit(file)}, but a document ticket may change only prose and its pictures: undo that.`;
      return blocker(rule, message, { file: file.path });
    });
}

function linkedFrom(file: string, text: string): (string | undefined)[] {
  return linksIn(text)
    .flatMap(({ target }) => pathOfTarget(target) ?? [])
    .map((path) => (path.startsWith('/') ? path.slice(1) : resolveLink(file, path)));
}

type PathLookup = (path: string) => boolean;

/** A link that the page already had, and that was broken on the base, is not the change's fault. */
export function judgeLinks(
  pages: readonly Page[],
  files: { base: readonly string[]; commit: readonly string[] },
): { count: number; findings: Finding[] } {
  const [had, has] = [createPathLookup(files.base), createPathLookup(files.commit)];
  const judged = pages
    .filter(({ file }) => isMarkdown(file.path))
    .flatMap(({ file, old, now }) => {
      const before = relativeLinks(oldPathOf(file), old, had);
      const wasBroken = new Set(before.filter(({ isBroken }) => isBroken).map(({ target }) => target));
      return relativeLinks(file.path, now, has).filter(({ target }) => !wasBroken.has(target));
    });
  const findings = judged
    .filter(({ isBroken }) => isBroken)
    .map(({ file, line, target, reached }) => {
      const why = reached === undefined ? 'leads out of the repository' : `leads to ${oneLine(reached)}`;
      const more = reached === undefined ? '' : ', and the commit has no such file or folder';
      const message = `${file} links at line ${line} to "${oneLine(target)}", which ${why}${more}.`;
      return blocker(rule, message, { file, line });
    });
  return { count: judged.length, findings };
}

/** Links that begin with `/` are skipped, because their meaning depends on where the page is served. */
function relativeLinks(file: string, text: string, has: PathLookup) {
  return linksIn(text).flatMap(({ target, line }) => {
    const path = pathOfTarget(target);
    if (path === undefined || path.startsWith('/')) return [];
    const reached = resolveLink(file, path);
    return [{ file, line, target, reached, isBroken: reached === undefined || !has(reached) }];
  });
}

function createPathLookup(listed: readonly string[]): PathLookup {
  const [files, folders] = [new Set(listed), new Set(listed.flatMap(foldersAbove))];
  // Git lists a submodule or a link to a folder as one file, so any path inside it is assumed to exist.
  const mayBeSubmodule = (folder: string) => files.has(folder) && !nameOf(folder).includes('.');
  return (path) => files.has(path) || folders.has(path) || foldersAbove(path).some(mayBeSubmodule);
}
