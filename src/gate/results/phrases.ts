// Recognises three things in a check's output that affect the verdict: a run that stopped at its first failure,
// a missed coverage or size threshold, and a missing file or module.

/** Matches the flags that make a test runner stop at its first failure. */
export const stopsAtFirstFailure =
  /\s(--bail|--exitfirst|--max-?fail(ures)?|--?fail-?fast|--stop-on-(failure|error|defect))\b(?![= ]+(0|false)\b)|\b(pytest|addopts)\b.*\s-[a-z]*x\b|\bunittest\b.*\s-f\b|\b(mocha|jest)\b.*\s-b\b/;
const abortMessage = /^panic: |^\s*Bail out!|^!+ (stopping after \d+ failures?|Interrupted: )/;

/** Watches for signs that a failure kept the tests after it from running. */
export function createCutShortWatch(command: string): { onLine(line: string): void; isCutShort(): boolean } {
  let hasStopped = stopsAtFirstFailure.test(command);
  const cargo = { hasFailed: false, wentOn: false };
  return {
    onLine(whole) {
      const line = whole.slice(0, 500);
      // Package managers echo the script that they run.
      hasStopped ||= abortMessage.test(line) || (/^[>$] /.test(line) && stopsAtFirstFailure.test(line));
      cargo.hasFailed ||= line.startsWith('error: test failed, to rerun');
      cargo.wentOn ||= /^error: \d+ targets? failed/.test(line);
    },
    isCutShort: () => hasStopped || (cargo.hasFailed && !cargo.wentOn),
  };
}

/** Messages about a missed coverage or size limit, anchored so that a test which quotes one does not match. */
const thresholdMessages = [
  // nyc, c8, vitest and jest
  /^(?:ERROR|Jest): (?:Coverage for .{1,80} does not meet|Uncovered .{1,80} exceeds?)/,
  /^Jest: .{0,300}coverage threshold for .{1,80} not met/,
  // node:test
  /^(?:[#ℹ] )?Error: [\d.]+% \w+ coverage does not meet threshold/,
  // pytest-cov and coverage.py
  /^(?:FAIL|ERROR:?) Required test coverage of [\d.]+% not reached/,
  /^(?:ERROR: )?Coverage failure: total of [\d.]+ is less than fail-under/,
  // SimpleCov, tarpaulin and type-coverage
  /^(?:\w+ c|C)overage \([\d.]+%\) is below the expected minimum/,
  /^(?:\S+ +ERROR \S+ |Error: "?)?Coverage is below the failure threshold/,
  /^The type coverage rate ?\([\d.]+%\) is lower than the target/,
  // size-limit, bundlesize and bundlewatch
  /^(?:Package size|Total time) limit has exceeded/,
  /^FAIL +\S.{0,300}: [\d.]+ ?[kKMG]?B > (?:maxSize )?[\d.]+ ?[kKMG]?B/,
];

const anyThresholdMessage = new RegExp(thresholdMessages.map(({ source }) => source).join('|'));

export const saysThresholdMissed = (text: string) => anyThresholdMessage.test(text.trimStart());

const quoted = String.raw`["'‘“\x60]([^"'’”\x60\n]{1,200})["'’”\x60]`;
const bare = String.raw`([^\s:"']{1,200})`;

/** How programs say that they cannot find a file, a module or another program. */
const missingMessages = [
  // JavaScript, its bundlers and TypeScript
  `(?:Cannot find (?:module|package)|Failed to resolve import|Can't resolve|Could not resolve|Module not found) ${quoted}`,
  `ENOENT: no such file or directory, \\w+ ${quoted}`,
  `spawn(?:Sync)? ${bare} ENOENT`,
  `Failed to load url ${bare}`,
  // Python
  `(?:No module named|No such file or directory:|can't open file|cannot find the (?:file|path) specified:|library stub for module named) ${quoted}`,
  `(?:No module named|file or directory not found:) ${bare}`,
  // Ruby, Perl, Lua, R and Elixir
  `(?:cannot load such file --|No such file or directory (?:@ \\w+ )?-) ${bare}`,
  `Can't locate ${bare} in @INC`,
  `(?:module|Class) ${quoted} not found`,
  `there is no package called ${quoted}`,
  // Go and Rust
  `(?:no required module provides package|cannot find module providing package) ([^\\s:;]{1,200})`,
  `(?:replacement directory|package) ${bare} (?:does not exist|is not in (?:std|GOROOT))`,
  `(?:can't find crate for|file not found for module) ${quoted}`,
  // Java and .NET
  `(?:FileNotFoundException|NoSuchFileException|ClassNotFoundException|NoClassDefFoundError): (?!Could not )${bare}`,
  `Could not (?:find file|find a part of the path|load file or assembly) ${quoted}`,
  // PHP
  `Failed opening (?:required )?${quoted}`,
  `\\(([^()\\n]{1,200})\\): Failed to open stream: No such file`,
  // C, shells, and whatever passes on the system's own words
  `${quoted}: no such file or directory`,
  `(?<![^\\s:])${bare}: (?:no such file or directory|command not found|cannot open shared object file|The system cannot find the)`,
  `sh: (?:\\d+: )?${bare}: not found`,
  `(?:cannot open|can't cd to) ${bare}(?:: No such file|$)`,
  `Missing script: ${quoted}`,
].map((source) => new RegExp(source, 'im'));

/** Some messages, such as Rust's, do not name the missing file. */
const unnamedMissing = /\bkind: NotFound\b|\bNo such file or directory \(os error 2\)|\bFileNotFoundError: /;

/** If the text says that a file, module or program is missing, returns the words that complete "cannot find …". */
export function findMissingName(text: string): string | undefined {
  for (const wording of missingMessages) {
    const name = wording.exec(text)?.[1];
    if (name !== undefined) return `"${name}"`;
  }
  return unnamedMissing.test(text) ? 'a file' : undefined;
}
