// What a document ticket may change: prose, and its pictures. Pure.
import type { Finding } from '../../model/proof.ts';
import { isDependency } from '../change/conventions.ts';
import { nameOf } from '../change/paths.ts';
import type { ChangeFile, Role } from '../change/types.ts';
import { oldPathOf } from '../change/versions.ts';
import { resolveLink, linksIn, pathOfTarget } from '../markdown.ts';
import { fault, type Page } from './page.ts';

const markup = /\.(mdx?|markdown|rst|adoc|asciidoc)$/i;
const usualName = /^(README|CHANGE(LOG|S)|HISTORY|NEWS|LICEN[CS]E|AUTHORS|NOTICE|CONTRIBUTING)(\.txt|\.md)?$/;
const textSetting = /^(CMakeLists|robots|runtime)\.txt$/;
const picture = /\.(png|jpe?g|gif|svg|webp|avif|pdf|mmd|mermaid|puml|plantuml|dot|gv|d2|drawio|excalidraw)$/i;
const amongDocs = /(^|\/)(docs?|documentation)\//i;

export function isProse(path: string, role: Role | undefined): boolean {
  const name = nameOf(path);
  if (usualName.test(name)) return true;
  // A fixture or snapshot affects what a test does, even if it is written in Markdown.
  if (!amongDocs.test(path)) return markup.test(name) && role !== 'data';
  return markup.test(name) || (name.endsWith('.txt') && !textSetting.test(name) && !isDependency(path));
}

/**
 * Reports each changed file that is neither prose nor a picture. A picture outside the docs folders counts as
 * product code, unless a changed page shows or showed it.
 */
export function codeFaults(files: readonly ChangeFile[], pages: readonly Page[]): Finding[] {
  const shown = new Set(
    pages.flatMap(({ file, old, now }) => [
      ...linkedFrom(oldPathOf(file), old),
      ...linkedFrom(file.path, now),
    ]),
  );
  const isCode = (path: string, role: Role | undefined) =>
    role !== undefined &&
    !isProse(path, role) &&
    !(picture.test(path) && (amongDocs.test(path) || shown.has(path)));
  return files
    .filter((file) => isCode(file.path, file.after) || isCode(oldPathOf(file), file.before))
    .map(({ path, previousPath, change }) => {
      const how = previousPath ? `${previousPath} was renamed to ${path}` : `${path} was ${change}`;
      return fault(`${how}, but a document ticket may change only prose and its pictures: undo that.`, path);
    });
}

function linkedFrom(file: string, text: string): (string | undefined)[] {
  return linksIn(text)
    .flatMap(({ target }) => pathOfTarget(target) ?? [])
    .map((path) => (path.startsWith('/') ? path.slice(1) : resolveLink(file, path)));
}
