// The `documents` rule applies to tickets that produce prose. It checks the changed files, the document's
// place, and its links or citations.
import { failed, type Result } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import { plural } from '../../support/text.ts';
import { readFromCommit, readVersions, type Change } from '../change/change.ts';
import { citationFaults, citationReader, mentionsIn } from '../documents/citations.ts';
import { checkOnlyProse, isProse, judgeLinks, checkLocation, rule, type Page } from '../documents/pages.ts';
import { isMarkdown, whyUnreadable } from '../markdown.ts';
import { blocker, type Rule } from '../rule.ts';
import { limitFindings } from '../wording.ts';

type References = Result<{ summary: string; findings: Finding[] }>;

export const documents: Rule = {
  name: rule,
  async apply({ change, type, document }) {
    const { repository, commit, files } = change;
    const prose = files.filter((file) => isProse(file.path, file.after ?? file.before));
    const [touched, tracked] = await Promise.all([readVersions(change, prose), repository.listFiles(commit)]);
    if (failed(touched)) return touched;
    if (failed(tracked)) return tracked;
    const pages = touched.filter(({ file }) => file.change !== 'deleted');
    const references = await (type === 'doc' ? checkLinks : checkCitations)(change, pages, [...tracked]);
    if (failed(references)) return references;
    const unreadable = pages.flatMap(({ file: { path }, now }) => {
      const why = (type !== 'doc' || isMarkdown(path)) && whyUnreadable(now);
      return why ? blocker(rule, `${path} ${why}.`, { file: path }) : [];
    });
    return {
      summary: `${plural(pages.length, 'document')}, ${references.summary} checked`,
      findings: [
        checkOnlyProse(files, touched),
        checkLocation(pages, { type, document, prefix: repository.prefix }),
        unreadable,
        references.findings,
      ].flatMap(limitFindings),
    };
  },
};

async function checkLinks(
  { repository, base }: Change,
  pages: Page[],
  tracked: string[],
): Promise<References> {
  const before = await repository.listFiles(base);
  if (failed(before)) return before;
  const { count, findings } = judgeLinks(pages, { base: [...before], commit: tracked });
  return { summary: plural(count, 'link'), findings };
}

/** Only added lines are checked. An old citation may have gone stale through no fault of this change. */
async function checkCitations(
  change: Change,
  pages: Page[],
  tracked: readonly string[],
): Promise<References> {
  const { repository } = change;
  const changed = await repository.changedLines(change.base, change.commit);
  if (failed(changed)) return changed;
  const read = citationReader(tracked, repository.prefix);
  const cited = pages.flatMap(({ file, now }) => {
    const added = new Set(changed.find(({ path }) => path === file.path)?.added.map(({ line }) => line));
    const mentions = mentionsIn(now).filter(({ line }) => file.change === 'added' || added.has(line));
    return read(file.path, mentions);
  });
  const paths = [...new Set(cited.flatMap(({ files }) => (files.length === 1 ? files : [])))];
  const texts = await readFromCommit(change, paths);
  if (failed(texts)) return texts;
  const findings = citationFaults(cited, new Map(paths.map((path, index) => [path, texts[index]])));
  return { summary: plural(cited.length, 'citation'), findings };
}
