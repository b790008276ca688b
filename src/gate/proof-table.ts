// Formats the proof as Markdown for the pull request: one line and the criteria to read, and the rest to unfold.
import { describeEvidence, findingsOf, noTestsNote, resultSources, unsandboxedNote } from '../model/proof.ts';
import type { CommandRun, CriterionResult, Proof, RuleResult } from '../model/proof.ts';
import { blocks, bullets, code, inline, table } from '../support/markdown.ts';
import { plural, shortId } from '../support/text.ts';
import { duration } from '../support/time.ts';

export interface Links {
  commitUrl(commit: string): string | undefined;
  fileUrl(commit: string, file: string, line?: number): string | undefined;
}

const statusWords = {
  passed: '✅ passed',
  failed: '❌ failed',
  excepted: '⚠️ excepted',
  'not-shown': '➖ not shown',
};
const maxListed = 20;
const maxWarnings = 5;

const linked = (text: string, url: string | undefined) => (url ? `[${text}](${url})` : text);
const commitLink = (id: string, links: Links) => linked(code(shortId(id)), links.commitUrl(id));
const fileLink = ({ commit }: Proof, links: Links, { file, line }: { file?: string; line?: number }) =>
  file === undefined
    ? ''
    : ` (${linked(code(line ? `${file}:${line}` : file), links.fileUrl(commit, file, line))})`;

function list(heading: string, items: readonly string[], max = maxListed): string {
  const more = items.length > max ? [`and ${items.length - max} more`] : [];
  return items.length > 0 ? `**${heading}**\n\n${bullets([...items.slice(0, max), ...more])}` : '';
}

/** Such as "406 tests pass; 3 fail without this change; 4 challenges passed". */
export function proofHeadline({ rules, redToGreen, alreadyRed, challenges = [], pass }: Proof): string {
  if (!pass)
    return `it fails ${rules.flatMap(({ rule, status }) => (status === 'failed' ? rule : [])).join(' and ')}`;
  const allRuns = rules.find(({ rule }) => rule === 'checks')?.runs ?? [];
  const runs = new Map(allRuns.filter(({ on }) => on === 'the commit').map((run) => [run.name, run]));
  const count = runs.get('test')?.counts?.passed;
  const uncounted = [...runs.values()].filter(
    ({ name, exitCode }) => exitCode === 0 && (name !== 'test' || !count),
  );
  const verb = (amount: number, one: string, many: string) => (amount === 1 ? one : many);
  const reds = redToGreen.length;
  const passedChallenges = challenges.filter(({ status }) => status === 'passed').length;
  const parts = [
    count && `${plural(count, 'test')} ${verb(count, 'passes', 'pass')}`,
    reds &&
      (count
        ? `${reds} ${verb(reds, 'fails', 'fail')} without this change`
        : `the checks fail without this change`),
    alreadyRed.length && `${alreadyRed.length} ${verb(alreadyRed.length, 'fails', 'fail')} on the base too`,
    passedChallenges && `${plural(passedChallenges, 'challenge')} passed`,
  ];
  const checks = uncounted.length && `${uncounted.map(({ name }) => name).join(', ')} passed`;
  return (
    (count ? [...parts, checks] : [checks, ...parts]).filter(Boolean).join('; ') || 'no check had to run'
  );
}

/** outdated-proof.ts finds the proven commit by this text's first words. */
export function proofSummary(proof: Proof, links: Links): string {
  const isUnreviewed = proof.rules.some(({ rule, status }) => rule === 'review' && status === 'not-shown');
  const criteria = proof.criteria.map((each) => criterionLine(each, proof, links));
  return blocks(
    `**Proof** of ${commitLink(proof.commit, links)}: ${inline(proofHeadline(proof))}.${isUnreviewed ? ' No reviewer ran.' : ''}${proof.isUnsandboxed ? ' ⚠️ The sandbox was off.' : ''}`,
    bullets(criteria),
  );
}

function criterionLine(criterion: CriterionResult, proof: Proof, links: Links): string {
  const { text, isProven, evidence, isByClarifier } = criterion;
  const shown = evidence ? `: ${describeEvidence(evidence, code)}` : '';
  const origin = isByClarifier ? ' _(written by tflo)_' : '';
  const place = evidence?.kind === 'test' ? '' : fileLink(proof, links, criterion);
  return `[${isProven ? 'x' : ' '}] ${inline(text, 300).replace(/\.$/, '')}${origin}${shown}${place}`;
}

const notesOf = (proof: Proof, rule: string) =>
  findingsOf(proof)
    .filter((each) => each.rule === rule && !each.blocking && each.excusedBy === undefined)
    .map(({ message }) => message);
