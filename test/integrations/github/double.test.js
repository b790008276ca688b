import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { startGitHub } from '../../doubles/github.js';
import { violationsOf } from '../../doubles/github/description.js';
import { git, makeRepository, projectRoot } from '../../helpers/scratch.js';

describe('The GitHub double', () => {
  let bare;
  before(() => {
    const { dir, ...rest } = makeRepository();
    bare = rest.bare;
    git(dir, 'commit', '--allow-empty', '-m', 'Change');
    git(dir, 'push', 'origin', 'HEAD:work');
  });

  function send({ url, token }, path, body) {
    const write = body && { method: 'POST', body: JSON.stringify(body) };
    return fetch(`${url}/repos/acme/shop${path}`, {
      headers: { authorization: `Bearer ${token}` },
      ...write,
    });
  }
  const fields = { title: 'Title', head: 'work', base: 'main' };

  it('refuses a body that is too long, and a second pull request', async () => {
    const github = await startGitHub({ bare });
    const outcomes = [];
    for (const body of ['x'.repeat(65_537), '', '']) {
      const response = await send(github, '/pulls', { ...fields, body });
      outcomes.push((await response.json()).errors?.[0].message ?? response.status);
    }
    await github.close();
    assert.match(outcomes.join('\n'), /^body is too long.*\n201\nA pull request already exists/);
  });

  it('pages, newest first', async () => {
    const github = await startGitHub({ bare });
    for (const head of ['a', 'b', 'c']) github.addPull({ head, base: 'main', sha: 'a'.repeat(40) });
    const first = await send(github, '/pulls?per_page=2');
    const second = await send(github, /shop(\S+)>; rel="next"/.exec(first.headers.get('link'))[1]);
    const numbers = [await first.json(), await second.json()].map((pulls) =>
      pulls.map(({ number }) => number),
    );
    await github.close();
    assert.deepEqual([numbers, second.headers.get('link')], [[[3, 2], [1]], null]);
  });

  for (const [path, body, violation] of [
    ['/pulls?state=merged', undefined, /state must be equal to one of/],
    ['/pulls?branch=work', undefined, /no parameter "branch"/],
    ['/pulls', { ...fields, draft: 'yes' }, /draft must be boolean/],
    ['/pulls', { ...fields, isDraft: true }, /no body key "isDraft"/],
    ['/pullz', undefined, /no such route/],
  ]) {
    it(`fails on closing with ${violation}`, async () => {
      const github = await startGitHub({ bare });
      await send(github, path, body);
      await assert.rejects(github.close(), violation);
    });
  }

  const askGraphQl = ({ url, token }, body) =>
    fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
  const enqueue = (type) =>
    `mutation ($head: ${type}) { enqueuePullRequest(input: { pullRequestId: "a", expectedHeadOid: $head }) { clientMutationId } }`;
  const ofIssue = (fields) =>
    `{ repository(owner: "acme", name: "shop") { issue(number: 1) { ${fields} } } }`;

  for (const [query, variables, violation] of [
    ['{ viewer { login }', undefined, /Syntax Error/],
    ['{ viewer { handle } }', undefined, /Cannot query field "handle"/],
    [
      'mutation { dequeuePullRequest(input: { pullRequestId: "a" }) { clientMutationId } }',
      {},
      /"pullRequestId" is not defined/,
    ],
    [enqueue('String'), {}, /expecting type "GitObjectID"/],
    [enqueue('GitObjectID!'), {}, /was not provided/],
    [enqueue('GitObjectID'), { head: 'main' }, /not the whole id of a commit/],
    [enqueue('GitObjectID'), { haed: 'a'.repeat(40) }, /no variable "\$haed"/],
    [ofIssue('userContentEdits(first: 101) { totalCount }'), {}, /"first" must be from 1 to 100/],
    [ofIssue('closedAt'), {}, /knows no Issue.closedAt/],
  ]) {
    it(`fails on closing after GraphQL with ${violation}`, async () => {
      const github = await startGitHub({ bare });
      github.addIssue();
      await Promise.allSettled([askGraphQl(github, { query, variables })]);
      await assert.rejects(github.close(), violation);
    });
  }

  it('checks a GraphQL request that met a fault', async () => {
    const github = await startGitHub({ bare });
    github.fault('graphql', '500');
    await askGraphQl(github, { query: '{ viewer { handle } }' });
    await assert.rejects(github.close(), /Cannot query field "handle"/);
  });

  it('loads nothing of GraphQL until it is asked in it', () => {
    const script = `
      import { createRequire } from 'node:module';
      import { startGitHub } from './test/doubles/github.js';
      const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes('graphql'));
      for (const [path, body] of [['/user'], ['/graphql', '{"query":"{ viewer { login } }"}']]) {
        const github = await startGitHub({ bare: process.argv[1] });
        await fetch(github.url + path, { method: body && 'POST', body, headers: { authorization: 'token ' + github.token } });
        await github.close();
        console.log(isLoaded());
      }`;
    const options = { cwd: projectRoot, encoding: 'utf8' };
    assert.equal(
      execFileSync(process.execPath, ['--input-type=module', '-e', script, bare], options),
      'false\ntrue\n',
    );
  });

  it('checks its own replies too', () => {
    const violations = violationsOf({
      route: 'GET /repos/{owner}/{repo}',
      reply: { status: 200, body: { id: 1 } },
    });
    assert.match(violations.join(), /reply must have required property/);
  });
});
