import {
  describeEvidence,
  findingsOf,
  noTestsNote,
  resultSources,
  unsandboxedNote,
} from '../../model/proof.ts';
import type { Finding, Proof } from '../../model/proof.ts';
import { clipMiddle, indent, oneLine, plain, shortId } from '../../support/text.ts';

const statusSymbols = { passed: '✔', failed: '✘', excepted: '!', 'not-shown': '–' };

/** Formats a proof as plain text, for a terminal or an editor. */
export function proofText(proof: Proof): string {
  const { commit, base, results, exceptions } = proof;
  const listSection = (heading: string, items: readonly string[]) =>
    items.length > 0 ? [`\n${heading}:`, ...items.slice(0, 20).map((item) => `  ${oneLine(item, 300)}`)] : [];
  const exceptionLines = exceptions.map(
    ({ number, rule, file, reason }) => `${number}. ${[rule, file].filter(Boolean).join(', ')}: ${reason}`,
  );
  const challenges = (proof.challenges ?? []).flatMap(({ status, file, why }) =>
    status === 'passed' ? `${file}: ${why}` : [],
  );
  const criteria = proof.criteria.map(
    ({ isProven, text, evidence }) =>
      `[${isProven ? 'x' : ' '}] ${oneLine(text, 150)}${evidence ? `: ${describeEvidence(evidence, (name) => `"${name}"`)}` : ''}`,
  );
  const pictures = (proof.screenshots ?? []).flatMap(({ page, width, before, after, differs }) =>
    differs ? `${page}, ${width}: ${[before, after].filter(Boolean).join(' and ')}` : [],
  );
  const worthALook = proof.pointers.map(({ message }) => message);
  return [
    `Commit ${shortId(commit)}, against base ${shortId(base)}${results ? `; test results from ${resultSources[results]}` : ''}\n`,
    ...proof.rules.flatMap(({ rule, status, summary, isJudged }) => [
      `${statusSymbols[status]} ${rule.padEnd(13)} ${oneLine(summary)}${status === 'not-shown' ? ' (not shown)' : ''}${isJudged ? ' (judged by a model)' : ''}`,
      ...findingsOf(proof)
        .filter((finding) => finding.rule === rule)
        .map(findingText),
    ]),
    ...(proof.isUnsandboxed ? [`\n${unsandboxedNote}`] : []),
    ...listSection('Fails without this change, passes with it', proof.redToGreen),
    ...(proof.hasNoTests ? [`\n${noTestsNote}`] : []),
    ...listSection('Challenges that passed', challenges),
    ...listSection('Criteria', criteria),
    ...listSection('Screenshots that differ', pictures),
    ...listSection('Exceptions', exceptionLines),
    ...listSection('Worth a look', worthALook),
    ...(proof.unusedExceptions ?? []).map((text) => `\n${oneLine(text, 2000)}`),
  ].join('\n');
}

function findingText({ message, blocking, output, excusedBy }: Finding): string {
  const excuse = excusedBy === undefined ? '' : ` (exception ${excusedBy})`;
  const line = indent(`${oneLine(message, 1000)}${excuse}`, 4);
  return blocking && output ? `${line}\n${indent(clipMiddle(plain(output), 1500), 8)}` : line;
}
