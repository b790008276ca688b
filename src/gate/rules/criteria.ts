// The `criteria` rule requires the reviewer to find each acceptance criterion met, and to cite evidence that tflo
// can check. A citation that does not hold is the reviewer's mistake, and says nothing about the change.
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { CriterionResult, Finding, Proof, Review } from '../../model/proof.ts';
import { oneLine } from '../../support/text.ts';
import { spellingsOfPath } from '../exceptions.ts';
import { separator } from '../results/cases.ts';
import { blocker, type Verdict } from '../rule.ts';

const rule = 'criteria';

export type Criterion = Pick<CriterionResult, 'text' | 'isByClarifier'>;
type Claim = Review['criteria'][number];
/** A `mistake` completes "Criterion 1 …". */
type Citation = Pick<CriterionResult, 'evidence' | 'file' | 'line'> | { mistake: string };

/** `proof` already holds the results of the review's challenges. */
export async function judgeCriteria(
  wanted: readonly Criterion[],
  review: Review,
  proof: Proof,
  repository: Repository,
): Promise<Result<Verdict & { criteria: CriterionResult[]; mistakes: string[] }>> {
  const [criteria, findings, mistakes]: [CriterionResult[], Finding[], string[]] = [[], [], []];
  for (const [index, criterion] of wanted.entries()) {
    const number = index + 1;
    const claims = review.criteria.filter((each) => each.number === number);
    const claim = claims.find(({ met, byHand }) => !met && !byHand) ?? claims[0];
    const cited = claim
      ? await checkCitation(claim, proof, repository)
      : { mistake: 'is missing from the review' };
    if (failed(cited)) return cited;
    const shown = cited && !('mistake' in cited) ? cited : undefined;
    criteria.push({
      number,
      ...criterion,
      isProven: shown !== undefined && shown.evidence?.kind !== 'byHand',
      ...shown,
    });
    if (cited && 'mistake' in cited) mistakes.push(`Criterion ${number} ${cited.mistake}.`);
    const why = claim?.why ? `: ${oneLine(claim.why, 400).replace(/\.$/, '')}` : '';
    if (!cited)
      findings.push(
        blocker(rule, `Criterion ${number}, "${oneLine(criterion.text, 120)}", is not met${why}.`),
      );
  }
  const met = criteria.filter(({ isProven }) => isProven).length;
  const byHand = criteria.filter(({ evidence }) => evidence?.kind === 'byHand').length;
  const summary =
    criteria.length > 0
      ? `${met} of ${criteria.length} met${met > 0 ? ', with evidence that tflo checked' : ''}${byHand > 0 ? `; ${byHand} to check by hand` : ''}`
      : 'There are no criteria';
  return { summary, findings, criteria, mistakes, isNotShown: met === 0 };
}

/** Returns undefined if the criterion is not met. If several kinds of evidence are cited, the strongest counts. */
async function checkCitation(
  claim: Claim,
  proof: Proof,
  repository: Repository,
): Promise<Result<Citation | undefined>> {
  const { met, test, check, removed, page, byHand, file, line, quote, why } = claim;
  if (byHand && !met && why)
    return {
      mistake:
        'is called unmet and also left to a person. Leave out `byHand` if the change is at fault, and `why` if it is not',
    };
  if (byHand && !(met && (test || check || removed || page))) {
    const text = oneLine((typeof byHand === 'string' ? byHand : why) ?? '', 300);
    return { evidence: { kind: 'byHand', ...(text && { text }) } };
  }
  if (!met) return undefined;
  if (test) return citeTest(test, proof);
  if (check) return citeCheck(check, proof);
  if (removed) return citeRemoval(removed === true ? quote : removed, file, proof, repository);
  if (page)
    return proof.screenshots?.some((each) => each.page === page.trim())
      ? { evidence: { kind: 'page', text: page.trim() } }
      : { mistake: `cites the page ${oneLine(page, 80)}, of which tflo has no screenshot` };
  if (!file) return { mistake: 'is called met without evidence' };
  const cited = await readCited(repository, proof.commit, file);
  if (failed(cited)) return cited;
  const mistake = findQuoteMistake(claim, cited);
  return mistake ? { mistake } : { evidence: { kind: 'line' }, file: cited?.path, line: line ?? undefined };
}

/** `cited` is the file that the claim names, if it exists. */
export function findQuoteMistake(
  { file, line, quote }: Pick<Claim, 'file' | 'line' | 'quote'>,
  cited: { path: string; content: string } | undefined,
): string | undefined {
  if (!file || !line || !quote?.trim()) return 'is called met without a file, a line and a quote';
  if (!cited) return `cites ${oneLine(file)}, which the commit does not have`;
  return isQuoteAtLine(cited.content, line, quote)
    ? undefined
    : `quotes "${oneLine(quote, 80)}", which is not at ${cited.path}:${line}`;
}

