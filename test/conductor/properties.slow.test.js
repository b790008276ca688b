// Seeded runs of the pass among people who label, push, review and edit at random, with crashes between.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { simulate } from '../helpers/conductor-simulation.js';

const collaborators = ['owner', 'maintainer'];
const person = fc.constantFrom('owner', 'owner', 'maintainer', 'outsider');
const which = fc.nat(2);
const pullLabel = fc.constantFrom(
  ...'merge-ready merge-ready merge-ready needs-human needs-restack needs-rework review-agent'.split(' '),
);
const issueLabel = fc.constantFrom(
  ...'agent docs-agent needs-triage triaged enrich-agent security-agent needs-human'.split(' '),
);
const status = fc.constantFrom('passed', 'passed', 'passed', 'pending', 'failed');
const move = (weight, name, ...parts) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...parts) });

const passes = [
  move(8, 'pass'),
  move(2, 'crash', fc.integer({ min: 1, max: 5 })),
  move(1, 'wait', fc.nat(100)),
];
const onPulls = [
  move(3, 'labelPull', which, pullLabel, person),
  move(2, 'unlabelPull', which, pullLabel),
  move(3, 'push', which, fc.boolean()),
  move(4, 'review', which, person, fc.constantFrom(true, true, true, false)),
  move(1, 'retarget', which),
  move(1, 'close', which),
  move(3, 'dismiss', which, person),
  move(4, 'ci', which, status, status),
];
const onIssues = [
  move(5, 'labelIssue', which, issueLabel, person),
  move(1, 'unlabelIssue', which, issueLabel),
  move(3, 'edit', which),
];

const setUps = fc.record({
  isApp: fc.boolean(),
  hasPushRecord: fc.boolean(),
  dispatch: fc.boolean(),
  chains: fc
    .subarray([
      ['review-agent', 'merge-ready'],
      ['needs-triage', 'enrich-agent'],
    ])
    .map(Object.fromEntries),
  pulls: fc.array(fc.constantFrom('ours', 'ours', 'flawed', 'theirs', 'fork', 'draft'), {
    minLength: 3,
    maxLength: 3,
  }),
});

function play({ isApp, hasPushRecord, dispatch, chains, pulls }, moves, onStart) {
  const sim = simulate({ isApp, hasPushRecord, settings: { dispatch, merge: true, chains }, onStart });
  const { data } = sim;
  for (const by of ['maintainer', 'outsider', 'outsider']) sim.openIssue(by);
  for (const [index, kind] of pulls.entries()) {
    const isOurs = ['ours', 'flawed', 'draft'].includes(kind);
    sim.openPull({
      ticket: isOurs ? { id: `${100 + index}` } : undefined,
      isFlawed: kind === 'flawed',
      isFork: kind === 'fork',
      isDraft: kind === 'draft',
    });
  }
  const onPull =
    (act) =>
    (index, ...rest) =>
      data.pulls[index].state === 'open' && act(data.pulls[index], ...rest);
  const onIssue =
    (act) =>
    (index, ...rest) =>
      act(data.issues[index], ...rest);
  const acts = {
    pass: () => sim.pass(),
    crash: (dieAfter) => sim.pass({ dieAfter }),
    wait: sim.wait,
    retarget: onPull(sim.retarget),
    close: (index) => sim.close(data.pulls[index]),
    ...{ labelPull: onPull(sim.label), unlabelPull: onPull(sim.unlabel), push: onPull(sim.push) },
    ...{ review: onPull(sim.review), dismiss: onPull(sim.dismiss), ci: onPull(sim.ci) },
    ...{ labelIssue: onIssue(sim.label), unlabelIssue: onIssue(sim.unlabel), edit: onIssue(sim.editIssue) },
  };
  for (const [name, ...rest] of moves) acts[name](...rest);
  return sim;
}

function check(moves, property, numRuns = 600) {
  const sequence = fc.array(fc.oneof(...passes, ...moves), { minLength: 10, maxLength: 50 });
  fc.assert(fc.property(setUps, sequence, property), { seed: 20_240_229, numRuns });
}

