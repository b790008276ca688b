import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { packTflo, runWorkflow } from '../helpers/act.js';
import { branch, closeProjects, makeProject, title } from '../helpers/project.js';
import { bareEnvironment, git } from '../helpers/scratch.js';
import { workflowTool } from '../helpers/toolchain-programs.js';
import { everyWorkflow } from '../helpers/actions-workflow.js';

describe('The Actions workflow', () => {
  afterEach(closeProjects);

  it('passes actionlint and ShellCheck, for each agent and tracker', async () => {
    const { actionlint, shellcheck } = workflowTool('actionlint');
    const args = ['-no-color', '-shellcheck', shellcheck[0], '-'];
    const lint = (input) =>
      spawnSync(actionlint[0], args, { input, env: bareEnvironment(), encoding: 'utf8' });
    const texts = [...new Set((await everyWorkflow()).map(({ text }) => text))];
    for (const text of texts) {
      const { status, stdout, stderr } = lint(text);
      assert.equal(status, 0, stdout + stderr);
    }
    assert.match(lint(texts[0].replace('"$DISPATCH_KEY"', '$DISPATCH_KEY')).stdout, /SC2086/);
  });

  describe('under act', function () {
    this.timeout(300_000);

    async function setUp(tarball) {
      const project = await makeProject({
        online: 'github',
        issues: [],
        subfolder: 'apps/shop',
        sandbox: true,
      });
      await project.expect(0, 'init --actions --yes');
      const root = git(project.dir, 'rev-parse', '--show-toplevel');
      if (tarball) cpSync(tarball, path.join(root, '.github/tflo.tgz'));
      git(root, 'add', '-A');
      git(root, 'commit', '-q', '-m', 'Set up tflo');
      git(root, 'push', '-q');
      return { ...project, root };
    }

    it('says what is not set, and does nothing by hand on another branch', async () => {
      const project = await setUp();
      const { code, output } = await runWorkflow(project, 'schedule', { variables: {} });
      assert.equal(code, 1, output);
      assert.match(output, /Set the secret TFLO_TOKEN.*Set the variable TFLO_PACKAGE/s);
      assert.doesNotMatch(output, /Main actions\/checkout/);

      // Only this job, since act cannot read the outputs of one that it skipped.
      const byHand = (ref) => runWorkflow(project, 'workflow_dispatch', { ref, job: 'pass', variables: {} });
      assert.match((await byHand('refs/heads/main')).output, /Set the secret/);
      const elsewhere = await byHand('refs/heads/other');
      assert.equal(elsewhere.code, 0, elsewhere.output);
    });

    it('takes a labelled issue to a pull request', async () => {
      const project = await setUp(packTflo());
      const { github, bare } = project;
      const given = {
        secrets: { TFLO_TOKEN: github.token },
        variables: { TFLO_PACKAGE: '.github/tflo.tgz' },
      };
      const run = async (event) => {
        const { code, output } = await runWorkflow(project, event, given);
        assert.equal(code, 0, output);
        return output;
      };
      assert.doesNotMatch(await run('schedule'), /Run the dispatch/);

      github.addIssue({ title, body: '- [ ] 2 + 3 gives 5', labels: ['agent'] });
      const output = await run('issues');
      assert.deepEqual(
        github.pulls.map(({ head, base }) => [head, base]),
        [[branch, 'main']],
        output,
      );
      assert.equal(git(bare, 'show', `${branch}:apps/shop/add.js`), 'module.exports = (a, b) => a + b;');
      assert.equal(git(bare, 'log', '-1', '--format=%an', branch), 'github-actions[bot]');
      assert.ok(!github.issue(1).labels.includes('agent'));
      assert.ok(!project.has('tickets'), 'The jobs work in clones of their own');
    });
  });
});
