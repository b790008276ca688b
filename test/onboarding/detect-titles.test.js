import assert from 'node:assert/strict';
import { detectTitles } from '../../src/onboarding/detect/titles.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const rc = (rules) => ({ '.commitlintrc.json': JSON.stringify({ rules }) });

describe('detecting titles where commitlint is not installed', () => {
  const rows = [
    ['no configuration', { 'package.json': '{ "devDependencies": { "commitlint": "19" } }' }, undefined],
    [
      'the conventional one',
      { 'commitlint.config.js': "export default { extends: ['@commitlint/config-conventional'] }" },
      '{conventional}: {summary}',
    ],
    [
      "Angular's, in package.json",
      { 'package.json': '{ "commitlint": { "extends": ["@commitlint/config-angular"] } }' },
      'fix: {summary}',
    ],
    ['types of its own', rc({ 'type-enum': [2, 'always', ['change', 'release']] }), 'change: {summary}'],
    [
      'types in YAML',
      { '.commitlintrc.yml': 'rules:\n  type-enum:\n    - 2\n    - always\n    - [feat, chore]\n' },
      'chore: {summary}',
    ],
    ['a scope that is required', rc({ 'scope-empty': [2, 'never'] }), '{conventional}({id}): {summary}'],
  ];
  const detect = (files) => {
    const folder = scratchFolder();
    writeFiles(folder, files);
    return detectTitles(folder, (command) => assert.fail(`ran ${command}`));
  };

  for (const [name, files, pattern] of rows)
    it(name, async () => assert.deepEqual(await detect(files), pattern ? { pattern } : {}));

  it('leaves the choice among fixed scopes to a person', async () => {
    const choice = await detect(rc({ 'scope-empty': [2, 'never'], 'scope-enum': [2, 'always', ['api']] }));
    assert.equal(choice.pattern, undefined);
    assert.match(choice.warning, /titles\.commit/);
  });
});
