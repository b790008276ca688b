import assert from 'node:assert/strict';
import { parseSettings } from '../../src/settings/parse.ts';
import { decidePass } from '../../src/conductor/decide/pass.ts';
import { risksOf } from '../../src/conductor/decide/risks.ts';
import { judgeOnlyTests } from '../../src/gate/rules/only-tests.ts';
import { conductorSetting } from '../../src/model/conductor-settings.ts';
import { simulate } from '../helpers/conductor-simulation.js';

const on = { dispatch: true, merge: true };
const actions = (decisions) => decisions.map(({ action }) => action);
const escalations = ({ data }) =>
  data.posts.filter(({ isEscalation }) => isEscalation).map(({ text }) => text);
const ours = (sim, fields) =>
  sim.openPull({ ticket: { id: String(900 + sim.data.pulls.length) }, ...fields });

describe('a pass over issues', () => {
  it("takes a collaborator's new issue through triage to a reviewed pull request", () => {
    const sim = simulate({ settings: on });
    sim.openIssue('maintainer');
    assert.deepEqual(actions(sim.settle()), [
      'Add needs-triage',
      'Run needs-triage',
      'End needs-triage, and add bug, complexity:small, triaged',
      'Swap triaged for agent',
      'Run agent',
      'End agent, and add review-agent',
      'Run review-agent',
      'End review-agent',
    ]);
  });

  const leftAlone = {
    'dispatching is off': [{ dispatch: false }, {}],
    'it is older than the conductor': [{ triageFrom: 2 }, {}],
    'it was there at the first pass': [{ triageFrom: undefined }, {}],
    'an outsider opened it': [{}, { by: 'outsider' }],
  };
  for (const [why, [settings, fields]] of Object.entries(leftAlone))
    it(`leaves an unlabelled issue alone if ${why}`, () => {
      const sim = simulate({ settings: { ...on, ...settings } });
      Object.assign(sim.openIssue('maintainer'), fields);
      assert.deepEqual(sim.settle(), []);
    });

  it('promotes neither a large issue nor a blocked one, and says why', () => {
    const sim = simulate({ settings: on });
    sim.openIssue('maintainer').size = 'large';
    sim.openIssue('maintainer').blockers = ['1'];
    assert.ok(!actions(sim.settle()).includes('Run agent'));
    assert.deepEqual(
      sim.pass().waiting.map(({ reason }) => reason),
      ['It is large. plan-agent splits it, and agent takes it whole.', 'It is blocked by #1.'],
    );
  });

  it("does not take a planner's parts for new issues", () => {
    const sim = simulate({ settings: on });
    sim.label(sim.openIssue('maintainer'), 'plan-agent', 'maintainer');
    sim.pass();
    sim.openIssue('owner');
    const snapshot = { ...sim.snapshot(), running: ['issue-1'] };
    assert.deepEqual(decidePass(snapshot, sim.data.ledger).decisions, []);
  });

  it('does not put back a label that a person has taken off', () => {
    const sim = simulate({ settings: on });
    const issue = sim.openIssue('maintainer');
    sim.pass();
    sim.unlabel(issue, 'needs-triage');
    assert.deepEqual(sim.settle(), []);
  });

  it('runs a label again that was applied again during its run', () => {
    const sim = simulate();
    const issue = sim.openIssue('maintainer');
    sim.label(issue, 'enrich-agent', 'maintainer');
    sim.pass();
    sim.unlabel(issue, 'enrich-agent');
    sim.label(issue, 'enrich-agent', 'maintainer');
    assert.deepEqual(actions(sim.settle()), ['End enrich-agent', 'Run enrich-agent', 'End enrich-agent']);
  });

  it('starts nothing for a label that a lagging list still shows after its run', () => {
    const sim = simulate();
    const issue = sim.openIssue('maintainer');
    sim.label(issue, 'plan-agent', 'maintainer');
    const shown = new Map(issue.labels);
    sim.settle();
    issue.labels = shown;
    assert.deepEqual(sim.settle(), []);
  });

  it('enriches before it promotes, with that chain on', () => {
    const sim = simulate({ settings: { ...on, chains: { 'needs-triage': 'enrich-agent' } } });
    sim.openIssue('maintainer');
    assert.deepEqual(
      actions(sim.settle())
        .filter((action) => action.startsWith('Run'))
        .slice(0, 3),
      ['Run needs-triage', 'Run enrich-agent', 'Run agent'],
    );
  });

  it('starts no more than it has room for, and what failed to begin goes last', () => {
    const sim = simulate({ settings: { parallel: 1 } });
    for (const issue of [sim.openIssue('maintainer'), sim.openIssue('maintainer')])
      sim.label(issue, 'agent', 'owner');
    const started = (ledger) => decidePass(sim.snapshot(), ledger).decisions.map(({ on }) => on.id);
    assert.deepEqual(started(sim.data.ledger), ['1']);
    sim.pass();
    sim.data.work = {};
    sim.data.pulls.length = 0;
    assert.deepEqual(started(sim.data.ledger), ['1']);
    sim.data.ledger.items['issue-1'].run.problem = 'It cannot be read.';
    assert.deepEqual(started(sim.data.ledger), ['2']);
  });

  it("forgets another board's issues", () => {
    const sim = simulate({ settings: on });
    sim.openIssue('maintainer');
    sim.pass();
    assert.deepEqual(Object.keys(sim.data.ledger.items), ['issue-1']);
    const snapshot = { ...sim.snapshot(), board: { source: 'another', issues: [] } };
    assert.deepEqual(decidePass(snapshot, sim.data.ledger).ledger.items, {});
  });
});

