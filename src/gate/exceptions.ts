// An exception lets a change through although a rule objects, for a stated reason. A person or the developer
// role gives it. This file parses exceptions and works out which findings each one covers.
import path from 'node:path';
import { failed, failure, type Result } from '../model/failure.ts';
import { blockingFindings, excusableRules } from '../model/proof.ts';
import type { Exception, Finding, NumberedException, Proof } from '../model/proof.ts';
import type { TicketType } from '../model/ticket.ts';
import { nearest, oneLine } from '../support/text.ts';
import { hasKind, type ChangeFile } from './change/change.ts';

const maxFilesNamed = 10;
const isExcusableRule = (rule: string) => excusableRules.some((name) => name === rule);

/** The parts of a proof that exceptions change. */
type Excused = Pick<Proof, 'rules' | 'exceptions'>;

interface ExceptionContext {
  type: TicketType;
  files: readonly ChangeFile[];
  prefix: string;
}

/** A person or an agent may give a path from the project's folder or from the root. Returns both readings. */
export function spellingsOfPath(file: string, prefix: string): string[] {
  const given = file.trim().replaceAll('\\', '/').replace(/\/$/, '');
  return [...new Set([path.posix.join(prefix, given), path.posix.normalize(given)])];
}

/** Parses values of `--except`, which have the form `RULE[:FILE]=REASON`. */
export function parseExceptions(texts: readonly string[] = []): Result<Exception[]> {
  const parsed = texts.map(parseException);
  return parsed.find(failed) ?? parsed.filter((each): each is Exception => !failed(each));
}

function parseException(text: string): Result<Exception> {
  const [, rule = '', file, reason = ''] = /^([^:=]*)(?::([^=]+))?=(.*)$/s.exec(text) ?? [];
  const example = 'Write it like --except "tests-kept:test/old.test.js=The feature is gone".';
  if (reason.trim() === '')
    return failure('usage', `The exception "${oneLine(text, 80)}" gives no reason.`, example);
  if (!isExcusableRule(rule.trim())) {
    const fix = `Did you mean "${nearest(rule, excusableRules) ?? ''}"? Those that do are ${excusableRules.join(', ')}.`;
    return failure('usage', `The rule "${oneLine(rule, 40)}" takes no exception.`, fix);
  }
  return { rule: rule.trim(), file: file?.trim(), reason: reason.trim() };
}

/** A refactor must not change behaviour, so an old test is excused only if it no longer loads. */
export function isExcusable(finding: Finding, type: TicketType): boolean {
  const { rule, isLoadFailure = false } = finding;
  return isExcusableRule(rule) && (type !== 'refactor' || isLoadFailure || rule === 'challenges');
}

function covers({ rule, file }: Exception, finding: Finding, context: ExceptionContext): boolean {
  const { type, files, prefix } = context;
  if (rule !== finding.rule || !isExcusable(finding, type)) return false;
  if (!file || rule === 'red-green') return true;
  const names = spellingsOfPath(file, prefix);
  const isNamed = (other: string | undefined) =>
    other !== undefined && names.some((name) => other === name || other.startsWith(`${name}/`));
  const named = files.filter((each) => isNamed(each.path) || isNamed(each.previousPath));
  if (isNamed(finding.file) || named.some((each) => each.path === finding.file)) return true;
  if (rule === 'suppressions' || rule === 'challenges') return false;
  // A changed snapshot, fixture or setting causes failures in other files, and some runners name no file.
  const isIndirect = named.some(
    (each) => hasKind(each, 'support', 'setting') || each.scriptDepth !== undefined,
  );
  const isInChangedTest = files.some((each) => each.path === finding.file && hasKind(each, 'test'));
  return finding.file === undefined ? named.length > 0 : isIndirect && !isInChangedTest;
}

/** Unblocks the findings that an exception covers, and drops unused exceptions without renumbering. */
export function applyExceptions(
  rules: Proof['rules'],
  given: readonly NumberedException[],
  context: ExceptionContext,
): Excused {
  const used = new Set<number>();
  // A person's exception needs no reviewer, so it is tried first.
  const ordered = given.toSorted((a, b) => Number(b.by === 'person') - Number(a.by === 'person'));
  const unblock = (finding: Finding): Finding => {
    const exception = finding.blocking ? ordered.find((each) => covers(each, finding, context)) : undefined;
    if (exception) used.add(exception.number);
    if (!exception) return finding;
    // Only a person can settle a second dispute about the same counterexample.
    const blocking = finding.wasUpheld === true && exception.by === 'developer';
    return { ...finding, blocking, excusedBy: exception.number };
  };
  const unblocked = rules.map((result) => ({ ...result, findings: result.findings.map(unblock) }));
  return { rules: unblocked, exceptions: given.filter(({ number }) => used.has(number)) };
}

/** Explains each of a person's exceptions that matched no finding, in one sentence. */
export function explainUnused(
  given: readonly NumberedException[],
  { rules, exceptions }: Excused,
  { type, files }: ExceptionContext,
): string[] {
  const unused = given.filter(
    ({ by, number }) => by === 'person' && !exceptions.some((each) => each.number === number),
  );
  return unused.map(({ rule, file }) => {
    const start = `The exception "${oneLine([rule, file].filter(Boolean).join(':'), 200)}" was not used`;
    const stillBlocking = blockingFindings({ rules });
    const ofThisRule = stillBlocking.filter((finding) => finding.rule === rule);
    if (ofThisRule.length === 0) {
      const others = [...new Set(stillBlocking.map((finding) => finding.rule))];
      return `${start}: ${rule} has no failure left to excuse.${others.length > 0 ? ` What fails is ${others.join(', ')}.` : ''}`;
    }
    const excusable = ofThisRule.filter((finding) => isExcusable(finding, type));
    if (excusable.length === 0) return `${start}: a refactor gets one only for tests that no longer load.`;
    // If the runner names no file, an exception for any changed test or setting matches.
    const changed = files.filter(
      ({ kinds, scriptDepth }) => kinds.join() !== 'code' || scriptDepth !== undefined,
    );
    const matching = [
      ...new Set(excusable.flatMap((finding) => finding.file ?? changed.map(({ path }) => path))),
    ];
    const more = matching.length > maxFilesNamed ? ` and ${matching.length - maxFilesNamed} more` : '';
    const advice =
      matching.length > 0
        ? `These files would match: ${matching.slice(0, maxFilesNamed).join(', ')}${more}.`
        : 'Its failures name no file, so leave the file out.';
    return `${start}: no failure of ${rule} belongs to that file. ${advice}`;
  });
}

/** Accepts or refuses the developer's exceptions. The findings of a refused one block again. */
export function decideExceptions(
  { rules, exceptions }: Excused,
  accepted: readonly number[],
  refusalNote: string,
): Excused {
  const decided = exceptions.map((each): NumberedException => {
    const status = accepted.includes(each.number) ? 'accepted' : 'refused';
    return each.status === 'pending' ? { ...each, status } : each;
  });
  const blockIfRefused = (finding: Finding) =>
    decided.some(({ number, status }) => number === finding.excusedBy && status === 'refused')
      ? { ...finding, blocking: true, message: `${finding.message} ${refusalNote}` }
      : finding;
  const restored = rules.map((result) => ({ ...result, findings: result.findings.map(blockIfRefused) }));
  return { rules: restored, exceptions: decided };
}
