import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseSettings } from '../../src/settings/parse.ts';
import { entrySchema } from '../../src/model/entry.ts';
import { findStep } from '../../src/model/steps.ts';
import { builtInPlaybooks, playbookFor, skillPlaybook } from '../../src/playbooks/catalogue.ts';
import { findConflicts, groupName, independentGroups } from '../../src/playbooks/parts.ts';
import {
  claim,
  resultEvent,
  effectResults,
  run,
  send,
  pendingMainEffects,
} from '../helpers/state-machine.js';

const done = (facts) => ({ ...effectResults['run-step'][0], facts });
const objected = effectResults['run-step'].find(({ type }) => type === 'step-objected');
const restart = (entry) => send(entrySchema.parse(JSON.parse(JSON.stringify(entry))), { type: 'resume' });
const timesRun = (entries, step) =>
  entries.filter((entry) => entry.step === step && /^step-/.test(entry.event)).length;

describe('sending work back', () => {
  const skill = { kind: 'skill', card: undefined, playbook: skillPlaybook({ playbooks: {} }) };
  const loops = [
    ['tester', {}, { architect: 2, developer: 0 }],
    ['validate', skill, { research: 3, create: 0 }],
    ['check', skill, { research: 1, create: 3, test: 3, document: 0 }],
  ];
  for (const [objector, work, counts] of loops) {
    it(`from ${objector} stops at its bound, with a restart after each objection`, () => {
      const entries = [claim(work)];
      while (entries.at(-1).to !== 'escalated') {
        const next = run(restart(entries.at(-1)), ({ step }) => (step === objector ? objected : undefined));
        entries.push(...next.slice(0, next.findIndex(({ event }) => event === 'step-objected') + 1));
      }
      assert.deepEqual(
        Object.fromEntries(Object.keys(counts).map((step) => [step, timesRun(entries, step)])),
        counts,
      );
      assert.equal(entries.at(-1).state.escalation.reason, 'disagreement');
    });
  }

  it('gets no extra rounds from an enclosing loop', () => {
    const entries = run(claim(skill), ({ step }) =>
      ['structure', 'check'].includes(step) ? objected : undefined,
    );
    assert.deepEqual([timesRun(entries, 'create'), timesRun(entries, 'check')], [5, 3]);
  });
});

describe('any playbook that loads', () => {
  const roles = Object.fromEntries(['reads', 'edits'].map((name) => [name, { instructions: 'a.md' }]));
  const name = (index) => `step-${'abcdefgh'[index]}`;
  const own = fc.record({
    writes: fc.boolean(),
    divides: fc.boolean(),
    skips: fc.boolean(),
    back: fc.option(fc.record({ to: fc.nat(), times: fc.integer({ min: 1, max: 2 }), goesOn: fc.boolean() })),
  });
  const stepOf = ({ writes, divides, skips, back }, index) => ({
    id: name(index),
    role: writes ? 'edits' : 'reads',
    writes,
    produces: `${name(index)}.md`,
    reads: ['brief.md'],
    ...(skips && { unless: ['simple'] }),
    ...(back
      ? {
          back: {
            ...back,
            to: ['clarifier', 'architect', ...[...Array(index).keys()].map(name)][back.to % (index + 2)],
          },
        }
      : divides && { each: writes ? 'groups' : 'areas' }),
  });

  it('terminates whatever its steps report, and never lets two write in one worktree', () => {
    const property = fc.property(
      fc.array(own, { maxLength: 5 }),
      fc.infiniteStream(fc.nat(59)),
      (drawn, dice) => {
        const last = [
          { role: 'reads', produces: 'last.md' },
          { role: 'edits', writes: true },
        ];
        const steps = [{ role: 'clarifier' }, { role: 'architect' }, ...drawn.map(stepOf), ...last];
        const settings = parseSettings(JSON.stringify({ roles, playbooks: { code: { steps } } }));
        assert.equal(settings.cause, undefined);
        const roll = (sides) => dice.next().value % sides;
        let entry = claim({ playbook: playbookFor(settings, 'code'), card: undefined });
        for (let count = 0; entry.to !== 'escalated' && entry.to !== 'idle'; count++) {
          assert.ok(count < 2000, 'It never comes to rest');
          const pending = pendingMainEffects(entry);
          const running = pending.map(({ effect }) => findStep(entry.state, effect.step));
          const inTicketWorktree = running.filter(
            (step) => step?.writes && (!step.part || entry.state.steps[step.id].isInTurn),
          );
          assert.ok(inTicketWorktree.length === 0 || pending.length === 1);
          assert.ok(pending.length > 0, 'It is stranded');
          const index = roll(pending.length);
          entry = send(
            entry,
            resultEvent(pending[index], reportOf(pending[index].effect, running[index], entry.state, roll)),
          );
        }
      },
    );
    fc.assert(property, { seed: 4, numRuns: 150 });
  });

  function reportOf({ kind }, step, { steps }, roll) {
    const some = () => ['x', 'y', 'z'].slice(roll(3));
    if (kind === 'run-gate') return effectResults[kind][1 + roll(2)];
    if (!step) return effectResults[kind][0];
    if (step.joins && step.writes && step.joins.every((id) => !steps[id].isInTurn) && roll(2) === 0)
      return { type: 'parts-clashed', parts: step.joins.slice(1), files: [] };
    if (step.role === 'clarifier') return done({ complexity: roll(2) ? 'simple' : 'complex', areas: some() });
    if (step.role === 'architect') return done({ groups: some() });
    return step.back && roll(2) === 0 ? objected : done();
  }
});