describe('a pass over pull requests', () => {
  const merges = (sim) =>
    sim
      .settle()
      .filter(({ action }) => action === 'Merge it')
      .map(({ on }) => Number(on.id));

  it('merges the oldest first, passes over a blocked one, and takes a stack from the bottom', () => {
    const sim = simulate({ settings: on });
    const pulls = [ours(sim), ours(sim, { base: 'branch-4' }), ours(sim), ours(sim)];
    pulls[1].ticket.parent = 4;
    for (const pull of pulls) sim.review(pull, 'maintainer', true);
    sim.label(pulls[0], 'needs-human', 'outsider');
    assert.deepEqual(merges(sim), [3, 4, 2]);
  });

  it('merges nothing with merging off, and touches no pull request that nobody gave it', () => {
    const sim = simulate({ settings: { dispatch: true } });
    const [mine, theirs] = [ours(sim), sim.openPull()];
    sim.label(mine, 'merge-ready', 'maintainer');
    sim.ci(theirs, 'failed');
    sim.review(theirs, 'owner', false);
    sim.wait(1000);
    assert.deepEqual(
      sim.settle().map(({ on, action }) => `${on.id} ${action}`),
      ['1 Escalate'],
    );
  });

  for (const hasPushRecord of [true, false])
    it(`removes merge-ready when a push changes the diff, ${hasPushRecord ? 'with' : 'without'} a record of pushes`, () => {
      const sim = simulate({ settings: on, hasPushRecord });
      const pull = ours(sim);
      sim.pass();
      sim.label(pull, 'merge-ready', 'owner');
      sim.push(pull, false);
      assert.deepEqual(actions(sim.settle()), ['Remove merge-ready']);
      sim.label(pull, 'merge-ready', 'owner');
      assert.deepEqual(merges(sim), [1]);
    });

  it('takes its own label for no approval after a close and a reopening, or a new name for the repository', () => {
    const forget = {
      reopened(sim, pull) {
        sim.close(pull);
        sim.settle();
        sim.close(pull);
      },
      renamed: (sim) => void (sim.data.ledger.repo = 'its old name'),
    };
    for (const change of Object.values(forget)) {
      const sim = simulate({ settings: on });
      const pull = ours(sim);
      sim.review(pull, 'maintainer', true);
      sim.pass();
      sim.dismiss(pull, 'maintainer');
      sim.settle();
      change(sim, pull);
      assert.deepEqual(merges(sim), []);
    }
  });

  it('keeps an approval through a rebase, but waits for CI to begin again', () => {
    const sim = simulate({ settings: on });
    const pull = ours(sim);
    sim.ci(pull, 'pending');
    sim.label(pull, 'merge-ready', 'maintainer');
    sim.pass();
    sim.push(pull, true);
    assert.deepEqual(sim.settle(), []);
    sim.ci(pull, 'passed');
    assert.deepEqual(merges(sim), [1]);
  });

  it('takes no approval for a diff that a change of base has made another', () => {
    const sim = simulate({ settings: on });
    const pull = ours(sim);
    sim.pass();
    sim.review(pull, 'maintainer', true);
    Object.assign(pull, { base: 'release', diff: 'far more' });
    assert.deepEqual(sim.settle(), []);
  });

  it("lets the agent's review stand in for a person's only by the chain, and never for a risk", () => {
    const chains = { 'review-agent': 'merge-ready' };
    for (const [settings, risks, expected] of [
      [{}, [], []],
      [{ chains }, [], [1]],
      [{ chains }, ['It adds a dependency: x.'], []],
    ]) {
      const sim = simulate({ settings: { ...on, ...settings } });
      sim.label(ours(sim, { risks }), 'review-agent', 'maintainer');
      assert.deepEqual(merges(sim), expected);
    }
  });

  it('holds one that the reviewer keeps refusing, after three reworks', () => {
    const sim = simulate({ settings: on });
    const pull = ours(sim, { isFlawed: true });
    sim.label(pull, 'review-agent', 'maintainer');
    assert.equal(actions(sim.settle()).filter((action) => action === 'Run needs-rework').length, 3);
    assert.deepEqual([...pull.labels.keys()], ['needs-human']);
    sim.unlabel(pull, 'needs-human');
    assert.deepEqual(sim.settle(), []);
  });

  it("reworks nothing for an outsider's request, nor while checks still run", () => {
    const sim = simulate({ settings: on });
    const pull = ours(sim);
    sim.review(pull, 'outsider', false);
    sim.ci(pull, 'failed', 'pending');
    assert.deepEqual(sim.settle(), []);
  });
});

