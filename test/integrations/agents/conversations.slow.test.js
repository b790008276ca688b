// Which steps share a conversation, shown through tflo's commands with the scripted ACP agent.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { clarifierSays, stepsCalled } from '../../helpers/playbooks.js';
import { closeProjects, makeProject, wrongFix } from '../../helpers/project.js';
import { projectRoot } from '../../helpers/scratch.js';

const ticketText = 'add() subtracts.\n';
const twoSteps = { code: { steps: [{ role: 'clarifier' }, { role: 'developer' }] } };

async function projectWith(script, { mood = 'usual', ...settings } = {}) {
  const project = await makeProject({ script });
  const program = path.join(projectRoot, 'test/doubles/acp-conversations.js');
  const models = { fast: 'small', standard: 'medium', deep: 'large' };
  const command = [process.execPath, program, project.agentFolder, mood];
  project.setSettings({ agent: { kind: 'acp', command, models }, ...settings });
  return project;
}

/** Lists each call as its role, its conversation (counted from 1) and its model. */
function turnsOf(project) {
  const sessions = [...new Set(project.calls().map(({ session }) => session))];
  return project
    .calls()
    .map(({ role, session, model }) => `${role} ${sessions.indexOf(session) + 1} ${model}`);
}

const hasTicket = (prompt) => prompt.includes('name="ticket"') && prompt.includes(ticketText);

