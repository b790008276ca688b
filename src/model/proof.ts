// The proof is the gate's record of what it checked on one commit, and what it found. Its fields are stored in
// proof.json, so their names must not change.
import * as z from 'zod';

/** The rules whose findings an exception can lift. */
export const excusableRules = [
  'base-tests',
  'tests-kept',
  'red-green',
  'suppressions',
  'challenges',
] as const;

export const exceptionSchema = z.object({
  rule: z.string(),
  file: z.string().optional(),
  reason: z.string(),
});
export type Exception = z.infer<typeof exceptionSchema>;

/** One thing that a rule objects to or reports. */
export interface Finding {
  rule: string;
  blocking: boolean;
  /** One sentence. */
  message: string;
  /** The failing tests' messages, or the part of a command's output that shows it. */
  output?: string;
  /** Relative to the repository's root. */
  file?: string;
  line?: number;
  /** Every test that the finding is about, so that whoever accepts an exception sees what it excuses. */
  tests?: string[];
  /** Those tests never ran, because they no longer load or compile. */
  isLoadFailure?: boolean;
  /** tflo cannot tell whether the change is at fault, so it costs no attempt. */
  isUndecided?: boolean;
  /** The number of the exception that covers it. */
  excusedBy?: number;
  /** The reviewer blocks the change on its word alone, with no counterexample. */
  isOpinion?: boolean;
  /** It is about a counterexample that the developer has disputed before, and that a reviewer upheld. */
  wasUpheld?: boolean;
}

/** Something suspicious that no rule can decide. The reviewer is asked to look at it, and the proof lists it. */
export interface ReviewHint {
  /** One sentence. */
  message: string;
  file?: string;
  line?: number;
}

export interface CommandRun {
  name: string;
  command: string;
  /** What the command ran on: the commit, the base, or the code of one with the tests of the other. */
  on: string;
  /** Absent when the command was stopped. */
  exitCode?: number;
  durationMs: number;
  counts?: { passed: number; failed: number; skipped: number };
  /** Taken from an earlier run on the same base. */
  isCached?: boolean;
}

export interface RuleResult {
  rule: string;
  /** A rule that could not be applied is `not-shown`, never `passed`. */
  status: 'passed' | 'failed' | 'excepted' | 'not-shown';
  summary: string;
  /** The result is a model's opinion, and not something that tflo ran. */
  isJudged?: boolean;
  runs: CommandRun[];
  findings: Finding[];
}

export interface NumberedException extends Exception {
  number: number;
  by: 'person' | 'developer';
  /** A person's exception is accepted as given. The developer's is `pending` until the reviewer has seen it. */
  status: 'accepted' | 'pending' | 'refused';
}

export interface CriterionResult {
  number: number;
  text: string;
  /** The reviewer says that it is met, and tflo has checked the evidence that it cites. */
  isProven: boolean;
  evidence?: Evidence;
  file?: string;
  line?: number;
  /** The ticket had no criteria, so tflo's clarifier wrote this one. */
  isByClarifier?: boolean;
}

/** What shows that a criterion is met. A `line` was only read, and `byHand` means that a person has to look. */
export interface Evidence {
  kind: 'test' | 'check' | 'removed' | 'page' | 'line' | 'byHand';
  /** The name of the test, check or page, the removed text, or what a person should look for. */
  text?: string;
  failsOnBase?: boolean;
}

/** A test with which the reviewer tries to break the change. */
export const challengeSchema = z.object({ file: z.string(), content: z.string(), why: z.string() });
export type Challenge = z.infer<typeof challengeSchema>;

/** A challenge that failed on an earlier attempt. Its `file` is relative to the repository's root. */
export const counterexampleSchema = challengeSchema.extend({ wasUpheld: z.boolean().optional() });
export type Counterexample = z.infer<typeof counterexampleSchema>;

/** A challenge that tflo has run. Its `file` is relative to the repository's root. */
export interface ChallengeResult extends Challenge {
  /** A `regression` is a counterexample that passes on the base. A `void` challenge shows nothing. */
  status: 'passed' | 'counterexample' | 'regression' | 'void';
  /** The names of its tests, if the runner gives them. */
  tests: string[];
  failsOnBase?: boolean;
  /** For a void one, this completes "The challenge …". */
  reason?: string;
  output?: string;
}

export const isCounterexample = ({ status }: ChallengeResult) =>
  status === 'counterexample' || status === 'regression';