const isLow = (message: string) => message.startsWith('low:');

function warningsOf(proof: Proof, links: Links): string[] {
  const notes = [...notesOf(proof, 'protected'), ...notesOf(proof, 'review').filter((each) => !isLow(each))];
  return [
    ...notes.map((message) => inline(message.replace(/^medium:/, 'The reviewer says:'))),
    ...proof.pointers.map((each) => inline(each.message) + (each.line ? fileLink(proof, links, each) : '')),
    ...notesOf(proof, 'suppressions').map((message) => inline(message)),
  ];
}

/** What did not block the change, and that a person should still know before they approve it. */
export const proofWarnings = (proof: Proof, links: Links) =>
  list('Worth a look', warningsOf(proof, links), maxWarnings);

export function proofDetails(proof: Proof, links: Links): string {
  const texts = (items: readonly string[]) => items.map((item) => inline(item, 300));
  const head = ['Rule', 'Result', 'Evidence'];
  const shownRuns: CommandRun[] = [];
  const [ran = [], judged = []] = [false, true].map((isJudged) =>
    proof.rules
      .filter((result) => Boolean(result.isJudged) === isJudged)
      .flatMap((result) => rowsOf(result, shownRuns)),
  );
  const challenges = (proof.challenges ?? [])
    .filter(({ status }) => status === 'passed')
    .map(
      ({ file, why, failsOnBase }) =>
        `${code(file)}${failsOnBase ? ', which fails on the base' : ''}: ${inline(why, 300)}`,
    );
  return blocks(
    `tflo ran these itself, in a clean worktree, against the base ${commitLink(proof.base, links)}. They do not cover any later commit.${proof.results ? ` Test results come from ${resultSources[proof.results]}.` : ''}${proof.isUnsandboxed ? ` ${unsandboxedNote}` : ''}`,
    table(head, ran),
    list('Fails without this change, passes with it', texts(proof.redToGreen)),
    list("The reviewer's challenges, which passed and are not committed", challenges),
    list('Challenges that showed nothing', texts(notesOf(proof, 'challenges'))),
    list('Flaky', texts(proof.flaky)),
    list('Already failing on the base', texts(proof.alreadyRed)),
    list('Also worth a look', warningsOf(proof, links).slice(maxWarnings)),
    judged.length > 0 &&
      `A model judged these. They are its opinion, and not something that tflo ran.\n\n${table(head, judged)}`,
    list(
      "The reviewer's minor findings",
      notesOf(proof, 'review')
        .filter(isLow)
        .map((message) => inline(message)),
    ),
  );
}

/** `shownRuns` collects the runs so far, so that each command is printed once. */
function rowsOf({ rule, status, summary, runs }: RuleResult, shownRuns: CommandRun[]): string[][] {
  const runRows = runs.map((run, index) => {
    const { name, command, on, exitCode, durationMs, counts, isCached } = run;
    const isShown = shownRuns.some((each) => each.command === command);
    const isRepeat = runs.slice(0, index).some((each) => each.command === command && each.on === on);
    shownRuns.push(run);
    const start = isShown ? (isRepeat ? 'Again on' : 'On') : `${code(command, { inTable: true })} on`;
    const tally = Object.entries(counts ?? {}).flatMap(([what, count]) =>
      count > 0 ? `${count} ${what}` : [],
    );
    const evidence = `${start} ${on}, ${isCached ? 'from an earlier run' : duration(durationMs)}${tally.length > 0 ? `: ${tally.join(', ')}` : ''}`;
    return [`↳ ${inline(name)}`, exitCode === undefined ? 'stopped' : `exit ${exitCode}`, evidence];
  });
  return [[code(rule), statusWords[status], inline(summary)], ...runRows];
}

/** Names what no check backs: a lack of tests, and the accepted exceptions. It goes at the top of the pull request. */
export function exceptionsNotice({ exceptions, hasNoTests }: Proof): string {
  const accepted = exceptions.filter(({ status }) => status === 'accepted');
  const items = accepted.map(({ rule, file, reason, by }) => {
    const who = by === 'person' ? 'given by a person' : 'declared by the developer, accepted by the reviewer';
    return `${code(rule)}${file ? ` for ${code(file)}` : ''}: ${inline(reason, 500)} (${who})`;
  });
  const text = blocks(
    hasNoTests && `**${noTestsNote}**`,
    items.length > 0 && blocks('**Exceptions to the gate**', bullets(items)),
    accepted.some(({ rule }) => rule === 'red-green') &&
      '**No test shows this change. Please check it by hand.**',
  );
  return text && text.replace(/^/gm, '> ');
}
