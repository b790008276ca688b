// The `criteria` rule requires the reviewer to find each acceptance criterion met, and to quote evidence. tflo
// checks that each quote is really at the cited line.
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { CriterionResult, Finding, Review } from '../../model/proof.ts';
import { oneLine } from '../../support/text.ts';
import { spellingsOfPath } from '../exceptions.ts';
import { blocker, type Verdict } from '../rule.ts';

const rule = 'criteria';

export interface Evidence {
  text: string;
  /** What the reviewer says of this criterion. Absent if the review leaves it out. */
  claim?: Review['criteria'][number];
  /** The cited file as that commit has it. */
  cited?: { path: string; content: string };
}

export async function gatherCriteria(
  criteria: readonly string[],
  review: Review,
  repository: Repository,
  commit: string,
): Promise<Result<Evidence[]>> {
  const evidence: Evidence[] = [];
  for (const [index, text] of criteria.entries()) {
    const claims = review.criteria.filter(({ number }) => number === index + 1);
    const claim = claims.find(({ met }) => !met) ?? claims[0];
    let cited: Evidence['cited'];
    for (const path of claim?.file ? spellingsOfPath(claim.file, repository.prefix) : []) {
      const content = cited || path.startsWith('..') ? undefined : await repository.readFile(commit, path);
      if (failed(content)) return content;
      if (content !== undefined) cited = { path, content };
    }
    evidence.push({ text, claim, cited });
  }
  return evidence;
}

/** Says what the review itself got wrong about a criterion, such as a quote that is not in the file. */
export function findReviewMistake({ claim, cited }: Evidence): string | undefined {
  if (!claim) return 'is missing from the review';
  if (!claim.met) return undefined;
  const { file, line, quote } = claim;
  if (!file || !line || !quote?.trim()) return 'is called met without a file, a line and a quote';
  if (!cited) return `cites ${oneLine(file)}, which the commit does not have`;
  return isQuoteAtLine(cited.content, line, quote)
    ? undefined
    : `quotes "${oneLine(quote, 80)}", which is not at ${cited.path}:${line}`;
}

/** Ignoring white space, the quote must be on the cited line or span it. */
function isQuoteAtLine(content: string, line: number, quote: string): boolean {
  const squeeze = (text: string) => text.replace(/\s+/g, '');
  const lines = content.split('\n').map(squeeze);
  const wanted = squeeze(quote);
  const start = lines.slice(0, Math.max(line - 1, 0)).join('').length;
  const found = lines.join('').indexOf(wanted, Math.max(start - wanted.length + 1, 0));
  return line >= 1 && found !== -1 && found < start + (lines[line - 1]?.length ?? 0);
}

export function judgeCriteria(evidence: readonly Evidence[]): Verdict & { criteria: CriterionResult[] } {
  const findings: Finding[] = [];
  const criteria = evidence.map((each, index) => {
    const { text, claim, cited } = each;
    const why = claim?.why ? `: ${oneLine(claim.why, 400).replace(/\.$/, '')}` : '';
    const problem = findReviewMistake(each) ?? (claim?.met ? undefined : `is not met${why}`);
    if (problem) findings.push(blocker(rule, `Criterion ${index + 1}, "${oneLine(text, 120)}", ${problem}.`));
    const place = !problem && { file: cited?.path, line: claim?.line ?? undefined };
    return { number: index + 1, text, isProven: !problem, ...place };
  });
  const summary =
    criteria.length > 0
      ? `${criteria.length - findings.length} of ${criteria.length} met; tflo checked the quotes`
      : 'There are no criteria';
  return { summary, findings, criteria, isNotShown: criteria.length === 0 };
}
