// Formats the proof as Markdown for the pull request.
import {
  findingsOf,
  resultSources,
  unsandboxedNote,
  type CommandRun,
  type Proof,
  type RuleResult,
} from '../model/proof.ts';
import { blocks, bullets, code, inline, table } from '../support/markdown.ts';
import { shortId } from '../support/text.ts';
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

const linked = (text: string, url: string | undefined) => (url ? `[${text}](${url})` : text);

function list(heading: string, items: readonly string[]): string {
  const more = items.length > maxListed ? [`and ${items.length - maxListed} more`] : [];
  return items.length > 0 ? `**${heading}**\n\n${bullets([...items.slice(0, maxListed), ...more])}` : '';
}

export function proofTable(proof: Proof, links: Links): string {
  const commit = (id: string) => linked(code(shortId(id)), links.commitUrl(id));
  const fileLink = (file?: string, line?: number) =>
    file === undefined
      ? ''
      : ` (${linked(code(line ? `${file}:${line}` : file), links.fileUrl(proof.commit, file, line))})`;
  const notes = (rule: string) =>
    findingsOf(proof)
      .filter((each) => each.rule === rule && !each.blocking && each.excusedBy === undefined)
      .map(({ message }) => inline(message));
  const texts = (items: readonly string[]) => items.map((item) => inline(item, 300));
  const criteria = proof.criteria.map(
    ({ number, text, isProven, file, line }) =>
      `${isProven ? '✅' : '❌'} ${number}: ${inline(text, 300)}${fileLink(file, line)}`,
  );
  const head = ['Rule', 'Result', 'Evidence'];
  const [ran, judged] = [false, true].map((isJudged) =>
    proof.rules.filter((result) => Boolean(result.isJudged) === isJudged).flatMap(rowsOf),
  );
  return blocks(
    `tflo ran these itself on commit ${commit(proof.commit)}, in a clean worktree, against base ${commit(proof.base)}. They do not cover any later commit.${proof.results ? ` Test results come from ${resultSources[proof.results]}.` : ''}`,
    proof.isUnsandboxed && `⚠️ ${unsandboxedNote}`,
    table(head, ran ?? []),
    list('Fails without this change, passes with it', texts(proof.redToGreen)),
    list('Flaky', texts(proof.flaky)),
    list('Already failing on the base', texts(proof.alreadyRed)),
    list('Worth a look', [
      ...notes('protected'),
      ...notes('suppressions'),
      ...proof.pointers.map(({ message, file, line }) => inline(message) + fileLink(file, line)),
    ]),
    Boolean(judged?.length) &&
      `A model judged these. They are its opinion, and not something that tflo ran.\n\n${table(head, judged ?? [])}`,
    list('Criteria', criteria),
    list("The reviewer's lesser findings", notes('review')),
  );
}

function rowsOf({ rule, status, summary, runs }: RuleResult): string[][] {
  return [[code(rule), statusWords[status], inline(summary)], ...runs.map(rowOf)];
}

function rowOf({ name, command, on, exitCode, durationMs, counts, isCached }: CommandRun): string[] {
  const tally = counts ? `: ${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped` : '';
  const evidence = `${code(command, { inTable: true })} on ${on}, ${isCached ? 'from an earlier run' : duration(durationMs)}${tally}`;
  return [`↳ ${inline(name)}`, exitCode === undefined ? 'stopped' : `exit ${exitCode}`, evidence];
}

/** Lists the accepted exceptions. They go at the top of the pull request, because no check backs them. */
export function exceptionsNotice({ exceptions }: Proof): string {
  const accepted = exceptions.filter(({ status }) => status === 'accepted');
  const items = accepted.map(({ rule, file, reason, by }) => {
    const who = by === 'person' ? 'given by a person' : 'declared by the developer, accepted by the reviewer';
    return `${code(rule)}${file ? ` for ${code(file)}` : ''}: ${inline(reason, 500)} (${who})`;
  });
  const byHand =
    accepted.some(({ rule }) => rule === 'red-green') &&
    '**No test shows this change. Please check it by hand.**';
  return items.length > 0
    ? blocks('**Exceptions to the gate**', bullets(items), byHand).replace(/^/gm, '> ')
    : '';
}
