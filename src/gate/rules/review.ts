// The `review` rule turns the reviewer's findings into the gate's. Critical and high ones block.
import { isSerious, type Review } from '../../model/proof.ts';
import { oneLine, plural } from '../../support/text.ts';
import { spellingsOfPath } from '../exceptions.ts';
import type { Verdict } from '../rule.ts';

const rule = 'review';
const maxFindings = 50;

export function judgeReview({ findings }: Review, prefix: string): Verdict {
  const all = findings.map((finding) => {
    const { severity, file, line, problem } = finding;
    const where = file ? ` (${oneLine(file)}${line ? `:${line}` : ''})` : '';
    return {
      rule,
      blocking: isSerious(finding),
      message: `${severity}: ${oneLine(problem, 1000)}${where}`,
      file: file ? spellingsOfPath(file, prefix)[0] : undefined,
      line: line ?? undefined,
    };
  });
  const blocking = all.filter((finding) => finding.blocking);
  const summary = `${plural(blocking.length, 'serious finding')}, and ${plural(all.length - blocking.length, 'lesser one')}`;
  const lesser = all.filter((finding) => !finding.blocking);
  return { summary, findings: [...blocking, ...lesser].slice(0, maxFindings) };
}
