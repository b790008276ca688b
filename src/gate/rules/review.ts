// The `review` rule turns the reviewer's findings into the gate's. Critical and high ones block, and are marked as
// opinions unless a counterexample backs them.
import { isCounterexample, isSerious, type ChallengeResult, type Review } from '../../model/proof.ts';
import { oneLine, plural } from '../../support/text.ts';
import { spellingsOfPath } from '../exceptions.ts';
import type { Verdict } from '../rule.ts';

const rule = 'review';
const maxFindings = 50;

/** `mistakes` names the serious findings whose own challenge passes. */
export function judgeReview(
  { findings }: Review,
  challenges: readonly ChallengeResult[],
  prefix: string,
): Verdict & { mistakes: string[] } {
  const mistakes: string[] = [];
  // A lone serious finding need not name its challenge.
  const hasOneSerious = findings.filter(isSerious).length === 1;
  const all = findings.map((finding, index) => {
    const { severity, file, line, problem, challenge } = finding;
    const own = challenges.filter((each) =>
      challenge ? spellingsOfPath(challenge, prefix).includes(each.file) : hasOneSerious,
    );
    const isOpinion = isSerious(finding) && !own.some(isCounterexample);
    if (isOpinion && challenge && own[0]?.status === 'passed')
      mistakes.push(
        `Finding ${index + 1} rests on ${own[0].file}, which passes. Repair the test, or drop the finding.`,
      );
    const where = file ? ` (${oneLine(file)}${line ? `:${line}` : ''})` : '';
    return {
      rule,
      blocking: isSerious(finding),
      message: `${severity}: ${oneLine(problem, 1000)}${where}${isOpinion ? ' (an opinion: no test shows it)' : ''}`,
      file: file ? spellingsOfPath(file, prefix)[0] : undefined,
      line: line ?? undefined,
      ...(isOpinion && { isOpinion }),
    };
  });
  const blocking = all.filter((finding) => finding.blocking);
  const summary = `${plural(blocking.length, 'serious finding')}, and ${plural(all.length - blocking.length, 'lesser one')}`;
  const lesser = all.filter((finding) => !finding.blocking);
  return { summary, findings: [...blocking, ...lesser].slice(0, maxFindings), mistakes };
}
