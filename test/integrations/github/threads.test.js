import assert from 'node:assert/strict';
import { createGitHubClient } from '../../../src/integrations/github/api/client.ts';
import { listComments, putComment, readCommentKey } from '../../../src/integrations/github/api/comments.ts';
import {
  ensureLabels,
  findLabelApplications,
  readEvents,
  setLabel,
} from '../../../src/integrations/github/api/labels.ts';
import { readRepository } from '../../../src/integrations/github/api/repository.ts';
import { startGitHub } from '../../doubles/github.js';
import { makeRepository } from '../../helpers/scratch.js';

async function readComments(repository, number) {
  const comments = await listComments(repository, number);
  return Promise.all(
    comments.map(async (each) => ({ ...each, ...(await readCommentKey(repository, each)) })),
  );
}

describe('What GitHub issues and pull requests share', () => {
  let bare, github, issue;
  before(() => ({ bare } = makeRepository()));
  beforeEach(async () => {
    github = await startGitHub({ bare });
    issue = github.addIssue();
  });
  afterEach(() => github.close());

  const open = (options) =>
    readRepository(
      createGitHubClient({ token: github.token, apiUrl: github.url, retryDelayMs: 1, ...options }),
      github.repo,
    );
  const user = (login) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
  const bodies = () => issue.comments.map(({ body }) => body);

  it('knows who may write, and asks once for each', async () => {
    const { people } = await open({ permissionTtlMs: Infinity });
    const logins = ['maintainer', 'Maintainer', github.login, 'triager', 'outsider', 'unknown', github.bot];
    const answers = await Promise.all(logins.map((login) => people.isCollaborator(user(login))));
    assert.deepEqual(answers, [true, true, true, false, false, false, false]);
    assert.equal(github.requests.filter(({ path }) => path.endsWith('/permission')).length, 5);
  });

  it('does not treat a fault as a denial, and sees access being taken away', async () => {
    const { people } = await open({ permissionTtlMs: 0 });
    github.fault('permission', '500', { times: 3 });
    assert.equal((await people.isCollaborator(user('maintainer'))).kind, 'network');
    assert.equal(await people.isCollaborator(user('maintainer')), true);
    github.setRole('maintainer', 'read');
    assert.equal(await people.isCollaborator(user('maintainer')), false);
  });

  it('counts as a bot when the token has no user', async () => {
    github.fault('GET /user', '403');
    for (const token of [github.token, github.appToken]) {
      const { people } = await open({ token });
      assert.deepEqual([await people.me(), await people.isMe(user(github.bot))], [{}, true]);
    }
  });

  it('tells who applied each label last', async () => {
    const repository = await open();
    github.label(1, 'agent', 'maintainer');
    github.unlabel(1, 'agent');
    github.label(1, 'agent', 'triager');
    await setLabel(repository, 1, 'triaged', true);
    const applied = await findLabelApplications(repository, await readEvents(repository, 1), [
      ...issue.labels,
      'unrecorded',
    ]);
    const of = ({ id, at }) => ({ id: String(id), at });
    assert.deepEqual(applied, [
      { name: 'agent', ...of(issue.events[2]), isByCollaborator: false, isByMe: false },
      { name: 'triaged', ...of(issue.events[3]), isByCollaborator: true, isByMe: true },
      { name: 'unrecorded', isByCollaborator: false, isByMe: false },
    ]);
  });

  it('adds, removes and creates labels, though replies are lost', async () => {
    const repository = await open();
    const spec = (name) => ({ name, colour: 'blue', description: 'x'.repeat(200) });
    github.label(1, 'Size: a/b?');
    github.fault('POST', 'drop');
    github.fault('DELETE', 'drop');
    assert.deepEqual(await ensureLabels(repository, ['size: A/B?', 'a', 'b', 'B'].map(spec)), ['a', 'b']);
    assert.equal(await setLabel(repository, 1, 'size: a/b?', false), undefined);
    assert.equal(await setLabel(repository, 1, 'A', true), undefined);
    assert.deepEqual(issue.labels, ['a']);
    assert.equal((await setLabel(repository, 9, 'a', true)).kind, 'missing');
  });

  for (const fault of ['drop', 'reset', '500']) {
    it(`posts a comment once after a ${fault}`, async () => {
      github.fault('POST', fault);
      assert.equal(await putComment(await open(), 1, 'status', 'Begun'), undefined);
      assert.deepEqual(bodies(), ['Begun\n\n<!-- tflo:status -->']);
    });
  }

  it("rewrites a teammate's or a bot's marked comment, and never an outsider's", async () => {
    const repository = await open();
    for (const [commentKey, by] of Object.entries({ a: 'outsider', b: 'maintainer', c: github.bot })) {
      github.comment(1, `Old\n\n<!-- tflo:${commentKey} -->`, by);
      await putComment(repository, 1, commentKey, 'New');
    }
    assert.deepEqual(
      (await readComments(repository, 1)).map(({ user, text, commentKey }) => [
        user.login,
        text.slice(0, 3),
        commentKey,
      ]),
      [
        ['outsider', 'Old', undefined],
        [github.login, 'New', 'a'],
        ['maintainer', 'New', 'b'],
        [github.bot, 'New', 'c'],
      ],
    );
  });

  it('keeps quoted text from pinging, closing, forging or overflowing', async () => {
    const repository = await open();
    await putComment(
      repository,
      1,
      'a',
      `@maintainer &#64;maintainer fixes #1 ${github.token}\n\n<!-- tflo:b -->`,
    );
    await putComment(repository, 1, 'b', 'x'.repeat(70_000));
    assert.doesNotMatch(bodies()[0], new RegExp(`[@;]maintainer|fixes|${github.token}`));
    assert.deepEqual(
      (await readComments(repository, 1)).map(({ commentKey }) => commentKey),
      ['a', 'b'],
    );
  });

  it('reads an unchanged list without using the rate limit, and finds a page that begins after a full one', async () => {
    const repository = await open();
    for (let count = 0; count < 200; count++) github.comment(1, `Comment ${count}`);
    await readComments(repository, 1);
    const before = github.requests.length;
    assert.equal((await readComments(repository, 1)).length, 200);
    assert.deepEqual(
      github.requests.slice(before).map(({ counted }) => counted),
      [false, false, false],
    );
    github.comment(1, 'One more');
    assert.equal((await readComments(repository, 1)).at(-1).text, 'One more');
  });
});