function citeTest(cited: string, { suite, challenges = [], redToGreen }: Proof): Citation {
  const found = suite?.passed.filter((test) => test.label === cited || isNameOf(test.name, cited)) ?? [];
  // Some runners name a test's file only when it fails. A file that did not load stands for all its tests.
  const isRed = ({ name, label, file }: (typeof found)[number]) =>
    redToGreen.some((red) => red === label || (file ? red === file : red.startsWith(`${name} (`)));
  const test = found.find(isRed) ?? found[0];
  if (test)
    return {
      evidence: { kind: 'test', text: oneLine(test.name, 300), failsOnBase: isRed(test) },
      file: test.file,
    };
  // A runner that names only its failures has named this test on the base, and the gate saw it pass.
  const fixed = redToGreen.find(
    (label) => label === cited || isNameOf(label.replace(/ \([^()]*\)$/, ''), cited),
  );
  if (fixed !== undefined) return { evidence: { kind: 'test', text: fixed, failsOnBase: true } };
  for (const { status, file, tests, failsOnBase } of challenges) {
    const name = tests.find((each) => isNameOf(each, cited)) ?? (`/${file}`.endsWith(`/${cited}`) && file);
    if (status === 'passed' && name)
      return { evidence: { kind: 'test', text: oneLine(name, 300), failsOnBase } };
  }
  const advice = suite?.namesAll ? '' : '. The test check does not name every test, so cite other evidence';
  return { mistake: `cites the test "${oneLine(cited, 120)}", which tflo did not see pass${advice}` };
}

/** A citation may leave out the test's suites and parameters, or put its file or class in front. */
function isNameOf(name: string, cited: string): boolean {
  const words = (text: string) => ` ${text.replace(/\s*(?: > |›|::|#|\.(?=\w)|\s)\s*/g, ' ').trim()}`;
  const given = words(cited);
  return [name, name.replace(/(?<=\w)(\[.*\]|\(.*\))$/, '')].some((each) => {
    const [whole, last] = [words(each), words(each.split(separator).at(-1) ?? '')];
    const isQualified = given.endsWith(whole) && /^\S+(::|[.#]| > |: )/.test(cited);
    return isQualified || (whole.endsWith(given) && given.endsWith(last));
  });
}

function citeCheck(cited: string, { rules }: Proof): Citation {
  const runs = rules.find((each) => each.rule === 'checks')?.runs ?? [];
  const run = runs.findLast(
    ({ name, command, on }) => on === 'the commit' && [name, command].includes(cited.trim()),
  );
  return run?.exitCode === 0
    ? { evidence: { kind: 'check', text: run.name } }
    : { mistake: `cites the check "${oneLine(cited, 80)}", which did not run and pass on this commit` };
}

/** `text` is a path, or some text that `file` no longer has. Without a `file`, no file may have it. */
async function citeRemoval(
  text: string | null | undefined,
  file: string | null | undefined,
  { base, commit }: Proof,
  repository: Repository,
): Promise<Result<Citation>> {
  const wanted = (text ?? file ?? '').trim();
  const changed = await repository.changedFiles(base, commit);
  if (failed(changed)) return changed;
  const gone = changed.flatMap((each) => each.previousPath ?? (each.change === 'deleted' ? each.path : []));
  const isGone = async () => {
    if (spellingsOfPath(wanted, repository.prefix).some((path) => gone.includes(path))) return true;
    const has = async (id: string) => {
      if (!file && !wanted.includes('\n')) {
        const found = await repository.findTexts(id, [wanted]);
        return failed(found) ? found : found.length > 0;
      }
      const paths = file
        ? spellingsOfPath(file, repository.prefix)
        : changed.flatMap((each) => [each.path, each.previousPath ?? each.path]);
      const texts = await repository.readFiles(paths.filter(isInside).map((path) => ({ commit: id, path })));
      return failed(texts) ? texts : texts.some((each = '') => squeeze(each).includes(squeeze(wanted)));
    };
    const [before, now] = await Promise.all([has(base), has(commit)]);
    return failed(before) ? before : failed(now) ? now : before && !now;
  };
  const isRemoved = wanted !== '' && (await isGone());
  if (failed(isRemoved)) return isRemoved;
  return isRemoved
    ? { evidence: { kind: 'removed', text: oneLine(wanted, 120) } }
    : {
        mistake: `says that "${oneLine(wanted, 80)}" is removed, but the base lacks it or the commit still has it`,
      };
}

const isInside = (path: string) => !/^(\.\.|\/)/.test(path);
const squeeze = (text: string) => text.replace(/\s+/g, '');

async function readCited(repository: Repository, commit: string, file: string) {
  for (const path of spellingsOfPath(file, repository.prefix).filter(isInside)) {
    const content = await repository.readFile(commit, path);
    if (content !== undefined) return failed(content) ? content : { path, content };
  }
  return undefined;
}

/** Ignoring white space, the quote must be on the cited line or span it. */
function isQuoteAtLine(content: string, line: number, quote: string): boolean {
  const lines = content.split('\n').map(squeeze);
  const wanted = squeeze(quote);
  const start = lines.slice(0, Math.max(line - 1, 0)).join('').length;
  const found = lines.join('').indexOf(wanted, Math.max(start - wanted.length + 1, 0));
  return line >= 1 && found !== -1 && found < start + (lines[line - 1]?.length ?? 0);
}
