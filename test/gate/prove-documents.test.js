import assert from 'node:assert/strict';
import { closeProjects, makeProject } from '../helpers/project.js';
import { commitFiles } from '../helpers/git-fixture.js';
import { git } from '../helpers/scratch.js';

describe('prove, for a document', () => {
  afterEach(closeProjects);

  it('needs no test command, and says what to fix', async () => {
    const project = await makeProject({ settings: { checks: {} } });
    git(project.dir, 'switch', '-q', '-c', 'change');
    commitFiles(project.dir, { 'docs/maths/adding.md': '# Adding\n\nSee [the code](add.js).\n' });
    assert.match(
      (await project.expect(1, 'prove --type doc --no-review')).stdout,
      /✘ documents .*\n +docs\/maths\/adding.md links at line 3 to "add.js"/,
    );

    commitFiles(project.dir, { 'docs/maths/adding.md': '# Adding\n\nSee [the code](../../add.js).\n' });
    const { stdout } = await project.expect(0, 'prove --type doc --no-review');
    assert.match(stdout, /✔ documents +1 document, 1 link checked\n– checks +No check is set \(not shown\)/);
    assert.doesNotMatch(stdout, /red-green|tests-kept/);
    assert.match((await project.run('prove --no-review')).stderr, /No test command is set/);
  });

  it('runs the checks that are set, and asks the reviewer', async () => {
    const project = await makeProject({ script: [{ role: 'reviewer', answer: { findings: [] } }] });
    git(project.dir, 'switch', '-q', '-c', 'change');
    commitFiles(project.dir, { 'docs/sums.md': 'It subtracts, at `add.js:1`.\n' });
    const { rules } = (await project.expect(0, 'prove --type discovery --json')).json;
    assert.deepEqual(
      rules.filter(({ rule }) => rule !== 'criteria').map(({ rule, status }) => `${rule} ${status}`),
      ['changes', 'secrets', 'protected', 'documents', 'checks', 'review'].map((rule) => `${rule} passed`),
    );
  });
});
