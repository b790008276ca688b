import assert from 'node:assert/strict';
import { branch, closeProjects, makeProject, wrongFix } from '../helpers/project.js';
import { assertGoldenPrompt, clarifierSays, stepsCalled } from '../helpers/playbooks.js';
import { eventually, git, writeFiles } from '../helpers/scratch.js';

const plan = (...groups) => ({
  role: 'architect',
  answer: { steps: groups.map(([group, ...files]) => ({ change: `Build ${group}`, files, group })) },
});
const twoGroups = [clarifierSays('complex'), plan(['sums', 'add.js'], ['words', 'greet.js'])];
const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const greet = { 'greet.js': 'module.exports = () => "hello";\n' };
const sums = {
  step: 'developer-1',
  write: fix,
  answer: { summary: 'mend sums', assumptions: ['Numbers only.'] },
};
const words = { step: 'developer-2', write: greet, answer: { summary: 'add a greeting' } };
const shown = (project, file) => git(project.bare, 'show', `${branch}:${file}`);

describe('research for several areas', () => {
  afterEach(closeProjects);

  it('runs in parallel, and reaches the architect as one artifact', async () => {
    const found = (number) => ({
      step: `researcher-${number}`,
      holds: true,
      answer: { findings: [`Fact ${number}`] },
    });
    const project = await makeProject({
      script: [clarifierSays('standard', ['sums', 'tests']), found(1), found(2)],
    });
    const running = project.expect(0, 'start');
    await project.called('researcher', 2);
    project.release();
    const { stdout } = await running;
    assert.match(
      stdout,
      /\[Research 2\/2\] The researcher is at work on tests[^]*\[Research\] Joined 2 parts: 2 findings/,
    );
    assert.match(
      project.calls('architect')[0].prompt,
      /# Research: sums[^]*Fact 1[^]*# Research: tests[^]*Fact 2/,
    );
    const parts = project.calls('researcher').map(({ prompt }) => /name="your-part".*\n(.*)/.exec(prompt)[1]);
    assert.deepEqual(parts.sort(), ['sums', 'tests']);
  });

  it('is done again on a clean worktree when one of the researchers wrote', async () => {
    const stray = { step: 'researcher-1', call: 1, write: { 'notes.txt': 'Mine.' } };
    const project = await makeProject({ script: [clarifierSays('standard', ['a', 'b']), stray] });
    assert.equal((await project.expect(3, 'start --json')).json.ticket.escalation.reason, 'read-only-wrote');
    await project.expect(0, 'answer retry');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js');
  });
});

