// Writes what the reviewer is told about the proof so far. Nothing is escaped, because the prompt quotes it.
import path from 'node:path';
import { findingsOf, noTestsNote, type Proof, type NumberedException } from '../model/proof.ts';
import { blocks, bullets, section } from '../support/markdown.ts';
import { clipMiddle } from '../support/text.ts';

const maxTestsListed = 300;
const maxExamples = 10;

interface ReviewRequest {
  /** The folder that the paths of the proof's screenshots start from. */
  folder: string;
  /** What the developer says about the change. */
  claims?: { details?: string; risk?: string };
  /** Steps' unmet requests to redo an earlier step. */
  objections?: readonly string[];
  resolution?: string;
}

const statusWords = {
  passed: 'passed',
  failed: 'failed',
  excepted: 'needs an exception',
  'not-shown': 'showed nothing',
};

export function reviewRequest(
  proof: Proof,
  { folder, claims, objections = [], resolution }: ReviewRequest,
): string {
  const pending = proof.exceptions.filter(({ status }) => status === 'pending');
  const pointers = proof.pointers.map(
    ({ message, file, line }) =>
      `${message}${file && !message.includes(file) ? ` (${file}${line ? `:${line}` : ''})` : ''}`,
  );
  const isToCome = ({ rule, status }: Proof['rules'][number]) =>
    rule === 'criteria' || rule === 'review' || (rule === 'challenges' && status === 'not-shown');
  const results = proof.rules
    .filter((each) => !isToCome(each))
    .map(({ rule, status, summary, runs }) => {
      const names = rule === 'checks' ? ` (${[...new Set(runs.map(({ name }) => name))].join(', ')})` : '';
      return `${rule} ${statusWords[status]}: ${summary}${names}`;
    });
  const pictures = (proof.screenshots ?? [])
    .filter(({ differs }) => differs)
    .map(({ page, width, before, after }) => {
      const old = before === undefined ? 'the page is new' : `before ${path.join(folder, before)}`;
      return `${page}, on a ${width}: ${old}, after ${path.join(folder, after)}`;
    });
  const settled = proof.exceptions
    .filter(({ rule, by }) => rule === 'challenges' && by === 'person')
    .map(
      ({ file }) =>
        `The ticket does not call for what ${file ?? 'the disputed test'} demands. Do not demand it again.`,
    );
  const said = blocks(claims?.details, claims?.risk && `Risk: ${claims.risk}`);
  return blocks(
    section('What the developer says', clipMiddle(said, 6000)),
    section('What tflo has run', bullets(results)),
    section('The tests', describeTests(proof)),
    section('Tests that fail on the base and pass now', bullets(proof.redToGreen.slice(0, 30))),
    section(
      'Screenshots that differ',
      pictures.length > 0 ? blocks('Open each of these.', bullets(pictures)) : '',
    ),
    section('What a person has decided', bullets(settled)),
    section('Worth a close look', bullets([...objections, ...pointers])),
    section(
      'How a conflict with the base was resolved',
      resolution && blocks('Losing what either side meant is a `high` finding.', resolution),
    ),
    section('Exceptions to accept or refuse', blocks(...pending.map((each) => exceptionText(each, proof)))),
  );
}

function describeTests({ suite, rules, hasNoTests, redToGreen }: Proof): string | undefined {
  if (hasNoTests) return `${noTestsNote} No challenge can be run.`;
  const command = rules.flatMap(({ runs }) => runs).find(({ name }) => name === 'test')?.command;
  if (!suite || command === undefined) return undefined;
  const others = suite.passed.map(({ label }) => label).filter((label) => !redToGreen.includes(label));
  return blocks(
    `A challenge must be a file that \`${command}\` picks up with no change to any other file.`,
    suite.passed.length === 0 &&
      'That command does not name the tests that pass, so only a challenge or a test listed below can be cited as `test`.',
    others.length > 0 && blocks('Some of the tests that passed:', bullets(others.slice(0, maxExamples))),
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
    rule === 'challenges' &&
      "The developer disputes an earlier reviewer's test. Accept this if the ticket does not call for what that test demands.",
    `The developer's reason: ${reason}`,
    `It would excuse:\n${bullets([...covered.map(({ message }) => message), ...tests.slice(0, maxTestsListed), ...more])}`,
  );
}
