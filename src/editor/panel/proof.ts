// Converts a proof into the data of the panel's Proof section.
import type { PanelProof, Place, ProofItem, ProofRule } from '../../api/views/panel-messages.ts';
import {
  describeEvidence,
  noTestsNote,
  unsandboxedNote,
  type CommandRun,
  type CriterionResult,
  type Finding,
  type NumberedException,
  type Proof,
  type RuleResult,
} from '../../model/proof.ts';
import type { TicketView } from '../../model/views.ts';
import { clipMiddle, oneLine, plain, plural, shortId } from '../../support/text.ts';
import { duration } from '../../support/time.ts';

const maxListed = 30;
const worstFirst = ['failed', 'excepted', 'passed'] as const;

export function panelProof(
  proof: Proof,
  { gateRuns, phase }: Pick<TicketView, 'gateRuns' | 'phase'>,
): PanelProof {
  const { pass, commit, base, rules } = proof;
  const failedRuleCount = rules.filter(({ status }) => status === 'failed').length;
  const exceptionCount = proof.exceptions.filter(({ status }) => status === 'accepted').length;
  const applied = worstFirst.flatMap((wanted) => rules.filter(({ status }) => status === wanted));
  const isOutdated = phase === 'implementing' || phase === 'verifying';
  const notedAs = (note: string) => (text: string) => ({
    status: 'noted' as const,
    text: oneLine(text),
    note,
  });
  return {
    pass,
    isPast: isOutdated,
    verdict: pass
      ? `Passed${exceptionCount > 0 ? `, with ${plural(exceptionCount, 'exception')}` : ''}`
      : `Not passed${failedRuleCount > 0 ? `: ${plural(failedRuleCount, 'rule')} failed` : ''}`,
    about: `Gate run ${gateRuns.at(-1)?.run ?? 1}, on commit ${shortId(commit)} against base ${shortId(base)}.${isOutdated ? ' The work has gone on since.' : ''}${proof.hasNoTests ? ` ${noTestsNote}` : ''}${proof.isUnsandboxed ? ` ${unsandboxedNote}` : ''}`,
    ran: applied.filter(({ isJudged }) => !isJudged).map(ruleOf),
    judged: applied.filter(({ isJudged }) => isJudged).map(ruleOf),
    unshown: groupBySummary(rules.filter(({ status }) => status === 'not-shown')).map(ruleOf),
    criteria: limitedList(proof.criteria, (criterion) => ({
      status: criterion.isProven ? 'passed' : criterion.evidence ? 'not-shown' : 'failed',
      text: oneLine(criterion.text, 500),
      note: describeCriterion(criterion),
      place: placeOf(criterion),
    })),
    challenges: limitedList(
      (proof.challenges ?? []).filter(({ status }) => status === 'passed'),
      ({ why, file, content, failsOnBase }) => ({
        status: 'passed',
        text: oneLine(why, 300),
        note: `${oneLine(file)}${failsOnBase ? ', which fails on the base' : ''}`,
        output: clipMiddle(plain(content), 4000),
        outputLabel: 'The test',
      }),
    ),
    screenshotsKey: proof.screenshots?.find(({ differs }) => differs)?.after,
    exceptions: limitedList(proof.exceptions, exceptionOf),
    redToGreen: limitedList(proof.redToGreen, (test) => ({ status: 'passed', text: oneLine(test, 300) })),
    pointers: [
      ...limitedList(proof.pointers, (pointer) => ({
        status: 'noted',
        text: oneLine(pointer.message, 500),
        place: placeOf(pointer),
      })),
      ...limitedList(proof.flaky, notedAs('flaky')),
      ...limitedList(proof.alreadyRed, notedAs('already failing on the base')),
    ],
  };
}

function describeCriterion({ evidence, isByClarifier }: CriterionResult): string | undefined {
  const shown = evidence && describeEvidence(evidence, (name) => `“${oneLine(name)}”`);
  const task = evidence?.kind === 'byHand' && evidence.text && oneLine(evidence.text, 300);
  return [isByClarifier && 'written by tflo', shown, task].filter(Boolean).join('; ') || undefined;
}

/** Whether the proof links to this file and line. The panel may open no other place. */
export function proofLinksTo(proof: PanelProof, { file, line }: Place): boolean {
  const findings = [...proof.ran, ...proof.judged, ...proof.unshown].flatMap((rule) => rule.findings);
  return [...findings, ...proof.criteria, ...proof.exceptions, ...proof.pointers].some(
    ({ place }) => place?.file === file && place.line === line,
  );
}

/** Joins the rules that could not be checked for the same reason into one row. */
function groupBySummary(rules: RuleResult[]): RuleResult[] {
  return [...new Set(rules.map(({ summary }) => summary))].map((summary) => {
    const alike = rules.filter((each) => each.summary === summary);
    return {
      rule: alike.map(({ rule }) => rule).join(', '),
      status: 'not-shown',
      summary,
      runs: alike.flatMap(({ runs }) => runs),
      findings: alike.flatMap(({ findings }) => findings),
    };
  });
}

function limitedList<T>(all: readonly T[], itemOf: (each: T) => ProofItem): ProofItem[] {
  const items = all.slice(0, maxListed).map(itemOf);
  const more = all.length - items.length;
  return more > 0 ? [...items, { status: 'noted', text: `And ${more} more, in proof.json` }] : items;
}

/** A name with control characters gets no link, because the name shown would differ from the file opened. */
function placeOf({ file, line }: { file?: string; line?: number }): Place | undefined {
  if (!file || file !== plain(file)) return undefined;
  return { file, line: line !== undefined && Number.isSafeInteger(line) && line > 0 ? line : undefined };
}

function ruleOf({ rule, status, summary, runs, findings }: RuleResult): ProofRule {
  const blockingFirst = findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));
  return {
    name: oneLine(rule),
    status,
    summary: oneLine(summary, 500),
    runs: runs.slice(0, maxListed).map(describeCommandRun),
    findings: limitedList(blockingFirst, findingOf),
  };
}

function describeCommandRun(run: CommandRun): ProofRule['runs'][number] {
  const { command, on: codeVersion, exitCode, durationMs, counts, isCached } = run;
  const result = [
    `on ${codeVersion}: ${exitCode === undefined ? 'stopped' : `exit ${exitCode}`}`,
    counts && `${counts.passed} passed, ${counts.failed} failed`,
    counts?.skipped && `${counts.skipped} skipped`,
    isCached ? 'from an earlier run' : duration(durationMs),
  ];
  return { command: oneLine(command, 300), result: oneLine(result.filter(Boolean).join(', ')) };
}

function findingOf(finding: Finding): ProofItem {
  const { blocking, message, output, excusedBy } = finding;
  return {
    status: blocking ? 'failed' : excusedBy === undefined ? 'noted' : 'excepted',
    text: oneLine(message, 1000),
    note: excusedBy === undefined ? undefined : `exception ${excusedBy}`,
    place: placeOf(finding),
    output: output && clipMiddle(plain(output).trim(), 2000),
  };
}

function exceptionOf({ number, rule, file, reason, by, status }: NumberedException): ProofItem {
  const verdict = status === 'pending' ? 'not yet reviewed' : `${status} by the reviewer`;
  return {
    status: status === 'refused' ? 'failed' : 'excepted',
    text: oneLine(`${number}. ${rule}: ${reason}`, 500),
    note: by === 'person' ? 'given by a person' : `declared by the developer, ${verdict}`,
    place: placeOf({ file }),
  };
}
