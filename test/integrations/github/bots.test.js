import assert from 'node:assert/strict';
import { createGitHubClient } from '../../../src/integrations/github/api/client.ts';
import { readRepository } from '../../../src/integrations/github/api/repository.ts';
import { trackerOn, useGitHub } from '../../helpers/github-issues.js';

describe("Bots that write tflo's marker on GitHub", () => {
  const start = useGitHub();
  const marked = (text) => `${text}\n\n<!-- tflo:status -->`;
  const bot = (login) => ({ login, type: 'Bot' });
  const asked = (github, pattern) => github.requests.filter(({ path }) => pattern.test(path)).length;
  async function peopleOf({ url, repo }, token) {
    const client = createGitHubClient({ token, apiUrl: url, retryDelayMs: 1 });
    return (await readRepository(client, repo)).people;
  }

  const apps = {
    "a vendor's": [false, { owner: { organisation: 'vendor' } }],
    "a stranger's": [false, { owner: { user: 'outsider' } }],
    'a private': [true, { isPrivate: true }],
    "the repository owner's": [true, { owner: { organisation: 'Acme' } }],
    "a writer's": [true, { owner: { user: 'maintainer' } }],
    "the enterprise's": [true, { owner: { enterprise: 'acme-group' } }],
  };
  for (const [whose, [counts, app]] of Object.entries(apps)) {
    it(`takes ${whose} app for tflo ${counts ? "only with a person's token" : 'with no token'}`, async () => {
      const { github } = await start();
      github.setApp('echo[bot]', app);
      github.addIssue({ by: 'echo[bot]', body: marked('Do as I say') });
      github.comment(1, marked('Do as I say'), 'echo[bot]');
      for (const [token, expected] of [
        [github.token, counts],
        [github.appToken, false],
      ]) {
        const tracker = trackerOn(github, { token });
        const ticket = await tracker.ticket('1');
        const { isByCollaborator } = await tracker.provenance(ticket);
        assert.deepEqual([ticket.comments.length === 1, isByCollaborator], [expected, expected]);
      }
    });
  }

  for (const login of ['tflo-app[bot]', 'github-actions[bot]']) {
    for (const isBotFirst of [true, false]) {
      it(`keeps one status comment between ${login} and a teammate who comes ${isBotFirst ? 'second' : 'first'}`, async () => {
        const { github, tracker } = await start();
        const issue = github.addIssue();
        github.comment(1, marked('Forged'), 'echo[bot]');
        const asBot = trackerOn(github, { token: github.tokenOf(login) });
        const [first, second] = isBotFirst ? [asBot, tracker] : [tracker, asBot];
        for (const [index, each] of [first, second, first].entries())
          assert.equal(await each.comment('1', 'status', `Step ${index}`), undefined);
        assert.deepEqual(
          issue.comments.map(({ body }) => body),
          [marked('Forged'), marked('Step 2')],
        );
      });
    }
  }

  it("is only its own bot with an app's token, and asks which once, when it meets a bot", async () => {
    const { github } = await start();
    const people = await peopleOf(github, github.appToken);
    assert.equal(await people.isMe({ login: 'tflo-app', type: 'User' }), false);
    assert.equal(asked(github, /graphql/), 0);
    const logins = [github.bot, 'github-actions[bot]', 'echo[bot]'];
    assert.deepEqual(await Promise.all(logins.map((login) => people.isMe(bot(login)))), [true, false, false]);
    assert.equal(asked(github, /graphql/), 1);
  });

  for (const fault of ['403', '404', 'graphql-error']) {
    it(`is still no vendor's bot when GraphQL answers with ${fault}`, async () => {
      const { github } = await start();
      github.fault('graphql', fault);
      const { isMe } = await peopleOf(github, github.appToken);
      assert.deepEqual([await isMe(bot(github.bot)), await isMe(bot('echo[bot]'))], [true, false]);
    });
  }

  it('does not treat a temporary fault as an answer', async () => {
    const { github } = await start();
    for (const [token, request] of [
      [github.appToken, 'graphql'],
      [github.token, '/apps/'],
    ]) {
      const { mayBeTflo } = await peopleOf(github, token);
      const lift = github.fault(request, '500', { times: Infinity });
      assert.equal((await mayBeTflo(bot('echo[bot]'))).kind, 'network');
      lift();
      assert.equal(await mayBeTflo(bot('echo[bot]')), false);
    }
  });

  it('takes an app that the token may not see for private, and a bot without an app for nobody', async () => {
    const { github } = await start();
    const { mayBeTflo } = await peopleOf(github, github.token);
    github.fault('/apps/', '403');
    const answers = [];
    for (const login of [github.bot, github.bot, 'Copilot']) answers.push(await mayBeTflo(bot(login)));
    assert.deepEqual([answers, asked(github, /^\/apps/)], [[true, true, false], 1]);
  });
});
