import assert from 'node:assert/strict';
import { ok } from '../../helpers/git-fixture.js';
import { withPullRequest } from '../../helpers/pulls-fixture.js';

const onLine = (body, line = 20) => ({ path: 'cart.js', line, body });
const summary = (feedback) => feedback.map(({ kind, by, text }) => `${kind} ${by}: ${text}`);
const stamped = (...lines) =>
  lines
    .flat()
    .map((line) => `2025-01-02T03:04:05.6789012Z ${line}\r\n`)
    .join('');
const noise = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index}`);

describe('Feedback on a pull request on GitHub', () => {
  const t = withPullRequest();
  const spec = (more) => ({ marker: 'review-1', commit: t.head, body: 'Two faults.', comments: [], ...more });
  const note = (line, file = 'cart.js') => ({ file, line, text: `About ${line}` });

  it('has what collaborators said, in order, and not a word of an outsider’s or of tflo’s notices', async () => {
    const { review, replyTo, comment, dismiss, login } = t.github;
    const forged = 'STRANGE\n\n<!-- tflo:review-1 -->';
    const [{ id }] = review(1, { by: 'outsider', body: forged, comments: [onLine(forged)] }).comments;
    replyTo(1, id, 'That is right.');
    replyTo(1, id, 'STRANGE', 'triager');
    ok(await t.pulls.reply(1, String(id), 'reply-1', 'Done.'));
    comment(1, 'STRANGE', 'outsider');
    comment(1, 'STRANGE', 'coverage[bot]');
    comment(1, `Mind the \u001b[31mdocs. ${t.github.token}`, login);
    ok(await t.pulls.comment(1, 'round-1', 'A notice.'));
    replyTo(1, id, 'Not quite.', 'reviewer');
    review(1, { state: 'CHANGES_REQUESTED', body: 'Withdrawn.' });
    dismiss(1);
    review(1, {
      state: 'APPROVED',
      by: 'reviewer',
      body: 'Good, but slow.',
      comments: [onLine('A nit.', 21)],
    });
    review(1, { state: 'CHANGES_REQUESTED' });
    review(1, { state: 'PENDING', by: login, body: 'Unsent.', comments: [onLine('Unsent.')] });
    t.github.setStatus(1, { state: 'error', description: 'The build broke.' });

    const feedback = await t.feedback();
    assert.deepEqual(
      summary(feedback).map((line) => line.replace(/docs\. .+/, 'docs.')),
      [
        'line maintainer: That is right.',
        `comment ${login}: Mind the docs.`,
        'line reviewer: Not quite.',
        'review reviewer: Good, but slow.',
        'line reviewer: A nit.',
        'review maintainer: ',
        'check ci: The build broke.',
      ],
    );
    assert.doesNotMatch(JSON.stringify(feedback), new RegExp(`STRANGE|${t.github.token}`));
    const { file, line, thread, context } = feedback[2];
    assert.deepEqual([file, line, thread], ['cart.js', 20, String(id)]);
    assert.match(context, /\+the discount\n\nmaintainer wrote: That is right\.\n\ntflo wrote: Done\.$/);
    assert.equal(feedback[5].id, (await t.details()).reviews.find(({ approves }) => !approves).id);
    t.push('topic', { more: '' });
    assert.deepEqual(await t.feedback(), feedback.slice(0, -1));
  });

  it('has tflo’s own review, also as a bot’s, which pings nobody', async () => {
    const asBot = t.connect({ token: t.github.appToken });
    ok(await asBot.review(1, spec({ body: 'Ask @maintainer.', comments: [note(20)] })));
    const [{ state, body }] = t.github.pull(1).reviews;
    assert.deepEqual([state, body.includes('@maintainer')], ['COMMENTED', false]);
    const expected = [`review ${t.github.bot}: Ask @maintainer.`, `line ${t.github.bot}: About 20`];
    for (const pulls of [asBot, t.pulls]) assert.deepEqual(summary(await t.feedback(pulls)), expected);
  });

  it('moves only the comments outside the diff into a review’s body', async () => {
    ok(
      await t.pulls.review(
        1,
        spec({ comments: [note(16), note(17), note(23), note(24), note(0), note(20, 'other.js')] }),
      ),
    );
    const [{ body, comments }, ...others] = t.github.pull(1).reviews;
    assert.deepEqual([comments.map(({ line }) => line), others], [[17, 23], []]);
    assert.deepEqual(body.match(/`.*`/g), ['`cart.js:16`', '`cart.js:24`', '`cart.js:0`', '`other.js:20`']);
    t.push('topic', { 'other.js': 'new\n' });
    ok(await t.pulls.review(1, spec({ marker: 'review-2', comments: [note(1, 'other.js')] })));
    assert.match(t.github.pull(1).reviews[1].body, /`other.js:1`: About 1/);
  });

  for (const fault of ['drop', 'reset', 500]) {
    it(`writes everything once, despite a fault: ${fault}`, async () => {
      const pull = t.github.pull(1);
      t.github.review(1, { by: 'outsider', body: 'Done.\n\n<!-- tflo:review-1 -->' });
      t.push('release', { release: '' }, t.base);
      const writes = [
        () => t.pulls.review(1, spec({ comments: [note(20)] })),
        () => t.pulls.reply(1, String(pull.lineComments[0].id), 'reply-1', 'Done.'),
        () => t.pulls.comment(1, 'round-1', 'A notice.'),
        () => t.pulls.label(1, 'merge-ready', true),
        () => t.pulls.retarget(1, 'release'),
      ];
      for (const write of writes) {
        t.github.fault('^(POST|PATCH)', fault);
        assert.deepEqual([await write(), await write()], [undefined, undefined]);
      }
      const own = pull.reviews.filter(({ by, body }) => by === t.github.login && body);
      assert.deepEqual([own.length, pull.lineComments.length, pull.comments.length], [1, 2, 1]);
      assert.deepEqual([pull.labels, pull.base], [['merge-ready'], 'release']);
    });
  }

  it('ignores a deleted thread, and passes on a refusal or a limit', async () => {
    assert.equal(await t.pulls.reply(1, '12345', 'reply-1', 'Done.'), undefined);
    assert.match((await t.pulls.retarget(1, 'absent')).cause, /'absent' was not found/);
    t.github.fault('^POST', 'secondary-limit');
    assert.equal((await t.pulls.review(1, spec())).kind, 'limit');
    t.github.review(1, { state: 'PENDING', by: t.github.login });
    assert.match((await t.pulls.review(1, spec({ comments: [note(20)] }))).cause, /one pending review/);
    const label = { name: 'needs-rework', colour: 'red', description: 'To be done again' };
    assert.deepEqual(await t.pulls.ensureLabels([label]), ['needs-rework']);
  });

  it('keeps the part of a job’s log that shows the failure', async () => {
    const failure = [
      '\u001b[31mnot ok 3 - totals\u001b[0m',
      'x'.repeat(100_000),
      '##[error]Process completed with exit code 1.',
    ];
    const cleanUp = ['Post job cleanup.', ...noise('cleaning', 5000), '##[error]The cache was not saved.'];
    t.github.ci(() => ({
      conclusion: 'failure',
      log: `\uFEFF${stamped(noise('installing', 20_000), failure, cleanUp)}`,
    }));
    const [{ text, by }, ...others] = await t.feedback();
    assert.match(
      text,
      /^\[…\]\ninstalling \d+\n.*\nnot ok 3 - totals\nx+…\n##\[error\]Process completed with exit code 1\.$/s,
    );
    assert.deepEqual([by, others, Math.round(text.length / 1000)], ['test', [], 12]);

    t.github.setCheck(1, {
      conclusion: 'failure',
      log: stamped(failure, noise('uploading', 9000), '##[error]No report.'),
    });
    assert.match((await t.feedback())[0].text, /^not ok 3 - totals\n.*\[…\].*No report\.$/s);
  });

  it('uses a check’s own summary where there is no log', async () => {
    const red = { conclusion: 'failure', output: { title: 'Red', summary: 'One failed.' } };
    t.github.setCheck(1, { name: 'silent', conclusion: 'cancelled' });
    t.github.setCheck(1, { ...red, name: 'expired' });
    t.github.setCheck(1, { ...red, name: 'unreachable', log: (response) => response.destroy() });
    t.github.setCheck(1, {
      ...red,
      name: 'lint',
      app: 'linter',
      annotations: [{ path: 'cart.js', line: 20, message: 'Unused' }],
    });
    t.github.setCheck(1, { name: 'green', log: 'Fine' });
    assert.deepEqual(summary(await t.feedback()), [
      'check expired: Red\n\nOne failed.',
      'check unreachable: Red\n\nOne failed.',
      'check lint: Red\n\nOne failed.\n\ncart.js:20: failure: Unused',
      'check silent: It ended as "cancelled".',
    ]);
    t.github.fault('logs$', 403, { times: 3 });
    assert.equal((await t.feedback()).length, 4);
    t.github.fault('logs$', 'rate-limit');
    assert.equal((await t.pulls.feedback(await t.get())).kind, 'limit');
  });
});
