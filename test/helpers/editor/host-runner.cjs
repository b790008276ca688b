// Runs mocha inside the extension host. It writes each event to a file at once, so the results so far survive
// if the host dies.

const testTimeoutMs = 120_000;

exports.run = async function run() {
  const { appendFileSync } = await import('node:fs');
  const { TFLO_TEST_BUNDLE: bundle, TFLO_TEST_EVENTS: events } = process.env;
  const report = (event) => appendFileSync(events, `${JSON.stringify(event)}\n`);
  const describeError = (error) => ({ message: String(error?.message ?? error), stack: error?.stack ?? '' });

  function Reporter(runner) {
    const titleOf = (test) => test.fullTitle().trim();
    runner.on('test', (test) => report({ type: 'test', title: titleOf(test) }));
    runner.on('pass', (test) => report({ type: 'result', title: titleOf(test) }));
    runner.on('fail', (test, error) =>
      report({ type: 'result', title: titleOf(test), error: describeError(error) }),
    );
  }

  report({ type: 'start', pid: process.pid });
  try {
    const { default: Mocha } = await import('mocha');
    const mocha = new Mocha({
      reporter: Reporter,
      timeout: testTimeoutMs,
      forbidOnly: true,
      forbidPending: true,
    });
    await mocha.addFile(bundle).loadFilesAsync();
    await new Promise((resolve) => mocha.run(resolve));
    report({ type: 'end' });
  } catch (error) {
    report({ type: 'end', error: describeError(error) });
  }
};