describe("a repository's playbooks and roles", () => {
  const load = (steps, more = {}, roles = {}) =>
    parseSettings(JSON.stringify({ roles, playbooks: { code: { steps, ...more } } }, null, 1));
  const [clarifier, architect, developer] = ['clarifier', 'architect', 'developer'].map((role) => ({ role }));
  const tester = (back) => ({ role: 'tester', back });
  const refused = [
    [
      load([architect, tester({ to: 'architect' }), developer]),
      /line 11: step 2 of the playbook "code" has a loop with no bound/,
    ],
    [load([architect, tester({ to: 'architect', times: 99 }), developer]), /times" must be at most 5/],
    [
      load([architect, tester({ to: 'developer', times: 1 }), developer]),
      /goes back to "developer", which is no earlier step/,
    ],
    [load([architect, tester(), developer]), /can object, but has no way back/],
    [load([clarifier, { ...architect, back: { to: 'clarifier', times: 1 } }, developer]), /never objects/],
    [
      load([{ ...developer, reads: ['story.md'] }, { action: 'story' }]),
      /reads story\.md, which no earlier step produces/,
    ],
    [load([clarifier, { ...developer, reads: ['breif.md'] }]), /Did you mean "brief\.md"/],
    [load([{ ...developer, reads: ['../x.md'] }]), /must be a file name/],
    [load([{ ...clarifier, produces: 'pull-request.md' }, developer]), /tflo's own/],
    [load([clarifier, { ...developer, unless: ['simple'] }]), /writes for a simple ticket/],
    [load([clarifier]), /has no step that writes/],
    [load([{ role: 'develper' }]), /no instructions[^]*Did you mean "developer"/],
    [load([developer, developer]), /has the id "developer" of an earlier one/],
    [load([developer, { role: 'reviewer' }]), /part of the gate/],
    [load([{}, developer]), /either a "role" or an "action"/],
    [load([{ ...architect, writes: true }]), /cannot change whether "architect" writes/],
    [load([{ ...developer, each: 'groups' }]), /needs a plan/],
    [load([{ ...developer, unless: ['simple'] }]), /depends on the clarifier's brief/],
    [load([developer, { role: 'skill-ideator' }]), /is for skills/],
    [load([{ ...developer, writs: true }]), /Did you mean "writes"/],
    [load([developer], { retryFrom: 'nowhere' }), /has no step "nowhere"/],
    [
      load([developer], {}, { reviwer: {} }),
      /the role "reviwer" is in no playbook[^]*Did you mean "reviewer"/,
    ],
    [load([developer], {}, { reviewer: { agent: { kind: 'claud' } } }), /Did you mean "claude"/],
    [load([developer], {}, { developer: { deny: ['rm (x)'] } }), /first words of a command/],
    [parseSettings(JSON.stringify({ playbooks: { mine: { steps: [developer] } } })), /would never be used/],
    ...['../skills', '/skills', '.git/hooks'].map((dir) => [
      parseSettings(JSON.stringify({ skills: { dir } })),
      /inside the project/,
    ]),
  ];
  for (const [{ kind, cause, fix }, problem] of refused) {
    it(`are refused as they load: ${problem.source}`, () => {
      assert.equal(kind, 'settings');
      assert.match(`${cause} ${fix}`, problem);
    });
  }

  it('may be copies of the built-in ones', () => {
    const settings = parseSettings(JSON.stringify({ playbooks: builtInPlaybooks }));
    assert.equal(settings.cause, undefined);
    assert.deepEqual(skillPlaybook(settings), skillPlaybook({ playbooks: {} }));
  });
});

describe("a plan's independent groups", () => {
  const cases = [
    ['a:x.js b:y.js a:z.js', ['a', 'b']],
    ['a:x.js b:y.js c:./X.js,y.js d:z.js', ['a, b, c', 'd']],
    ['a:src/ b:src/y.js c:src2/y.js', ['a, b', 'c']],
    ['a:x.js b:', ['a, b']],
    ['a:1 b:2 c:3 d:4 e:5', ['a', 'b', 'c', 'd, e']],
  ];
  for (const [plan, groups] of cases) {
    it(`of ${plan} are ${groups.join(' and ')}`, () => {
      const steps = plan
        .split(' ')
        .map((text) => ({ group: text[0], files: text.slice(2).split(',').filter(Boolean) }));
      assert.deepEqual(independentGroups({ steps }).map(groupName), groups);
    });
  }

  it('conflict where a later one changed a file or folder of one that was joined', () => {
    const parts = [['a.js', 'lib'], ['A.js', 'b.js'], ['b.js'], ['lib/c.js']].map((files) => ({ files }));
    assert.deepEqual(findConflicts(parts), {
      joinable: [parts[0], parts[2]],
      files: ['A.js', 'lib/c.js'],
    });
  });
});
