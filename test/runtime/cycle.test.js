import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { webHostOf } from '../../src/integrations/github/api/addresses.ts';
import {
  assertPublishedOnce,
  branch,
  closeProjects,
  makeProject,
  title,
  wrongFix,
} from '../helpers/project.js';
import { eventually, git, scratchFolder, writeFiles } from '../helpers/scratch.js';

describe('a whole cycle', () => {
  afterEach(closeProjects);

  it('takes a Trello card to a GitHub pull request', async () => {
    const project = await makeProject({
      online: true,
      script: [
        {
          role: 'developer',
          answer: { assumptions: ['Only numbers are added.'], usage: { tokens: 1200, usd: 0.25 } },
        },
      ],
    });
    const { json, stderr } = await project.expect(0, 'start --json');
    const { trello, github } = project;

    assertPublishedOnce(project);
    assert.deepEqual(
      project.calls().map(({ role }) => role),
      ['clarifier', 'architect', 'developer', 'reviewer'],
    );
    assert.deepEqual(
      [json.ticket.phase, json.ticket.outcome.url, json.ticket.usage],
      ['idle', github.pulls[0].html_url, { tokens: 1200, usd: 0.25 }],
    );
    assert.match(stderr, /\[Plan\] 1 step across 1 file/);
    assert.equal(github.pulls[0].title, 'tflo(1): make add() add');
    assert.equal(git(project.bare, 'log', '--format=%s', `main..${branch}`), 'tflo(1): make add() add');
    assert.ok(github.pulls[0].body.split('<details>')[0].match(/.+/g).length <= 20);
    assert.ok(github.pulls[0].body.includes(trello.card('1').url));
    assert.deepEqual(
      [trello.card('1').members, trello.card('1').checkItems.map(({ state }) => state)],
      [['owner'], ['complete']],
    );
    assert.equal(
      trello.card('1').comments.filter((text) => text.includes('Only numbers are added.')).length,
      1,
    );
    assert.equal(trello.card('1').comments.length, 2);

    const moves = project.journal().filter(({ from, to }) => from !== to);
    assert.deepEqual(
      moves.map(({ to }) => to),
      ['implementing', 'verifying', 'pr-ready', 'idle'],
    );
    project.journal().forEach((line, index) => {
      assert.deepEqual(
        [line.v, line.seq, typeof line.event, 'step' in line, new Date(line.at).toISOString()],
        [1, index + 1, 'string', true, line.at],
      );
    });
    assert.deepEqual((await project.expect(0, 'status --json')).json.tickets, []);
    assert.equal(git(project.dir, 'status', '--porcelain'), '');
  });

  it('keeps the readable files in step', async () => {
    const project = await makeProject({
      script: [
        { role: 'developer', attempt: 1, write: wrongFix() },
        { role: 'developer', holds: true },
      ],
    });
    const running = project.run('start');
    await project.called('developer', 2);

    const { checksum, url, worktree, ...fields } = parse(
      project.stored('current-ticket.md').split('---\n')[1],
    );
    assert.deepEqual(fields, {
      id_short: 1,
      name: title,
      type: 'code',
      phase: 'implementing',
      branch,
      retry_count: 1,
      previous_list: 'To-Do',
      claimed_from_branch: 'main',
    });
    assert.deepEqual(
      [typeof checksum, url.endsWith('tickets/1-sums.md'), worktree],
      ['string', true, project.calls()[0].cwd],
    );
    const { phase, step, attempt, condition } = await project.status();
    assert.deepEqual([phase, step, attempt, condition], ['implementing', 'developer', 2, 'running']);
    assert.match(project.read('tickets/1-sums.md'), /^status: In-Progress$/m);

    project.release();
    assert.equal((await running).code, 0);
    assert.equal(project.has('current-ticket.md'), false);
    assert.deepEqual(project.stored('verify-log.md').match(/attempt \d: \w+/g), [
      'attempt 1: FAIL',
      'attempt 2: PASS',
    ]);
    assert.match(project.stored('board-snapshot.md'), /## To-Do\n\n- 1: Sums are wrong/);
    const [day] = readdirSync(path.join(project.memory, 'daily'));
    assert.match(day, /^\d{4}-\d\d-\d\d\.md$/);
    for (const line of project.stored(`daily/${day}`).trimEnd().split('\n'))
      assert.match(line, /^\[\d\d:\d\d\] \[[a-z-]+\] \S/);
    assert.match(project.stored('tickets/1/story.md'), /## Acceptance Criteria\n\n1\. 2 \+ 3 gives 5/);
    assert.match(project.stored('tickets/1/pull-request.md'), /^# tflo\(1\): make add\(\) add\n/);
    assert.doesNotMatch(project.stored('tickets/1/pull-request.md'), /file:/);
    assert.deepEqual(project.branches(project.bare), [branch, 'main']);
    assert.equal(git(project.dir, 'status', '--porcelain'), ' M tickets/1-sums.md');
  });

  it('runs one phase at a time', async () => {
    const project = await makeProject({
      online: true,
      script: [{ role: 'developer', attempt: 1, write: wrongFix() }],
    });
    const where = async () => {
      const { phase, attempt, nextCommand } = await project.status();
      return [phase, attempt, nextCommand];
    };
    assert.match((await project.expect(2, 'triage')).all, /Sums are wrong[^]*--yes/);
    assert.deepEqual([project.trello.writes(), project.has('.')], [[], false]);

    await project.expect(0, 'triage --yes');
    assert.deepEqual(
      [await where(), project.calls(), project.trello.card('1').list],
      [['implementing', 1, 'implement'], [], 'In-Progress'],
    );
    assert.match((await project.expect(2, 'verify')).stderr, /cannot be verified now[^]*tflo implement 1/);
    assert.match((await project.expect(2, 'create-pr')).stderr, /is implementing/);
    await project.expect(0, 'implement');
    assert.deepEqual(await where(), ['verifying', 1, 'verify']);
    await project.expect(1, 'verify');
    assert.deepEqual(
      [await where(), project.calls('developer').length],
      [['implementing', 2, 'implement'], 1],
    );
    await project.expect(0, 'implement 1');
    await project.expect(0, 'verify #1');
    assert.deepEqual(
      [await where(), project.branches(project.bare)],
      [['pr-ready', 2, 'create-pr'], ['main']],
    );
    await project.expect(0, 'create-pr');
    assertPublishedOnce(project);
  });

  it('lets a person be the agent', async () => {
    const project = await makeProject({ settings: { agent: undefined } });
    const { worktree, next } = (await project.expect(0, 'start --json')).json.ticket;
    assert.ok(next.includes(worktree));
    assert.match(project.stored('tickets/1/story.md'), /add\(\) subtracts/);
    assert.match((await project.expect(1, 'verify')).stdout, /Nothing was changed/);
    assert.equal((await project.expect(0, 'resume --json')).json.ticket.condition, 'by-hand');

    writeFiles(worktree, { 'add.js': 'module.exports = (a, b) => b + a;\n' });
    await project.expect(0, 'verify', { cwd: worktree });
    await project.expect(0, 'create-pr');
    assert.match(
      project.stored('tickets/1/pull-request.md'),
      /^# tflo\(1\): Sums are wrong\n[^]*No reviewer ran\.[^]*by hand[^]*since the agent is manual/,
    );
    assert.equal(git(project.bare, 'show', `${branch}:add.js`), 'module.exports = (a, b) => b + a;');
  });

  it('gives agents the comments, late ones too, and the attachments, but not its own comments', async () => {
    const attachments = [
      { name: 'trace.txt', content: 'at add.js:1' },
      { name: 'tool.exe', content: 'MZ' },
    ];
    const cards = [{ id: '1', title, list: 'To-Do', comments: ['Early word'], attachments }];
    const project = await makeProject({ online: true, cards, script: [{ role: 'architect', holds: true }] });
    const running = project.run('start');
    await project.called('architect');
    project.trello.addComment('1', 'Late word');
    project.release();
    assert.equal((await running).code, 0);

    const { prompt } = project.calls('developer')[0];
    assert.match(prompt, /Early word[^]*Late word/);
    assert.doesNotMatch(prompt, /\*\*tflo/);
    assert.equal(readFileSync(/^- trace\.txt: (.*)$/m.exec(prompt)[1], 'utf8'), 'at add.js:1');
    assert.match(prompt, /tool\.exe: not fetched/);
  });

  it('keeps the agent contract, and lets no token out', async () => {
    const project = await makeProject({
      online: true,
      settings: { checks: { test: 'env && node test.js' } },
    });
    const { trello, github } = project;
    trello.editCard('1', { description: `Pasted by mistake: ${trello.token} and ${github.token}` });
    const { all } = await project.expect(0, 'start', { env: { COPY_OF_TOKEN: `Bearer ${github.token}` } });

    const { env, cwd } = project.calls('developer')[0];
    assert.deepEqual([env.TFLO_ROLE, env.TFLO_TICKET, env.TFLO_ATTEMPT], ['developer', '1', '1']);
    assert.deepEqual(JSON.parse(readFileSync(env.TFLO_SCHEMA, 'utf8')).required, ['status', 'summary']);
    assert.ok(cwd.startsWith(project.env.TFLO_HOME));
    const files = readdirSync(project.memory, { recursive: true }).filter((name) =>
      statSync(path.join(project.memory, name)).isFile(),
    );
    const everything = [
      all,
      JSON.stringify(project.calls()),
      github.pulls[0].body,
      ...files.map(project.stored),
    ].join('\n');
    assert.match(everything, /Pasted by mistake: \[redacted\]/);
    for (const secret of [trello.token, trello.key, github.token])
      assert.equal(everything.includes(secret), false);
  });

  it("takes GitHub's token from `gh` where no variable has one, but not for a proxy", async () => {
    const project = await makeProject({ online: true, apiPrefix: '/api/v3' });
    const { github, env } = project;
    const bin = scratchFolder('gh');
    const asked = `auth token --hostname ${webHostOf(github.url)}`;
    const withGh = { GITHUB_TOKEN: '', PATH: `${bin}:${env.PATH}` };
    writeFileSync(path.join(bin, 'gh'), `#!/bin/sh\necho ${github.token}\n`, { mode: 0o755 });
    const proxied = { ...withGh, GITHUB_API_URL: new URL(github.url).origin };
    assert.match((await project.expect(2, 'start', { env: proxied })).stderr, /no GitHub token/);
    writeFileSync(path.join(bin, 'gh'), `#!/bin/sh\n[ "$*" = "${asked}" ] && echo ${github.token}\n`, {
      mode: 0o755,
    });
    await project.expect(0, 'start', { env: withGh });
    assertPublishedOnce(project);
  });

  it('works on a project in a subfolder, from a folder below it', async () => {
    const project = await makeProject({ subfolder: 'packages/sums' });
    await project.expect(0, 'start', { cwd: path.join(project.dir, 'tickets') });
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'packages/sums/add.js');
  });

  it('takes --pick as a number, a short link or an address, and --type', async () => {
    const cards = ['1', '2', '3', '4'].map((id) => ({ id, title: `Card ${id}`, list: 'To-Do' }));
    const project = await makeProject({ online: true, cards });
    const picks = { 4: '4', 3: project.trello.card('3').shortLink, 2: project.trello.card('2').url };
    for (const [id, pick] of Object.entries(picks)) {
      const { ticket } = (
        await project.expect(0, ['triage', '--yes', '--json', '--pick', pick, '--type', 'refactor'])
      ).json;
      assert.deepEqual([ticket.id, ticket.type], [id, 'refactor']);
    }
    assert.match(
      (await project.expect(2, 'resume')).stderr,
      /Several tickets are active:\n {2}4 .*\n {2}3 .*\n {2}2 /,
    );
    assert.match((await project.expect(2, 'start --pick 99')).stderr, /no open ticket "99"/);
    assert.match((await project.expect(1, 'start --pick 2')).stderr, /already claimed[^]*tflo implement 2/);
    assert.match(
      project.stored('current-ticket.md'),
      /id_short: 4[^]*Other active tickets\n\n- 3: [^]*- 2: /,
    );
  });

  it('follows the log of a ticket that another process drives', async () => {
    const project = await makeProject({ script: [{ role: 'developer', holds: true }] });
    const running = project.run('start');
    await project.called('developer');
    assert.match((await project.expect(1, 'resume')).stderr, /already working on ticket 1/);
    const following = project.run('log --follow');
    await eventually('the log so far', () => following.printed().includes('The developer is at work'));
    project.release();
    assert.deepEqual([(await running).code, (await following).code], [0, 0]);
    assert.equal((await following).stdout, (await project.expect(0, 'log')).stdout);
    assert.deepEqual(
      (await project.expect(0, 'log --json')).json.transitions.map(({ seq }) => seq),
      project.journal().map(({ seq }) => seq),
    );
  });

  it('has nothing to do on an empty board', async () => {
    const project = await makeProject({ files: { 'tickets/1-sums.md': null } });
    for (const command of ['start', 'resume', 'pause', 'abort --yes'])
      assert.equal((await project.expect(0, `${command} --json`)).json.ticket, null);
    assert.match((await project.expect(0, 'status')).stdout, /idle/);
    assert.match((await project.expect(2, 'answer retry')).stderr, /No ticket is active/);
    assert.equal(project.has('.'), false);
  });
});
