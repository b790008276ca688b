// Finds the relative links in changed pages that point to no file.
import type { Finding } from '../../model/proof.ts';
import { oneLine } from '../../support/text.ts';
import { oldPathOf } from '../change/change.ts';
import { foldersAbove, nameOf } from '../change/paths.ts';
import { isMarkdown, linksIn, pathOfTarget, resolveLink } from '../markdown.ts';
import { blocker } from '../rule.ts';
import { rule, type Page } from './pages.ts';

type Has = (path: string) => boolean;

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
function relativeLinks(file: string, text: string, has: Has) {
  return linksIn(text).flatMap(({ target, line }) => {
    const path = pathOfTarget(target);
    if (path === undefined || path.startsWith('/')) return [];
    const reached = resolveLink(file, path);
    return [{ file, line, target, reached, isBroken: reached === undefined || !has(reached) }];
  });
}

function createPathLookup(listed: readonly string[]): Has {
  const [files, folders] = [new Set(listed), new Set(listed.flatMap(foldersAbove))];
  // Git lists a submodule or a link to a folder as one file, so any path inside it is assumed to exist.
  const isOpaque = (folder: string) => files.has(folder) && !nameOf(folder).includes('.');
  return (path) => files.has(path) || folders.has(path) || foldersAbove(path).some(isOpaque);
}
