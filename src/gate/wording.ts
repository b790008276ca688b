// Builds the phrases about commands, tests and errors that findings are made of.
import type { Finding } from '../model/proof.ts';
import { clip, clipMiddle, oneLine, plural } from '../support/text.ts';
import { duration } from '../support/time.ts';
import type { CheckRun } from './checks/types.ts';
import type { Diagnostic, TestCase } from './results/cases.ts';

const maxNamesShown = 3;
const maxDetailed = 20;
const maxFindings = 30;
const maxOutputLength = 8000;

export function testLabel({ name, file, group }: TestCase): string {
  const where = file ?? group;
  return oneLine(where === '' || name.includes(where) ? name : `${name} (${where})`, 300);
}

/** Quotes the first few names, and says how many more there are. */
export function quoteFirst(names: readonly string[]): string {
  const quoted = names.slice(0, maxNamesShown).map((name) => `"${oneLine(name, 100)}"`);
  const more = names.length > maxNamesShown ? ` and ${names.length - maxNamesShown} more` : '';
  return quoted.join(', ') + more;
}

export const quoteTests = (tests: readonly TestCase[]) => quoteFirst(tests.map(({ name }) => name));

export function describeCommand({ name, command }: CheckRun): string {
  return `"${name}" (\`${clip(command, 120)}\`)`;
}

/** Completes a sentence that begins with `describeCommand`. */
export function howItEnded({ ended, exitCode, durationMs, faults, tests }: CheckRun): string {
  if (ended === 'flooded') return 'printed without end, and was stopped';
  if (ended !== 'exited')
    return `timed out${durationMs > 0 ? ` after ${duration(durationMs)}` : ''}, and was stopped`;
  if (faults.length > 0) return faults.map(({ what }) => what).join(', and ');
  if (exitCode === undefined) return 'was killed by a signal';
  return exitCode === 0
    ? `reported ${plural(tests.totals?.failed ?? 1, 'failure')}, though it exited with 0`
    : `exited with ${exitCode}`;
}

export function testDetails(tests: readonly TestCase[], run: CheckRun): Partial<Finding> {
  const messages = tests
    .slice(0, maxDetailed)
    .map((test) => `${testLabel(test)}\n${clipMiddle(test.message ?? '', 1500)}`.trim());
  const hasMessages = tests.every(({ message }) => message);
  return {
    tests: tests.map(testLabel),
    file: tests[0]?.file,
    line: tests[0]?.line,
    isLoadFailure: tests.every(({ isLoadFailure }) => isLoadFailure),
    output: clipMiddle([...messages, hasMessages ? '' : run.output].join('\n\n').trim(), maxOutputLength),
  };
}

export function errorLine({ file, line, message }: Diagnostic): string {
  return `${file}${line === undefined ? '' : `:${line}`}: ${oneLine(message, 300)}`;
}

export function errorDetails(errors: readonly Diagnostic[]): Pick<Finding, 'output' | 'file' | 'line'> {
  const output = clipMiddle(errors.slice(0, 200).map(errorLine).join('\n'), maxOutputLength);
  return { file: errors[0]?.file, line: errors[0]?.line, output };
}

/** Keeps the first findings, and replaces the rest with one that counts them. */
export function limitFindings(findings: readonly Finding[]): Finding[] {
  const next = findings[maxFindings];
  if (!next) return [...findings];
  const message = `The list leaves out ${plural(findings.length - maxFindings, 'more fault')} of this sort.`;
  return [...findings.slice(0, maxFindings), { rule: next.rule, blocking: true, message }];
}
