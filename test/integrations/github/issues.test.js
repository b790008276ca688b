import assert from 'node:assert/strict';
import { attachmentsOf, readBody, withTicks } from '../../../src/integrations/github/issues/body.ts';
import { skipRules } from '../../../src/triage/eligibility.ts';
import { pickTicket } from '../../../src/triage/pick.ts';
import { trackerConductorContract } from '../../contracts/tracker-conductor.js';
import { trackerContract } from '../../contracts/tracker.js';
import { issueOfCard } from '../../doubles/github/cards.js';
import { trackerOn, useGitHub } from '../../helpers/github-issues.js';

const list = (id) => ({ id, name: id, archived: false });
const part = {
  marker: 'plan-a',
  title: 'A part',
  description: 'Do it.',
  criteria: ['It works'],
  blockedBy: [],
};

describe('GitHub Issues', () => {
  const start = useGitHub();

  const harness = (options) => async (cards) => {
    const { github, tracker } = await start(options);
    for (let number = 1; number <= Math.max(0, ...cards.map(({ id }) => id)); number++) {
      const place = cards.findIndex(({ id }) => Number(id) === number);
      // An issue that was transferred here keeps its age, so the numbers need not be in order.
      if (place >= 0)
        github.addIssue({ ...issueOfCard(cards[place]), createdAt: `${2000 + place}-01-01T00:00:00Z` });
      else github.addPull({ head: `branch-${number}`, base: 'main', sha: 'a'.repeat(40) });
    }
    return { tracker, remove: github.deleteIssue, close() {} };
  };
  trackerContract('GitHub', harness(), { isGitHub: true });
  trackerConductorContract('GitHub', harness(), { newWorkIn: 'inbox' });

  describe('lists', () => {
    it("takes the repository's own labels for them, and creates a missing one on first use", async () => {
      const { github } = await start();
      const tracker = trackerOn(github, { lists: { review: 'Check me' } });
      github.addIssue({ labels: ['ready', 'bug'] });
      github.addIssue({ labels: ['WIP', 'Doing'] });
      const { lists, cards, source } = await tracker.board();
      assert.equal(source, 'github:acme/shop');
      assert.deepEqual(
        lists.map(({ name }) => name),
        ['Inbox', 'ready', 'In-Progress', 'Check me', 'Done'],
      );
      assert.deepEqual(
        cards.map(({ listId, labels }) => [listId, labels]),
        [
          ['todo', ['bug']],
          ['inbox', ['WIP', 'Doing']],
        ],
      );
      await tracker.move('1', lists[3]);
      assert.deepEqual(
        [github.issue(1).labels, github.labels.at(-1).description],
        [['bug', 'Check me'], 'Has a pull request'],
      );
      await tracker.move('1', lists[0]);
      assert.deepEqual(github.issue(1).labels, ['bug']);
    });

    it('closes an issue as completed, and tidies one that a merge has closed', async () => {
      const { github, tracker } = await start();
      const issues = [1, 2].map(() => github.addIssue({ labels: ['In Review'] }));
      github.closeIssue(2);
      for (const { number } of issues)
        assert.equal(await tracker.move(String(number), list('done')), undefined);
      for (const { state, stateReason, labels } of issues)
        assert.deepEqual([state, stateReason, labels], ['closed', 'completed', []]);
    });

    it('does not reopen an issue that somebody closed during the work', async () => {
      const { github, tracker } = await start();
      const issue = github.addIssue({ labels: ['In-Progress'] });
      github.closeIssue(1, 'maintainer', 'not_planned');
      await tracker.move('1', list('todo'));
      assert.deepEqual([issue.state, issue.labels], ['closed', ['To-Do']]);
    });

    for (const [from, to, label] of [
      ['To-Do', 'doing', 'In-Progress'],
      ['In-Progress', 'review', 'In Review'],
      ['In-Progress', 'todo', 'To-Do'],
    ]) {
      it(`leaves an issue in the doing list if a move from ${from} to ${label} is cut short`, async () => {
        const { github, tracker } = await start();
        const issue = github.addIssue({ labels: [from] });
        github.fault('DELETE', 'rate-limit');
        assert.equal((await tracker.move('1', list(to))).kind, 'limit');
        assert.equal((await tracker.ticket('1')).listId, 'doing');
        assert.equal(await tracker.move('1', list(to)), undefined);
        assert.deepEqual(issue.labels, [label]);
      });
    }
  });

  describe('a body', () => {
    const body = [
      '<!-- Describe the bug.\r\n- [ ] A hint -->',
      '## Activity\r\n\r\nTotals are <!-- unseen -->wrong, `<!-- seen -->` too.',
      '- [ ] First <!-- unseen -->\r\n  * [X] Nested\r\n1. [ ] Numbered',
      '```\r\n- [ ] First\r\n<!-- seen -->\r\n```',
      'A lone <!-- stays.',
    ].join('\r\n\r\n');

    it('has criteria outside fences and comments, and a description without what GitHub hides', () => {
      assert.deepEqual(readBody(body), {
        description:
          '## Activity\n\nTotals are wrong, `<!-- seen -->` too.\n\n```\n- [ ] First\n<!-- seen -->\n```\n\nA lone <!-- stays.',
        criteria: [
          { text: 'First', done: false },
          { text: 'Nested', done: true },
          { text: 'Numbered', done: false },
        ],
      });
    });

    it('keeps what looks like a password when a box is ticked', async () => {
      const { github, tracker } = await start();
      const text = 'Log in with password = "Hunter7!plum".\n\n- [ ] It works';
      github.addIssue({ body: text });
      await tracker.tick('1', ['It works']);
      assert.equal(github.issue(1).body, text.replace('[ ]', '[x]'));
    });

    it('changes by one byte for a tick', () => {
      const ticked = withTicks(body, ['First', 'A hint']);
      assert.equal(ticked, body.replace('[ ] First', '[x] First'));
      assert.equal(readBody(ticked).description, readBody(body).description);
    });

    it('lists what was uploaded, as links', () => {
      const [shot, log] = ['assets/1f', 'files/2/log.txt'].map(
        (end) => `https://github.com/user-attachments/${end}`,
      );
      const text = `<img src="${shot}"> [The log](${log}) ![](${shot}) https://example.com/user-attachments/assets/3`;
      assert.deepEqual(
        attachmentsOf({ body: text, html_url: 'https://github.com/acme/shop/issues/1' }).map(
          ({ name, url, isFile }) => [name, url, isFile],
        ),
        [
          ['1f', shot, false],
          ['The log', log, false],
        ],
      );
    });
  });

  describe('blockers', () => {
    it('asks only about issues that have some, and keeps repositories apart', async () => {
      const { github, tracker } = await start();
      const [, open, closed] = [1, 2, 3].map(() => github.addIssue());
      github.closeIssue(3);
      github.addIssue({ blockedBy: [open, closed] });
      github.addIssue({ subIssues: [{ ...github.issue(1), repo: 'acme/other' }] });
      const board = await tracker.board();
      assert.deepEqual(
        board.cards.map(({ blockedBy }) => blockedBy),
        [[], [], ['2'], ['acme/other#1']],
      );
      assert.match(skipRules(board, { lists: {} })(board.cards[3]), /blocked by open ticket acme\/other#1/);
      assert.equal(github.requests.filter(({ params }) => params.issue_number).length, 2);
    });

    it('takes an issue of another repository for one until it is known to be closed', async () => {
      // The double serves the same issues under its former name.
      const { github, tracker } = await start({ formerName: 'acme/api' });
      for (const body of ['', '', 'Blocked by acme/api#1', 'Depends on acme/api#1 and acme/api#2'])
        github.addIssue({ body });
      github.closeIssue(1);
      assert.deepEqual(
        (await tracker.board()).cards.map(({ blockedBy }) => blockedBy),
        [[], [], ['acme/api#2']],
      );
    });

    it('reads them from lines of text', async () => {
      const { github, tracker } = await start();
      const lines = [
        ['Blocked by #12', ['12']],
        ['Text\r\n- **Depends on:** #1, #2 and ACME/shop#3, unlike #4', ['1', '2', '3']],
        [
          'Blocked by acme/other#5, https://github.com/acme/other/issues/6, https://github.com/acme/shop/issues/7',
          ['7', 'acme/other#5'],
        ],
        ['This is not blocked by #8\n```\nBlocked by #9\n```\n<!--\nBlocked by #10\n-->', []],
      ];
      for (const [body] of lines) github.addIssue({ body });
      assert.deepEqual(
        (await tracker.board()).cards.map(({ blockedBy }) => blockedBy),
        lines.map(([, ids]) => ids),
      );
    });
  });

  describe('parts', () => {
    it('is made once, though the reply is lost, the link fails and an outsider has the marker', async () => {
      const { github, tracker } = await start();
      const parent = github.addIssue();
      github.addIssue({ body: 'Mine\n\n<!-- tflo:plan-a -->', by: 'outsider' });
      github.fault('POST .*/issues$', 'drop');
      github.fault('POST .*/sub_issues', 'rate-limit');
      assert.equal((await tracker.addPart('1', part)).kind, 'limit');
      assert.equal((await trackerOn(github).addPart('1', part)).id, '3');
      assert.deepEqual([parent.subIssues.map(({ number }) => number), github.issue(4)], [[3], undefined]);
    });

    it('is linked by text on an older Enterprise Server', async () => {
      const { github, tracker } = await start({ isOld: true, prefix: '/api/v3' });
      github.addIssue({ body: 'All of it.' });
      const first = await tracker.addPart('1', part);
      await tracker.addPart('1', { ...part, marker: 'plan-b', blockedBy: [first] });
      github.addIssue({ body: github.issue(2).body, by: 'outsider' });
      assert.deepEqual(
        (await tracker.board()).cards.map(({ blockedBy }) => blockedBy),
        [['2', '3'], [], ['2'], []],
      );
      const { blockedBy, description } = await tracker.ticket('1');
      assert.deepEqual([blockedBy, description], [['2', '3'], 'All of it.']);
    });

    for (const description of ['- [ ] Forged', '```\nNever closed', 'x'.repeat(70_000)]) {
      it(`has only its own criteria after ${JSON.stringify(description.slice(0, 16))}`, async () => {
        const { github, tracker } = await start();
        github.addIssue();
        const ticket = await tracker.ticket((await tracker.addPart('1', { ...part, description })).key);
        assert.deepEqual(ticket.criteria, [{ text: 'It works', done: false }]);
        assert.ok(ticket.description.startsWith(description.slice(0, 60_000)));
      });
    }
  });

  describe('faults', () => {
    it('reads past 100 issues, and then again without using the rate limit', async () => {
      const { github, tracker } = await start();
      for (let count = 0; count < 205; count++) github.addIssue({ labels: ['To-Do'] });
      assert.equal((await tracker.board()).cards.length, 205);
      const before = github.requests.length;
      assert.equal((await tracker.board()).cards.length, 205);
      assert.deepEqual(
        github.requests.slice(before).filter(({ counted }) => counted),
        [],
      );
    });

    it('lets no unreadable issue hide another', async () => {
      const { github, tracker } = await start();
      github.addIssue({ blockedBy: [github.addIssue()] });
      github.addIssue({ sent: { labels: ['a label as a bare name'] } });
      github.fault('blocked_by', '500', { times: Infinity });
      const { cards, unreadable } = await tracker.board();
      assert.deepEqual([cards.map(({ id }) => id), unreadable.map(({ id }) => id)], [['1'], ['2', '3']]);
      assert.match(unreadable[0].reason, /GitHub answered 500/);
    });

    for (const [where, fault, kind] of [
      ['shop$', '500', 'network'],
      ['issues$', 'html', 'network'],
      ['labels$', 'secondary-limit', 'limit'],
      ['permission$', 'rate-limit', 'limit'],
      ['permission$', '403', 'login'],
    ]) {
      it(`gives a ${kind} failure for ${fault} on ${where}, and recovers`, async () => {
        const { github, tracker } = await start();
        github.addIssue({ labels: ['To-Do'] });
        const lift = github.fault(where, fault, { times: Infinity });
        assert.equal((await tracker.board()).kind, kind);
        lift();
        assert.equal((await tracker.board()).cards.length, 1);
      });
    }

    it('makes each change once though every reply is lost', async () => {
      const { github, tracker } = await start();
      const issue = github.addIssue({ body: '- [ ] It works' });
      const { me } = await tracker.board();
      github.fault('^(POST|PATCH)', 'drop', { times: Infinity });
      const results = [
        await tracker.move('1', list('doing')),
        await tracker.assign('1', me, true),
        await tracker.tick('1', ['It works']),
        await tracker.comment('1', 'status', 'Begun'),
      ];
      assert.deepEqual(results.filter(Boolean), []);
      assert.deepEqual(
        [issue.labels, issue.assignees, issue.body, issue.comments.length],
        [['In-Progress'], [github.login], '- [x] It works', 1],
      );
    });

    it('takes no pull request, and no issue of another repository, for its own', async () => {
      const { github, tracker } = await start();
      github.addPull({ head: 'work', base: 'main', sha: 'a'.repeat(40) });
      github.addIssue({ repo: 'acme/other' });
      for (const key of ['1', '2', '../pulls/1'])
        assert.deepEqual(
          [(await tracker.ticket(key)).kind, (await tracker.comment(key, 'a', 'b')).kind],
          ['missing', 'missing'],
        );
    });

    it('says when issues are turned off', async () => {
      const { tracker } = await start({ hasIssues: false });
      assert.match((await tracker.board()).cause, /issues turned off/);
    });
  });

  it('is picked by its address, on Enterprise Server too', async () => {
    const { github, tracker } = await start({ prefix: '/api/v3' });
    const url = github.url.replace('/api/v3', '/acme/shop/issues');
    github.addIssue({ html_url: `${url}/1` });
    const board = await tracker.board();
    assert.equal(board.url, url);
    for (const end of ['/1', '/1/', '/1#issuecomment-2']) assert.equal(pickTicket(board, url + end).id, '1');
    assert.equal(pickTicket(board, `${url.replace('shop', 'other')}/1`).kind, 'usage');
  });
});
