// The `suppressions` rule blocks new comments and attributes that silence a linter, a compiler or a coverage
// tool in product code. In tests and settings it only reports them.
import { failed } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { oneLine, plural } from '../../support/text.ts';
import { oldPathOf, readVersions, type ChangeFile, type FileRole, type Versions } from '../change/change.ts';
import { isGenerated, isVendoredOrBundled } from '../change/conventions.ts';
import { testLines } from '../change/mixed/rust.ts';
import { languageOf } from '../change/source.ts';
import type { StaticRule, Verdict } from '../rule.ts';
import { findAddedSuppressions, type Suppression } from '../suppressions/compare.ts';
import { directivesIn, reach } from '../suppressions/directives.ts';

const rule = 'suppressions';
const maxNamed = 5;

interface Located extends Suppression {
  isInCode: boolean;
}

export const suppressions: StaticRule = {
  name: rule,
  async apply({ change }) {
    const isChecked = ({ path, after }: ChangeFile) =>
      languageOf(path) && after !== 'data' && !isVendoredOrBundled(path);
    const versions = await readVersions(change, change.files.filter(isChecked));
    return failed(versions) ? versions : judgeSuppressions(versions);
  },
};

export function judgeSuppressions(versions: readonly Versions[]): Verdict {
  const handWritten = versions.filter((found) => !isGenerated(found));
  // A renamed file's old suppressions count under its new role, so moving a helper into the product adds none.
  const before = handWritten.flatMap(({ file, old }) =>
    suppressionsIn(file.path, oldPathOf(file), old, file.after ?? file.before),
  );
  const after = handWritten.flatMap(({ file, now }) => suppressionsIn(file.path, file.path, now, file.after));
  const gainedIn = (isInCode: boolean) => {
    const isHere = (one: Located) => one.isInCode === isInCode;
    return findAddedSuppressions(before.filter(isHere), after.filter(isHere));
  };
  const [inCode, inTests] = [gainedIn(true), gainedIn(false)];
  const reported = inTests.length > 0 ? `, and ${inTests.length} in tests and settings` : '';
  return {
    summary: `${plural(inCode.length, 'suppression')} gained in code${reported}`,
    findings: [...findingsOf(inCode, true), ...findingsOf(inTests, false)],
  };
}

function suppressionsIn(file: string, path: string, text: string, role: FileRole | undefined): Located[] {
  const directives = directivesIn(path, text);
  if (directives.length === 0) return [];
  const lines = text.split('\n');
  const isTestLine = testLines(path, text);
  return directives.flatMap(({ rules, ...directive }) => {
    const isInCode = (role === 'code' || role === 'mixed') && !isTestLine(directive.line);
    const placed = { ...directive, file, isInCode, text: lines[directive.line - 1]?.trim() ?? '' };
    return rules.length > 0 ? rules.map((name) => ({ ...placed, rule: name })) : [placed];
  });
}

function findingsOf(all: readonly Suppression[], blocking: boolean): Finding[] {
  return [...groupBy(all, ({ file }) => file)].map(([file, here]) => {
    here.sort((a, b) => a.line - b.line);
    const named = here.slice(0, maxNamed).map(describe).join(', ');
    const more = here.length > maxNamed ? `, and ${here.length - maxNamed} more` : '';
    const message = `${file} gains ${plural(here.length, 'suppression')}: ${named}${more}.`;
    return { rule, blocking, message, file, line: here[0]?.line };
  });
}

function describe(one: Suppression): string {
  const silenced = one.rule ? ` of ${oneLine(one.rule, 60)}` : '';
  return `${one.name}${silenced}${one.reach === reach.file ? ' for the whole file' : ''} at line ${one.line}`;
}