describe('the pass, among people who act at random', () => {
  it('merges nothing unapproved, red, held or moved since its approval', () => {
    const merges = { byReview: 0, byLabel: 0, byAgent: 0 };
    check(
      onPulls,
      (setUp, moves) => {
        play(setUp, moves, (pull, job) => {
          if (job !== 'merge') return;
          const ready = pull.labels.get('merge-ready');
          const reviews = [...pull.reviews];
          const approvals = {
            byReview: reviews.some(
              ([by, { approves, diff }]) => collaborators.includes(by) && approves && diff === pull.diff,
            ),
            byLabel: collaborators.includes(ready.by) && ready.diff === pull.diff,
            byAgent: 'review-agent' in setUp.chains && pull.agentSaid === pull.diff,
          };
          assert.ok(Object.values(approvals).includes(true), 'nobody approved this diff');
          assert.notEqual(ready.by, 'outsider');
          assert.ok(
            reviews.every(([, { approves }]) => approves),
            'changes are requested',
          );
          assert.ok(
            pull.checks.every(({ status }) => status === 'passed'),
            'it is not green',
          );
          assert.ok(
            !['needs-human', 'needs-restack', 'needs-rework'].some((name) => pull.labels.has(name)),
            'it is held',
          );
          assert.ok(!pull.isFork && !pull.isDraft);
          for (const [way, holds] of Object.entries(approvals)) merges[way] += Number(holds);
        }).settle();
      },
      1200,
    );
    assert.ok(
      Object.values(merges).every((count) => count >= 10),
      `too few merges to show anything: ${JSON.stringify(merges)}`,
    );
  });

  it("takes no label of tflo's own for an approval, though the account is a collaborator's", () => {
    let withdrawn = 0;
    check(onPulls, (setUp, moves) => {
      let isWithdrawn = false;
      const sim = play({ ...setUp, chains: {} }, moves, (pull, job) => {
        if (isWithdrawn && job === 'merge') assert.notEqual(pull.labels.get('merge-ready').by, 'tflo');
      });
      const open = sim.data.pulls.filter(({ state }) => state === 'open');
      for (const pull of open) {
        sim.ci(pull, 'passed');
        sim.review(pull, 'maintainer', true);
      }
      sim.pass({ dieAfter: moves.length % 4 || Infinity });
      for (const pull of open) pull.reviews.clear();
      withdrawn += open.filter(
        ({ labels, state }) => state === 'open' && labels.get('merge-ready')?.by === 'tflo',
      ).length;
      isWithdrawn = true;
      sim.settle();
    });
    assert.ok(withdrawn >= 50, `only ${withdrawn} labels were left without their review`);
  });

  it("starts nothing for an outsider's issue, label or edit", () => {
    let letIn = 0;
    check([...onIssues, ...onPulls.slice(0, 1)], (setUp, moves) => {
      play(setUp, moves, (item, job) => {
        assert.ok(!item.isFork, "a fork's pull request was checked out");
        if (job === 'merge' || job === 'restack') return;
        assert.notEqual(item.labels.get(job).by, 'outsider');
        if (item.by !== 'outsider') return;
        assert.ok(
          item.vouchedAt > (item.editedAt ?? ''),
          'no collaborator has labelled it since its last edit',
        );
        letIn++;
      }).settle();
    });
    assert.ok(letIn >= 100, `only ${letIn} runs on outsiders' issues`);
  });

  it('stops deciding, and flips no label back and forth', () => {
    check([...onPulls, ...onIssues], (setUp, moves) => {
      const sim = play(setUp, moves, (item, job, data) => data.labelActs.push({ number: item.number, job }));
      const { data } = sim;
      data.labelActs.length = 0;
      assert.ok(sim.settle(), 'the passes never end');
      // tflo undoes its own act only because a run on that item lies between, or to move the item on.
      const isStep = (name, isOn) => !isOn && ['triaged', 'needs-rework'].includes(name);
      for (const [index, { number, name, isOn }] of data.labelActs.entries()) {
        const since = data.labelActs.slice(0, index).filter((other) => other.number === number);
        const last = since.findLast((other) => other.job !== undefined || other.name === name);
        const isVoided = !isOn && data.issues.some((issue) => issue.number === number && issue.editedAt);
        const isFlip = name !== undefined && !isVoided && last?.name === name && !isStep(name, isOn);
        assert.ok(!isFlip, `${name} flipped on #${number}`);
      }
      const ledger = JSON.stringify(data.ledger);
      assert.deepEqual(sim.pass().decisions, []);
      assert.equal(JSON.stringify(data.ledger), ledger);
      assert.ok(data.pulls.every(({ ticket }) => (ticket?.reworks ?? 0) <= 3));
    });
  });
});