describe('what a pass escalates', () => {
  const cases = {
    'CI that has been red for a day, pending spells included'(sim) {
      const pull = sim.openPull();
      sim.label(pull, 'needs-rework', 'maintainer');
      for (const status of ['failed', 'pending', 'failed']) {
        sim.ci(pull, status);
        sim.pass();
        sim.wait(11);
      }
      return /red for 24 hours/;
    },
    'a job with no result after six hours'(sim) {
      sim.label(sim.openIssue('maintainer'), 'agent', 'maintainer');
      sim.pass();
      Object.assign(Object.values(sim.data.work)[0], {
        phase: 'implementing',
        outcome: undefined,
        hold: { kind: 'paused' },
      });
      sim.wait(5.9);
      assert.deepEqual(sim.settle(), []);
      sim.wait(0.2);
      return /no result for 6 hours/;
    },
    'a pull request that has been idle for three days'(sim) {
      ours(sim);
      sim.wait(71);
      assert.deepEqual(sim.settle(), []);
      sim.wait(1);
      return /Nothing has happened to it for 3 days/;
    },
    'an approved head on which CI never runs'(sim) {
      const pull = ours(sim);
      sim.ci(pull, 'pending');
      sim.review(pull, 'maintainer', true);
      sim.pass();
      sim.push(pull, true);
      assert.deepEqual(sim.settle(), []);
      sim.wait(1);
      return /CI ran on an earlier commit/;
    },
    "an outsider's objection to what is approved"(sim) {
      const pull = ours(sim);
      sim.review(pull, 'maintainer', true);
      sim.review(pull, 'outsider', false);
      return /Dismiss that review/;
    },
    'an issue whose blocker nobody works on'(sim) {
      sim.label(Object.assign(sim.openIssue('maintainer'), { blockers: ['2'] }), 'agent', 'maintainer');
      sim.openIssue('outsider');
      sim.wait(73);
      return /Issue #1.*Nothing has happened/;
    },
    'a new dependency'(sim) {
      ours(sim, { risks: ['It adds a dependency: left-pad.'] });
      return /left-pad/;
    },
    'a queue in which nothing can merge'(sim) {
      for (const pull of [ours(sim), ours(sim, { isDraft: true })])
        sim.label(pull, 'merge-ready', 'maintainer');
      sim.label(sim.data.pulls[0], 'needs-human', 'maintainer');
      return /Nothing in the merge queue can merge\. #1: It is held by needs-human\. #2: It is a draft/;
    },
  };
  for (const [name, arrange] of Object.entries(cases))
    it(`${name}, once`, () => {
      const sim = simulate({ settings: on });
      const expected = arrange(sim);
      assert.deepEqual(actions(sim.settle()), ['Escalate']);
      sim.wait(1);
      assert.deepEqual(sim.settle(), []);
      assert.equal(escalations(sim).length, 1);
      assert.match(escalations(sim)[0], expected);
    });
});

describe('a blocked queue', () => {
  it('is not reported again because another pull request has passed through it', () => {
    const sim = simulate({ settings: on });
    sim.label(ours(sim, { isDraft: true }), 'merge-ready', 'maintainer');
    sim.settle();
    sim.label(ours(sim), 'merge-ready', 'maintainer');
    assert.ok(!actions(sim.settle()).includes('Escalate'));
    assert.deepEqual([sim.data.pulls[1].state, escalations(sim).length], ['merged', 1]);
  });
});