describe('a ticket’s conversation', () => {
  afterEach(closeProjects);

  it('has one model and one research step, is told the ticket once, and is hidden from the reviewer', async () => {
    const project = await projectWith([clarifierSays('standard', ['add.js', 'test.js'])]);
    const { json, all } = await project.expect(0, 'start --json');
    const roles = ['clarifier', 'researcher', 'architect', 'tester', 'developer'];
    assert.deepEqual(turnsOf(project), [...roles.map((role) => `${role} 1 medium`), 'reviewer 2 medium']);
    const [developer, reviewer] = project.calls().slice(-2);
    assert.deepEqual([...developer.history, developer.prompt].map(hasTicket), [
      true,
      false,
      false,
      false,
      false,
    ]);
    assert.deepEqual(reviewer.history, []);
    assert.deepEqual(
      project.calls().map(({ mode }) => mode),
      ['plan', 'plan', 'plan', 'plan', 'work', 'plan'],
    );
    // The agent reports the cost of all its turns, and replays them when it loads the session.
    assert.equal(json.ticket.usage.usd, 6 * 0.25);
    assert.doesNotMatch(all + project.stored('tickets/1/transitions.jsonl'), /Replayed|old answer/);
  });

  it('goes on through an answer, a retry and a follow-up', async () => {
    const script = [
      { role: 'developer', call: 1, write: {}, answer: { status: 'impossible' } },
      { role: 'developer', call: 2, write: wrongFix() },
      {
        role: 'developer',
        call: 4,
        write: { 'add.js': 'module.exports = (a, b) => a + b; // Adds.\n' },
        answer: { replies: [{ number: 1, text: 'It has one now.' }] },
      },
    ];
    const project = await projectWith(script, { playbooks: twoSteps });
    await project.expect(3, 'start');
    await project.expect(0, ['answer', 'retry', '--note', 'Use a plus.']);
    await project.expect(0, ['rework', '1', '--note', 'Add a comment.']);
    assert.deepEqual(turnsOf(project), [
      ...['clarifier 1 medium', ...Array(3).fill('developer 1 medium'), 'reviewer 2 medium'],
      ...['developer 1 medium', 'reviewer 3 medium'],
    ]);
    const [first, answered, retried, followUp] = project.calls('developer');
    assert.match(answered.prompt, /Use a plus\./);
    assert.match(retried.prompt, /Why the gate refused/);
    assert.match(followUp.prompt, /Add a comment\./);
    assert.equal([...followUp.history, followUp.prompt].filter(hasTicket).length, 1);
    assert.notEqual(followUp.cwd, first.cwd);
    assert.ok(followUp.prompt.includes(`Your working folder is now \`${followUp.cwd}\``));
  });

  it('is left for a fresh one, a tier up, at the last attempt', async () => {
    const script = [1, 2].map((attempt) => ({ role: 'developer', attempt, write: wrongFix(attempt) }));
    const project = await projectWith(script, { playbooks: twoSteps });
    await project.expect(0, 'start');
    assert.deepEqual(turnsOf(project).slice(1), [
      ...['developer 1 medium', 'developer 1 medium', 'developer 2 large', 'reviewer 3 medium'],
    ]);
    assert.ok(hasTicket(project.calls('developer')[2].prompt));
  });

  for (const [what, script, settings, expected] of [
    [
      'a role with its own tier',
      [],
      { roles: { architect: { tier: 'deep' } } },
      ['clarifier 1 medium', 'architect 2 large', 'developer 1 medium', 'reviewer 3 medium'],
    ],
    [
      'any role when the effort is thorough',
      [],
      { effort: 'thorough' },
      ['clarifier 1 large', 'architect 2 large', 'developer 3 small', 'reviewer 4 medium'],
    ],
    [
      'the later roles of a complex ticket',
      [clarifierSays('complex')],
      {},
      ['clarifier 1 medium', 'architect 2 large', 'developer 3 large', 'reviewer 4 medium'],
    ],
    [
      'any role of an agent that cannot load a session',
      [],
      { mood: 'forgetful' },
      ['clarifier 1 medium', 'architect 2 medium', 'developer 3 medium', 'reviewer 4 medium'],
    ],
  ]) {
    it(`is not continued by ${what}`, async () => {
      const steps = ['clarifier', 'architect', 'developer'].map((role) => ({ role }));
      const project = await projectWith(script, { playbooks: { code: { steps } }, ...settings });
      await project.expect(0, 'start');
      assert.deepEqual(turnsOf(project), expected);
      for (const { history, prompt } of project.calls())
        assert.equal(hasTicket(prompt), history.length === 0);
    });
  }

  it('starts cold, with no failure, when it has been deleted', async () => {
    const script = [{ role: 'developer', call: 1, write: {}, answer: { status: 'impossible' } }];
    const project = await projectWith(script, { playbooks: twoSteps });
    await project.expect(3, 'start');
    rmSync(path.join(project.agentFolder, 'sessions'), { recursive: true });
    await project.expect(0, 'answer retry');
    assert.deepEqual(turnsOf(project).slice(1, 3), ['developer 1 medium', 'developer 2 medium']);
    assert.ok(hasTicket(project.calls('developer')[1].prompt));
    assert.doesNotMatch(project.stored('tickets/1/transitions.jsonl'), /no such session/);
  });

  it('starts cold, with no failure, when it has grown too long', async () => {
    const script = [{ role: 'developer', call: 1, error: 'The prompt is too long.' }];
    const project = await projectWith(script, { playbooks: twoSteps });
    await project.expect(0, 'start');
    assert.deepEqual(turnsOf(project).slice(1, 3), ['developer 1 medium', 'developer 2 medium']);
    assert.ok(hasTicket(project.calls('developer')[1].prompt));
    assert.doesNotMatch(project.stored('tickets/1/transitions.jsonl'), /prompt is too long/);
  });

  it('takes a message in mid-turn as its next prompt', async () => {
    const project = await projectWith([{ role: 'developer', call: 1, holds: true }], { playbooks: twoSteps });
    const running = project.expect(0, 'start');
    await project.called('developer');
    await project.expect(0, ['tell', 'Keep it on one line.']);
    await running;
    assert.deepEqual(stepsCalled(project), ['clarifier', 'developer', 'developer', 'reviewer']);
    const [held, told] = project.calls('developer');
    assert.equal(told.session, held.session);
    assert.match(told.prompt, /^## New comments[^]*Keep it on one line\./);
  });
});