/** What the test check did on the commit. The review is checked against this. */
export interface SuiteRun {
  /** The tests that passed, with those in changed files first. Many runners name only some, or none. */
  passed: { name: string; file?: string; label: string }[];
  passedCount?: number;
  namesAll: boolean;
  /** The labels of the tests that failed, and what the sandbox denied, without blocking the change. */
  failed: string[];
  denied: string[];
  durationMs: number;
}

/** One page at one width. The pictures' paths are relative to the folder that holds proof.json. */
export interface Screenshot {
  page: string;
  width: 'desktop' | 'phone';
  /** Absent if the base has no such page. */
  before?: string;
  after: string;
  differs: boolean;
}

/** Where test results can come from, best first. */
export const resultSources = {
  junit: 'JUnit XML',
  report: "the runner's own report",
  tap: 'TAP',
  totals: "the runner's own output",
  'exit-code': 'the exit code alone',
};

/** What the gate found for one commit. Stored as `proof.json`. */
export interface Proof {
  v: 1;
  pass: boolean;
  commit: string;
  base: string;
  /** Where the test check's results came from. */
  results?: keyof typeof resultSources;
  rules: RuleResult[];
  redToGreen: string[];
  flaky: string[];
  alreadyRed: string[];
  /** Hints at edits that deserve the reviewer's close look. */
  pointers: ReviewHint[];
  /** Only the exceptions that cover a finding. */
  exceptions: NumberedException[];
  /** For each of a person's exceptions that covers nothing, a sentence that says what would match. */
  unusedExceptions?: string[];
  criteria: CriterionResult[];
  challenges?: ChallengeResult[];
  screenshots?: Screenshot[];
  /** The project declares that it has no tests. */
  hasNoTests?: true;
  /** Only a proof that still awaits its review has this. */
  suite?: SuiteRun;
  /** The sandbox was off. Proofs from before there was a sandbox lack this too. */
  isUnsandboxed?: true;
}

export const unsandboxedNote =
  'The sandbox was off, so nothing kept agents or checks from the rest of the machine.';

export const noTestsNote = 'This project has no tests, so nothing shows that the change works.';

/** Says in a few words what shows a criterion. `quote` formats a name for the reader. */
export function describeEvidence(
  { kind, text = '', failsOnBase }: Evidence,
  quote: (text: string) => string,
) {
  return {
    test: `the test ${quote(text)} passes${failsOnBase ? ', and fails without this change' : ''}`,
    check: `the check ${quote(text)} passes`,
    removed: `${quote(text)} is gone`,
    page: `judged from the screenshot of ${quote(text)}`,
    line: 'read, not run',
    byHand: 'to be checked by hand',
  }[kind];
}

export function findingsOf({ rules }: Pick<Proof, 'rules'>): Finding[] {
  return rules.flatMap((rule) => rule.findings);
}

export function blockingFindings(proof: Pick<Proof, 'rules'>): Finding[] {
  return findingsOf(proof).filter((finding) => finding.blocking);
}

/** Why a commit did not pass. It decides whether the agent or a person is told, and whether an attempt is spent. */
export type GateFailureKind = 'failed' | 'needs-exception' | 'protected' | 'undecided' | 'disputed';

/** What the reviewer answers. */
export interface Review {
  findings: {
    severity: 'critical' | 'high' | 'medium' | 'low';
    file?: string | null;
    line?: number | null;
    problem: string;
    /** The file of the challenge that shows it. */
    challenge?: string | null;
  }[];
  challenges?: Challenge[];
  criteria: {
    number: number;
    met: boolean;
    test?: string | null;
    check?: string | null;
    removed?: string | boolean | null;
    page?: string | null;
    byHand?: string | boolean | null;
    file?: string | null;
    line?: number | null;
    quote?: string | null;
    why?: string | null;
  }[];
  acceptedExceptions: number[];
}

/** Formats the blocking findings for the journal. That keeps only a few, so each rule's first one leads. */
export function findingLines(proof: Proof): string[] {
  const all = blockingFindings(proof);
  const firsts = all.filter(({ rule }, index) => all.findIndex((other) => other.rule === rule) === index);
  return [...new Set([...firsts, ...all])].map(({ rule, message }) => `${rule}: ${message}`);
}

/** Whether a gate run failed this rule, judging by the lines that `findingLines` made. */
export function hasFailed(run: { findings: readonly string[] } | undefined, rule: string): boolean {
  return run?.findings.some((line) => line.startsWith(`${rule}:`)) === true;
}

export function isSerious({ severity }: Review['findings'][number]): boolean {
  return severity === 'critical' || severity === 'high';
}