describe('the risks of a change', () => {
  const { escalate } = conductorSetting.parse({});
  const manifests = [
    [
      'package.json',
      '{"name":"a","dependencies":{"old":"1"}}',
      '{"name":"b","dependencies":{"old":"2"},"devDependencies":{"new":"1"}}',
    ],
    ['api/requirements-dev.txt', 'old==1\n', '# a note\r\nOld>=2\r\nnew[extra]~=1\r\n-r base.txt\r\n'],
    [
      'pyproject.toml',
      '[project]\ndependencies = ["old"]\n',
      '[project]\nname = "x"\ndependencies = [\n  "old[a]>=2", # why\n  "new; python_version < \'3\'",\n]\nkeywords = ["no"]\n',
    ],
    ['pyproject.toml', '', '[project.optional-dependencies]\ndev = ["new>=1"]\n'],
    [
      'Cargo.toml',
      '[dependencies]\nold = "1"\n',
      '[package]\nedition = "2021"\n[dependencies]\nold = "2"\n[dependencies.new]\nversion = "1"\n',
    ],
    [
      'go.mod',
      'module x\nrequire old v1.0.0\n',
      'module x\nrequire (\n\told v1.1.0\n\tnew v1.0.0\n\tother v1.0.0 // indirect\n)\n',
    ],
    ['Gemfile', "gem 'old'\n", "gem 'old', '~> 2'\n  gem \"new\"\n"],
  ];
  for (const [path, before, after] of manifests)
    it(`names the new dependency in ${path}, and not the bumped one`, () =>
      assert.deepEqual(risksOf([], [{ path, before, after }], escalate), ['It adds a dependency: new.']));

  it('counts deleted files and lost lines, unless those are turned off', () => {
    const deleted = (count, removed) =>
      Array.from({ length: count }, () => ({ change: 'deleted', added: 0, removed }));
    const count = (files, changes) => risksOf(files, [], { ...escalate, ...changes }).length;
    assert.deepEqual([count(deleted(19, 1)), count(deleted(20, 1)), count(deleted(1, 1000))], [0, 1, 1]);
    assert.equal(count([{ change: 'modified', added: 5000, removed: 5000 }]), 0);
    assert.equal(count(deleted(50, 1000), { deletedFiles: 0, deletedLines: 0 }), 0);
    const [path, before, after] = manifests[0];
    assert.deepEqual(risksOf([], [{ path, before, after }], { ...escalate, newDependencies: false }), []);
  });
});

describe("the conductor's settings", () => {
  const refused = [
    [{ chains: { 'enrich-agent': 'enrich-agent' } }, /feeds itself: enrich-agent → enrich-agent/],
    [{ chains: { 'enrich-agent': 'plan-agent', 'plan-agent': 'enrich-agent' } }, /feeds itself/],
    [{ chains: { agent: 'needs-triage' } }, /feeds itself: agent → needs-triage → agent/],
    [
      { chains: { 'review-agent': 'needs-rework' } },
      /feeds itself: review-agent → needs-rework → review-agent/,
    ],
    [{ chains: { agent: 'merge-ready' } }, /would approve nothing/],
    [{ chains: { 'plan-agent': 'review-agent' } }, /from an issue to a label that is not for one/],
    [{ labels: { agent: 'Triaged' } }, /would have the same name/],
    [{ labels: { agnet: 'ai' } }, /is not a setting/],
  ];
  for (const [conductor, cause] of refused)
    it(`refuses ${JSON.stringify(conductor)}`, () =>
      assert.match(parseSettings(JSON.stringify({ conductor })).cause, cause));

  it('refuses to have tflo open its pull requests with merge-ready, by any name', () => {
    const settings = { conductor: { labels: { 'merge-ready': 'ship' } }, pullRequest: { labels: ['Ship'] } };
    assert.match(parseSettings(JSON.stringify(settings)).cause, /approve its own work/);
  });

  it("takes both chains that ship, and instructions for the conductor's roles", () => {
    const chains = { 'needs-triage': 'enrich-agent', 'review-agent': 'merge-ready' };
    const parsed = parseSettings(
      JSON.stringify({ conductor: { chains }, roles: { triager: { tier: 'deep' } } }),
    );
    assert.deepEqual(
      [parsed.conductor.chains, parsed.conductor.dispatch, parsed.conductor.merge],
      [chains, false, false],
    );
  });
});

describe('the rule only-tests', () => {
  it('refuses code and check settings, also inside a file that holds tests', () => {
    const kinds = {
      'a.test.js': ['test'],
      'fixture.json': ['support'],
      'a.js': ['code'],
      'lib.rs': ['test', 'code'],
      'jest.config.js': ['setting'],
    };
    const { findings } = judgeOnlyTests(Object.entries(kinds).map(([path, each]) => ({ path, kinds: each })));
    assert.deepEqual(
      findings.map(({ file }) => file),
      ['a.js', 'lib.rs', 'jest.config.js'],
    );
  });
});
