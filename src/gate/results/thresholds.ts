/**
 * Messages about a missed coverage or size limit. They are anchored, so that a test which quotes one does not
 * match.
 */
const complaints = [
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

const anyComplaint = new RegExp(complaints.map(({ source }) => source).join('|'));

export const saysThresholdMissed = (text: string) => anyComplaint.test(text.trimStart());
