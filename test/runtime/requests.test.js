import assert from 'node:assert/strict';
import { closeProjects, makeProject, wrongFix } from '../helpers/project.js';
import { assertGoldenPrompt, stepsCalled } from '../helpers/playbooks.js';
import { git } from '../helpers/scratch.js';

const request = 'Make add() add';
const branch = 'flow-1-make-add-add';
const unclear = { role: 'clarifier', answer: { status: 'ambiguous', summary: 'Numbers or strings?' } };

describe('tflo flow', () => {
  afterEach(closeProjects);

  it('ends on a proven branch with one summary, and needs no tracker or forge', async () => {
    const developer = {
      role: 'developer',
      answer: { remaining: ['Strings are not summed.'], assumptions: ['Two terms.'] },
    };
    const clarifier = { role: 'clarifier', answer: { criteria: ['2 + 3 gives 5'] } };
    const settings = {
      tracker: { kind: 'trello', board: 'none' },
      forge: { kind: 'github', repo: 'acme/shop' },
    };
    const project = await makeProject({ script: [clarifier, developer], settings });
    const { stdout } = await project.expect(0, ['flow', request]);
    assert.equal(stepsCalled(project).join(' '), 'clarifier architect developer reviewer');
    assertGoldenPrompt(project, 'flow-clarifier', project.calls()[0]);
    assert.match(
      stdout,
      /Objective\n\n +add\(\) adds\.[^]*Changes[^]*`add\.js`: modified[^]*Proof[^]*1 of 1 met[^]*What remains\n\n +- Strings are not summed\.\n +- Check this assumption: Two terms\./,
    );
    assert.match(stdout, new RegExp(`Proven, on the branch ${branch}`));
    assert.equal(
      git(project.dir, 'rev-parse', branch),
      JSON.parse(project.stored('tickets/flow-1/proof.json')).commit,
    );
    assert.deepEqual([project.branches(project.bare), git(project.dir, 'status', '--short')], [['main'], '']);
    assert.equal((await project.expect(0, ['flow', request, '--json'])).json.ticket.id, 'flow-2');
  });

  it('opens a pull request with --pr, and takes its type from its words', async () => {
    const project = await makeProject({ online: true });
    const { ticket } = (
      await project.expect(0, ['flow', 'Docs: explain add()\n\nFor callers.', '--pr', '--json'])
    ).json;
    const [pull] = project.github.pulls;
    assert.deepEqual(
      [ticket.type, ticket.outcome.url, pull.title],
      ['doc', pull.html_url, 'tflo(flow-1): document add()'],
    );
    assert.match(pull.body, /\[`docs\/guide\/sums\.md`\]\(http[^]*Request: Docs: explain add\(\)/);
    assert.match(ticket.document.text, /## What remains/);
    assert.match(project.calls('writer')[0].prompt, /For callers\./);
    assert.equal(project.trello.card('1').list, 'To-Do');
  });

  it('stops once for an ambiguous request, and goes on with the answer', async () => {
    const project = await makeProject({ script: [{ ...unclear, call: 1 }] });
    assert.match(
      (await project.expect(3, ['flow', request])).stdout,
      /What does the request mean\?\nNumbers or strings\?/,
    );
    assert.match((await project.expect(2, 'answer retry')).stderr, /needs a note/);
    await project.expect(0, ['answer', 'retry', '--note', 'Numbers.']);
    assert.match(
      project.calls('clarifier')[1].prompt,
      /have had their one question[^]*owner-note.*\nNumbers\./,
    );
    assert.match(project.calls('developer')[0].prompt, /owner-note.*\nNumbers\./);
  });

  it('never asks a second time', async () => {
    const project = await makeProject({ script: [unclear] });
    await project.expect(3, ['flow', request]);
    assert.match((await project.expect(1, 'answer continue')).stdout, /Ended, as too vague/);
    assert.deepEqual([stepsCalled(project), project.branches()], [['clarifier', 'clarifier'], ['main']]);
  });

  it('offers no draft when it fails without --pr', async () => {
    const project = await makeProject({ script: [{ role: 'developer', write: wrongFix() }] });
    const { escalation } = (await project.expect(3, ['flow', request, '--json'])).json.ticket;
    assert.deepEqual(
      escalation.options.map(({ id }) => id),
      ['retry', 'replan', 'take-over', 'abort'],
    );
    assert.deepEqual([escalation.ran.command, escalation.ran.exitCode], ['node test.js', 1]);
  });

  it('is finished by resume after a kill', async () => {
    const project = await makeProject();
    await project.run(['flow', request], { env: { TFLO_FAULT: 'after-effect:conclude' } });
    assert.equal((await project.expect(0, 'resume --json')).json.ticket.outcome.kind, 'branch');
    assert.deepEqual([project.calls().length, project.branches()], [4, [branch, 'main']]);
  });

  it('refuses an empty request, and begins nothing', async () => {
    const project = await makeProject();
    assert.match((await project.expect(2, ['flow', ' \n'])).stderr, /The request is empty/);
    assert.equal(project.has('tickets'), false);
  });
});
