// Screenshots of a real Vite app, taken by the machine's Chromium inside the sandbox.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { findChromium } from '../helpers/editor/ensure.js';
import { gitHubToken } from '../helpers/made-up-secrets.js';
import { branch, closeProjects, makeShortProject } from '../helpers/project.js';
import { git, scratchFolder } from '../helpers/scratch.js';
import { jsTools } from '../helpers/toolchain-programs.js';

const page = (script) =>
  `<!doctype html><meta name="viewport" content="width=device-width"><h1>Shop</h1><p></p><script type="module">${script}</script>\n`;
const show = (text) => `document.querySelector('p').textContent = ${text};`;
const files = {
  'package.json': JSON.stringify({ type: 'module', scripts: { dev: 'vite' } }),
  'add.js': 'export default (a, b) => a - b;\n',
  'test.js': null,
  'index.html': page(`import add from '/add.js'; ${show('`Total: ${add(2, 3)}`')}`),
  'about.html': page(show('"About us"')),
};
const fix = { 'add.js': 'export default (a, b) => a + b;\n' };
const preview = { run: 'npm run dev -- --port {port} --strictPort', pages: ['/', '/about.html'] };

async function runTicket({
  script = [{ role: 'developer', write: fix }],
  online,
  hasBrowser = true,
  ...settings
} = {}) {
  const setup = `mkdir -p node_modules/.bin && ln -sf ${jsTools}/vite/bin/vite.js node_modules/.bin/vite`;
  const project = await makeShortProject({
    ...{ online, files, script },
    sandbox: { read: [jsTools] },
    settings: { setup, checks: { test: false }, preview, ...settings },
  });
  const bin = scratchFolder('browser');
  if (hasBrowser) symlinkSync(findChromium(), path.join(bin, 'chromium'));
  await project.expect(0, 'start', { env: { PATH: `${project.env.PATH}:${bin}` } });
  const proof = JSON.parse(project.stored('tickets/1/proof.json'));
  const rule = proof.rules.find((each) => each.rule === 'screenshots');
  return { project, proof, rule, text: project.stored('tickets/1/pull-request.md') };
}

const widthOf = (picture) => picture.readUInt32BE(16);

describe('screenshots', () => {
  afterEach(closeProjects);

  it('that differ go to the reviewer and the pull request, and stay out of the branch', async () => {
    const write = { ...fix, 'cart.html': page(show('"Cart"')) };
    const script = [{ role: 'developer', write, answer: { pages: ['/cart.html'] } }];
    const { project, proof, rule } = await runTicket({ script, online: true });
    assert.deepEqual([rule.status, rule.summary], ['passed', '2 of 3 pages changed'], JSON.stringify(rule));
    const differing = proof.screenshots.filter(({ differs }) => differs);
    assert.deepEqual(
      differing.map(({ page, width }) => `${page} ${width}`),
      ['/ desktop', '/ phone', '/cart.html desktop', '/cart.html phone'],
    );

    const shown = project.calls('reviewer')[0].prompt.match(/\/\S+\.png/g);
    assert.deepEqual(
      shown.slice(0, 4).map((file) => widthOf(readFileSync(file))),
      [1280, 1280, 390, 390],
    );
    const [, commit, name] =
      /\| `\/`, phone \| !\[Before\].* \| !\[After\]\(.*\/blob\/(\w+)\/(.*)\?raw=true\)/.exec(
        project.github.pulls[0].body,
      );
    assert.ok(
      execFileSync('git', ['show', `${commit}:${name}`], { cwd: project.bare, env: project.env }).equals(
        readFileSync(shown[3]),
      ),
    );
    assert.deepEqual(project.branches(project.bare), [branch, 'main']);
    assert.doesNotMatch(git(project.bare, 'ls-tree', '-r', branch), /\.png/);
  });

  it('leave out a page that never settles, shows a credential or is on another host', async () => {
    const [start, rest] = [gitHubToken('c').slice(0, 3), gitHubToken('c').slice(3)];
    const write = {
      ...fix,
      'clock.html': page(`setInterval(() => { ${show('Math.random()')} }, 20);`),
      'key.html': page(show(`['${start}', '${rest}'].join('')`)),
    };
    const pages = ['/clock.html', '/key.html', '//example.com'];
    const { project, rule, text } = await runTicket({
      script: [{ role: 'developer', write, answer: { pages } }],
      preview: { ...preview, pages: ['/'] },
      limits: { checkMinutes: 0.2 },
    });
    assert.equal(rule.status, 'not-shown');
    assert.match(
      text,
      /is not a path such as[^]*\/clock\.html never settled[^]*\/key\.html shows a credential/,
    );
    const pictures = Array.from(text.matchAll(/!\[\w+\]\((.*?)\)/g), ([, name]) => name);
    assert.equal(pictures.length, 4);
    assert.ok(pictures.every((name) => existsSync(path.join(project.memory, 'tickets/1', name))));
  });

  for (const [name, options, message] of [
    ['no browser', { hasBrowser: false }, /Chrome, Chromium or Edge is not installed/],
    ['a preview that fails', { preview: { run: 'exit 3' } }, /The preview exited with 3/],
    [
      'a preview that never listens',
      { preview: { run: 'sleep 100' }, limits: { checkMinutes: 0.1 } },
      /did not listen/,
    ],
  ])
    it(`are not shown with ${name}, which costs no attempt`, async () => {
      const { project, rule, text } = await runTicket(options);
      assert.deepEqual([rule.status, project.calls('developer').length], ['not-shown', 1]);
      assert.match(text.split('<details>')[0], message);
    });
});
