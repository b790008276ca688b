// The sample project of the conductor's tests. Each ticket adds a file to names/, and the project's one test
// fails if two files hold the same name.
import assert from 'node:assert/strict';
import path from 'node:path';
import { makeProject } from './project.js';
import { git, scratchFolder, writeFiles } from './scratch.js';

const namesTest = `const assert = require('node:assert');
const fs = require('node:fs');
require('node:test').test('no name is used twice', () => {
  const names = fs.readdirSync('names').map((file) => fs.readFileSync('names/' + file, 'utf8').split('\\n')[0]);
  assert.deepStrictEqual(names, [...new Set(names)]);
});
`;

/** Makes a rule for the scripted agent: this ticket's developer writes `name` to the ticket's file. */
export const writesName = (ticket, name = `name ${ticket}`, more = {}) => ({
  role: 'developer',
  ticket: String(ticket),
  write: { [`names/${ticket}.txt`]: `${name}\n` },
  ...more,
});

export async function makeConductorProject({ conductor, settings, files, issues = [], ...options } = {}) {
  const allSettings = (changes) => ({
    playbooks: { code: { steps: [{ role: 'developer' }] } },
    conductor: { triageFrom: 1, parallel: 4, ...conductor, ...changes },
    ...settings,
  });
  const project = await makeProject({
    online: 'github',
    issues,
    files: { 'test.js': namesTest, 'names/0.txt': 'first\n', ...files },
    settings: allSettings(),
    ...options,
  });
  const { github, bare } = project;
  let clone;

  const sync = async (flags = '', options) =>
    (await project.expect(0, `sync --json ${flags}`.trim(), options)).json;
  return Object.assign(project, {
    sync,
    setConductor: (changes) => project.setSettings(allSettings(changes)),
    /** Runs passes until one finds nothing to do, and returns that pass's result. */
    async settle(options) {
      for (let count = 0; count < 15; count++) {
        const view = await sync('', options);
        if (view.decisions.length === 0) return view;
      }
      assert.fail('The passes never came to rest.');
    },
    pullOf: (ticket) =>
      github.pull(
        github.pulls.findLast(({ head }) => head.split('/').at(-1).startsWith(`${ticket}-`)).number,
      ),
    labelsOf: (number) => github.issue(number).labels.toSorted(),
    said: (number) =>
      github
        .issue(number)
        .comments.map(({ body }) => body)
        .join('\n'),
    approve: (number) => github.review(number, { state: 'APPROVED' }),
    writes: () => github.requests.filter(({ method, path }) => method !== 'GET' && !path.endsWith('graphql')),
    feed(channel) {
      const file = `${channel === 'security' ? '' : 'conductor/'}channels/${channel}.jsonl`;
      return project.has(file) ? project.stored(file).split('\n').filter(Boolean).map(JSON.parse) : [];
    },
    onBase: (file) => git(bare, 'show', `main:${file}`),
    /** Pushes a commit as a person would. A new branch starts at `from`. */
    push(branch, changed, { from = branch } = {}) {
      if (!clone) git(scratchFolder(), 'clone', '-q', bare, (clone = path.join(scratchFolder(), 'clone')));
      git(clone, 'fetch', '-q');
      git(clone, 'checkout', '-q', '--detach', `origin/${from}`);
      writeFiles(clone, changed);
      git(clone, 'add', '-A');
      git(clone, 'commit', '-q', '--allow-empty', '-m', 'A change by hand');
      git(clone, 'push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
      return git(clone, 'rev-parse', 'HEAD');
    },
    /** Opens a pull request as a collaborator would, and returns its number. */
    openByHand(branch, changed, { base = 'main', ...fields } = {}) {
      project.push(branch, changed, { from: base });
      return github.addPull({ head: branch, base, author: 'maintainer', ...fields }).number;
    },
  });
}
