// Prints mocha's usual report, and also appends each result to a file, so that the results still count if
// mocha crashes.
import { appendFileSync } from 'node:fs';
import Mocha from 'mocha';

export default class RecordingReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const record = (line) => appendFileSync(process.env.TFLO_TEST_RESULTS, `${JSON.stringify(line)}\n`);
    runner.on('pass', () => record({ type: 'pass' }));
    runner.on('fail', (test, error) => {
      const title = [test.fullTitle().trim(), error?.file].filter(Boolean).join(' in ');
      record({ type: 'fail', title });
    });
    runner.on('end', () => record({ type: 'end' }));
  }
}
