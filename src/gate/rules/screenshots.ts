// The `screenshots` rule photographs the project's pages on the base and on the commit. It never blocks: the reviewer
// and the pull request get the pairs that differ, or the reason why there are none.
import path from 'node:path';
import { failed } from '../../model/failure.ts';
import type { Finding, Screenshot } from '../../model/proof.ts';
import { maxPages, pagePath } from '../../model/settings.ts';
import { writeAtomically } from '../../support/files.ts';
import { oneLine, plural } from '../../support/text.ts';
import { isOutsideProduct } from '../change/conventions.ts';
import { notShown, type Rule, type Verdict } from '../rule.ts';
import { stemOf } from '../screenshots/job.ts';
import { findBrowser, takeShots } from '../screenshots/take.ts';

const rule = 'screenshots';

export const screenshots: Rule = {
  name: rule,
  async apply({ environment, change, screenshots: wanted }) {
    const { preview } = change.settings;
    if (!preview || !wanted || change.files.every(isOutsideProduct))
      return notShown('The change cannot affect a page');
    const browser = await findBrowser(environment.processes, preview.browser);
    if (browser === undefined)
      return withoutPictures(`${preview.browser ?? 'Chrome, Chromium or Edge'} is not installed.`);
    const named = [...new Set([...preview.pages, ...wanted.morePages.map((page) => page.trim())])];
    const pages = named.filter((page) => pagePath.test(page)).slice(0, maxPages);
    const job = { run: preview.run, pages, browser, camera: wanted.camera };
    const after = await takeShots(environment, { tree: 'commit', commit: change.commit }, job);
    if (failed(after)) return after;
    if ('problem' in after) return withoutPictures(after.problem, after.output);
    const before = await takeShots(environment, { tree: 'base', commit: change.base }, job);
    if (failed(before)) return before;

    const problems = named
      .filter((page) => !pages.includes(page))
      .map(
        (page) =>
          `"${oneLine(page, 80)}" is not a path such as "/cart", or is beyond the first ${maxPages} pages.`,
      );
    if ('problem' in before) problems.push(`On the base: ${before.problem}`);
    const pairs: Screenshot[] = [];
    for (const [index, shot] of after.entries()) {
      const { page, width } = shot;
      if ('problem' in shot) {
        problems.push(`The page ${page} ${shot.problem}.`);
        continue;
      }
      const old = 'problem' in before ? undefined : before[index];
      if (old && 'problem' in old && !old.problem.endsWith('404'))
        problems.push(`On the base, the page ${page} ${old.problem}.`);
      const save = async (side: string, picture: Buffer) => {
        const name = `${wanted.folder}/${stemOf(pages.indexOf(page), width)}-${side}.png`;
        await writeAtomically(path.join(wanted.proofFolder, name), picture);
        return name;
      };
      const oldPicture = old && 'picture' in old ? old.picture : undefined;
      const files = {
        before: oldPicture && (await save('before', oldPicture)),
        after: await save('after', shot.picture),
      };
      pairs.push({ page, width, ...files, differs: !oldPicture?.equals(shot.picture) });
    }
    const countPages = (some: Screenshot[]) => new Set(some.map(({ page }) => page)).size;
    const differing = countPages(pairs.filter(({ differs }) => differs));
    const findings = [...new Set(problems)].map((problem) => noteOf(problem));
    return {
      summary: `${differing} of ${plural(countPages(pairs), 'page')} changed${findings.length > 0 ? ', and some screenshots are not shown' : ''}`,
      findings,
      pointers: findings.map(({ message }) => ({ message })),
      screenshots: pairs,
      isNotShown: findings.length > 0,
    };
  },
};

function noteOf(problem: string, output?: string): Finding {
  return { rule, blocking: false, message: `Screenshots are missing. ${problem}`, output };
}

function withoutPictures(problem: string, output?: string): Verdict {
  const finding = noteOf(problem, output);
  return {
    ...notShown('No screenshots were taken'),
    findings: [finding],
    pointers: [{ message: finding.message }],
  };
}