describe("a complex ticket's independent groups", () => {
  afterEach(closeProjects);

  it('are built at once in worktrees of their own, and joined into one commit', async () => {
    const project = await makeProject({
      script: [...twoGroups, { ...sums, holds: true }, { ...words, holds: true }],
    });
    const running = project.expect(0, 'start');
    await project.called('developer', 2);
    project.release();
    await running;
    const developers = project.calls('developer').sort((a, b) => a.step.localeCompare(b.step));
    const places = [...developers, ...project.calls('architect')].map(({ cwd, env }) => [cwd, env.TFLO_SLOT]);
    assert.equal(new Set(places.flat()).size, 6);
    assertGoldenPrompt(project, 'developer-part', developers[1]);
    assert.equal(
      git(project.bare, 'log', '--format=%s', '--name-only', `main..${branch}`),
      'tflo(1): Sums are wrong\n\nadd.js\ngreet.js',
    );
    assert.match(
      project.stored('tickets/1/pull-request.md'),
      /mend sums\n\nadd a greeting[^]*- Numbers only\./,
    );
    assert.deepEqual(project.branches(), [branch, 'main']);
  });

  it('fall back to one after another when two change the same file', async () => {
    const script = [
      ...twoGroups,
      { ...sums, write: { ...fix, 'notes.md': 'sums\n' } },
      { ...words, call: 1, write: { ...greet, 'notes.md': 'words\n', 'first-try.js': '' } },
      { ...words, run: 'echo words >> notes.md' },
    ];
    const project = await makeProject({ script });
    assert.match((await project.expect(0, 'start')).stdout, /1 part could not be joined[^\n]*notes\.md/);
    assert.deepEqual(stepsCalled(project).slice(-2), ['developer-2', 'reviewer']);
    assert.equal(shown(project, 'notes.md'), 'sums\nwords');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js\ngreet.js\nnotes.md');
    assert.deepEqual(project.branches(), [branch, 'main']);
  });

  it('are fixed by one developer when the gate says no', async () => {
    const project = await makeProject({ script: [...twoGroups, { ...sums, write: wrongFix() }, words] });
    await project.expect(0, 'start');
    assert.deepEqual(stepsCalled(project).slice(-2), ['developer', 'reviewer']);
    assert.doesNotMatch(project.calls('developer')[2].prompt, /your-part/);
    assert.deepEqual(
      [shown(project, 'add.js'), shown(project, 'greet.js')],
      [fix['add.js'].trim(), greet['greet.js'].trim()],
    );
  });

  for (const fault of ['after-effect:run-step#7', 'before-journal:step-done#8']) {
    it(`lose nothing, and are built once, when tflo is killed at ${fault}`, async () => {
      const project = await makeProject({ script: [...twoGroups, sums, words] });
      assert.equal((await project.run('start', { env: { TFLO_FAULT: fault } })).signal, 'SIGKILL');
      await project.expect(0, 'resume');
      assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js\ngreet.js');
      assert.deepEqual([project.calls('developer').length, project.branches()], [2, [branch, 'main']]);
    });
  }

  it('keep their unjoined work on a branch after an abort', async () => {
    const project = await makeProject({
      script: [...twoGroups, { ...sums, holds: true }, { ...words, holds: true }],
    });
    const running = project.run('start');
    await project.called('developer', 2);
    await project.expect(0, 'abort --yes');
    const kept = [...(await running).stdout.matchAll(/on the branch (tflo-part-\S+): branch KEPT/g)].map(
      ([, name]) => name,
    );
    assert.deepEqual(
      kept.map((name) => git(project.dir, 'diff', '--name-only', 'main', name)),
      ['add.js', 'greet.js'],
    );
  });

  for (const [why, script] of [
    ['the ticket is not complex', [clarifierSays('standard'), twoGroups[1]]],
    ['they share a file', [clarifierSays('complex'), plan(['a', 'add.js'], ['b', './add.js', 'greet.js'])]],
  ]) {
    it(`go to one developer when ${why}`, async () => {
      const project = await makeProject({ script });
      await project.expect(0, 'start');
      assert.deepEqual(
        project.calls('developer').map(({ step }) => step),
        ['developer'],
      );
    });
  }

  it("leave a rejected plan's work out of the next plan's", async () => {
    const script = [
      ...twoGroups,
      { ...sums, call: 1, write: { 'rejected.js': '' } },
      { ...words, call: 1, write: { 'rejected-too.js': '' }, answer: { status: 'impossible' } },
      sums,
      words,
    ];
    const project = await makeProject({
      script: script.map((rule) => (rule.call ? { ...rule, holds: true } : rule)),
    });
    const running = project.expect(3, 'start');
    await project.called('developer', 2);
    project.release();
    await running;
    assert.equal((await project.expect(0, 'answer replan')).stdout.match(/branch KEPT/g).length, 2);
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js\ngreet.js');
  });

  it('are joined as far as they are finished when a person takes over', async () => {
    const project = await makeProject({ script: [...twoGroups, sums, { ...words, holds: true, exit: 1 }] });
    const running = project.expect(3, 'start');
    await eventually('the first part', () => project.has('tickets/1/steps/developer-1.answer.json'));
    project.release();
    await running;
    const { json, stderr } = await project.expect(0, 'answer take-over --json');
    assert.deepEqual(
      [json.ticket.condition, git(json.ticket.worktree, 'status', '--short')],
      ['by-hand', ' M add.js'],
    );
    assert.match(stderr, /developer-2 was never joined[^\n]*branch KEPT/);
    await project.expect(0, 'verify');
  });

  it("are joined around a person's own edits, even after a kill", async () => {
    const project = await makeProject({ script: [...twoGroups, sums, words] });
    await project.run('start', { env: { TFLO_FAULT: 'after-effect:run-step#8' } });
    writeFiles((await project.status()).worktree, { 'mine.txt': 'Mine.\n' });
    await project.expect(0, 'resume');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js\ngreet.js\nmine.txt');
    assert.equal(project.calls('developer').length, 2);
  });
});
