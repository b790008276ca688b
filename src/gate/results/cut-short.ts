/** Matches the flags that make a test runner stop at its first failure. */
export const stopsAtFirstFailure =
  /\s(--bail|--exitfirst|--max-?fail(ures)?|--?fail-?fast|--stop-on-(failure|error|defect))\b(?![= ]+(0|false)\b)|\b(pytest|addopts)\b.*\s-[a-z]*x\b|\bunittest\b.*\s-f\b|\b(mocha|jest)\b.*\s-b\b/;
const gaveUp = /^panic: |^\s*Bail out!|^!+ (stopping after \d+ failures?|Interrupted: )/;

/** Watches for signs that a failure kept the tests after it from running. */
export function createCutShortWatch(command: string): { onLine(line: string): void; isCutShort(): boolean } {
  let isCut = stopsAtFirstFailure.test(command);
  const cargo = { hasFailed: false, wentOn: false };
  return {
    onLine(whole) {
      const line = whole.slice(0, 500);
      // Package managers echo the script that they run.
      isCut ||= gaveUp.test(line) || (/^[>$] /.test(line) && stopsAtFirstFailure.test(line));
      cargo.hasFailed ||= line.startsWith('error: test failed, to rerun');
      cargo.wentOn ||= /^error: \d+ targets? failed/.test(line);
    },
    isCutShort: () => isCut || (cargo.hasFailed && !cargo.wentOn),
  };
}
