import { findingsOf, type Proof, type NumberedException } from '../model/proof.ts';
import { blocks, bullets, section } from '../support/markdown.ts';

const maxTestsListed = 300;

/**
 * Writes what the reviewer is told about the proof. Nothing is escaped, because the prompt quotes it.
 * `objections` are steps' unmet requests to redo an earlier step, and `pointers` are hints at suspicious edits.
 */
export function reviewRequest(proof: Proof, objections: readonly string[] = [], resolution?: string): string {
  const pending = proof.exceptions.filter(({ status }) => status === 'pending');
  const pointers = proof.pointers.map(
    ({ message, file, line }) =>
      `${message}${file && !message.includes(file) ? ` (${file}${line ? `:${line}` : ''})` : ''}`,
  );
  const ran = proof.rules.filter(({ rule }) => rule !== 'criteria' && rule !== 'review');
  const results = ran.map(({ rule, status, summary }) => `${rule}, ${status}: ${summary}`);
  const exceptions = blocks(...pending.map((each) => exceptionText(each, proof)));
  return blocks(
    section('What tflo has run', bullets(results)),
    section('Tests that fail on the base and pass now', bullets(proof.redToGreen.slice(0, 30))),
    section('Worth a close look', bullets([...objections, ...pointers])),
    section('How a conflict with the base was resolved', resolution),
    section('Exceptions to accept or refuse', exceptions || 'None.'),
  );
}

function exceptionText({ number, rule, file, reason }: NumberedException, proof: Proof): string {
  const covered = findingsOf(proof).filter(({ excusedBy }) => excusedBy === number);
  const tests = covered.flatMap((finding) => finding.tests ?? []);
  const leftOut = tests.length - maxTestsListed;
  const warning = `and ${leftOut} more, too many to judge: refuse it unless the ticket removes them all`;
  const more = leftOut > 0 ? [warning] : [];
  return blocks(
    `### Exception ${number}: ${rule}${file ? `, ${file}` : ''}`,
    `The developer's reason: ${reason}`,
    `It would excuse:\n${bullets([...covered.map(({ message }) => message), ...tests.slice(0, maxTestsListed), ...more])}`,
  );
}
