// The `only-tests` rule applies to a ticket that may change nothing but tests and their helpers.
import type { ChangeFile } from '../change/change.ts';
import { blocker, type Rule, type Verdict } from '../rule.ts';

const rule = 'only-tests';
const maxFilesShown = 20;
const notATest = 'is not a test, and this ticket may change only tests.';

export const onlyTests: Rule = {
  name: rule,
  apply: ({ change }) => Promise.resolve(judgeOnlyTests(change.files)),
};

export function judgeOnlyTests(files: readonly Pick<ChangeFile, 'path' | 'kinds'>[]): Verdict {
  const others = files.filter(({ kinds }) => kinds.some((kind) => kind !== 'test' && kind !== 'support'));
  return {
    summary: others.length === 0 ? 'Only tests and their helpers changed' : 'More than tests changed',
    findings: others
      .slice(0, maxFilesShown)
      .map(({ path: file }) => blocker(rule, `${file} ${notATest}`, { file })),
  };
}
