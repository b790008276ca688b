// The `changes` rule requires a diff that is not empty and has no conflict markers.
import { failed } from '../../model/failure.ts';
import type { ChangedFile, SourceLine } from '../../model/ports/repository.ts';
import { plural } from '../../support/text.ts';
import { blocker, type Rule, type Verdict } from '../rule.ts';

const rule = 'changes';
const maxConflictsShown = 20;

export const changes: Rule = {
  name: rule,
  async apply({ change: { repository, base, commit, files } }) {
    const conflicts = await repository.conflictMarkers(base, commit);
    return failed(conflicts) ? conflicts : judgeChanges(files, conflicts);
  },
};

export function judgeChanges(files: readonly ChangedFile[], conflicts: readonly SourceLine[]): Verdict {
  const findings = conflicts
    .slice(0, maxConflictsShown)
    .map(({ path, line }) =>
      blocker(rule, `${path} has a conflict marker at line ${line}.`, { file: path, line }),
    );
  if (files.length === 0)
    findings.push(blocker(rule, 'Nothing was changed: the diff against the base is empty.'));
  const total = (key: 'added' | 'removed') => files.reduce((sum, file) => sum + file[key], 0);
  return { summary: `${plural(files.length, 'file')}, +${total('added')} −${total('removed')}`, findings };
}
