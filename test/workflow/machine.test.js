import assert from 'node:assert/strict';
import { decide } from '../../src/workflow/decide.ts';
import { maxWaits } from '../../src/workflow/retry-policy.ts';
import { entrySchema } from '../../src/model/entry.ts';
import { escalationReasons, optionIds } from '../../src/model/escalation.ts';
import { failed, failure } from '../../src/model/failure.ts';
import { nextAction } from '../../src/model/next-action.ts';
import { countAttempts, isActive } from '../../src/model/run.ts';
import { commentJobPlaybook } from '../../src/playbooks/comment-jobs.ts';
import {
  at,
  claim,
  resultEvent,
  effectResults,
  resultsOf,
  run,
  send,
  sampleRun,
  pendingMainEffects,
} from '../helpers/state-machine.js';

const events = (entries) => entries.map(({ event }) => event).filter((event) => event !== 'card-updated');
const always = (kind, type) => (effect) =>
  effect.kind === kind ? effectResults[kind].find((report) => report.type === type) : undefined;
const effectFailed = (kind, retryAt) => ({
  type: 'effect-failed',
  failure: failure(kind, 'Cause.', 'Fix.', retryAt),
});

describe('the workflow', () => {
  it('takes a passing ticket through every phase', () => {
    const entries = run(claim());
    assert.deepEqual(
      events(entries),
      'claim card-taken prepared step-done step-done step-done step-done step-done step-done committed rules-passed gate-passed pushed opened released remembered'.split(
        ' ',
      ),
    );
    assert.deepEqual(
      [entries.at(-1).state.outcome.kind, isActive(entries.at(-1).state)],
      ['pull-request', false],
    );
  });

  it('asks for no ticket effect when the work has no ticket', () => {
    const entries = run(claim({ kind: 'flow', card: undefined }));
    assert.deepEqual(
      entries.filter(({ event }) => event.startsWith('card')),
      [],
    );
    assert.equal(entries.at(-1).state.outcome.kind, 'pull-request');
  });

  it('runs independent steps in parallel, and the writer alone', () => {
    const step = (id, reads, writes = false) => ({
      id,
      label: id,
      role: id,
      reads,
      produces: `${id}.md`,
      writes,
    });
    const playbook = {
      name: 'fan',
      retryFrom: 'w',
      ending: 'pull-request',
      steps: [step('a', []), step('b', ['a.md']), step('c', ['a.md']), step('w', ['b.md'], true)],
    };
    const waves = run(claim({ playbook })).map((entry) =>
      pendingMainEffects(entry)
        .map(({ effect }) => effect.step ?? '')
        .join(''),
    );
    assert.deepEqual([...new Set(waves)].filter(Boolean), ['a', 'bc', 'c', 'w']);
  });

  const bounds = [
    ['run-gate', 'gate-failed', 3, 'attempts'],
    ['commit', 'gate-failed', 3, 'attempts'],
    ['run-step', 'step-failed', 2, 'agent-failed'],
    ['run-step', 'step-malformed', 2, 'malformed'],
    ['push', 'proof-voided', 4, 'unsettled'],
  ];
  for (const [kind, type, count, reason] of bounds) {
    it(`escalates at ${type} number ${count} from ${kind}, with a restart before each`, () => {
      let [last, seen] = [claim(), 0];
      while (last.to !== 'escalated') {
        const entries = run(send(JSON.parse(JSON.stringify(last)), { type: 'resume' }), always(kind, type));
        last = entries.find(({ event }) => event === type);
        seen++;
      }
      assert.deepEqual([seen, last.state.escalation.reason], [count, reason]);
    });
  }

  // Each word is the gate's next verdict, or a person's answer, an agent that cannot go on, or a draft's question.
  // A second figure is what a journal without the count gives, where it cannot tell.
  const histories = [
    ['', 0],
    ['pass', 1],
    ['failed', 1],
    ['failed pass', 2],
    ['failed failed failed', 3],
    ['failed failed failed draft', 3],
    ['failed failed failed abort', 3],
    ['failed failed failed retry', 3],
    ['failed failed failed retry pass', 4],
    ['failed failed failed replan failed pass', 5],
    [`${'failed failed failed retry '.repeat(5)}pass`, 16],
    ['failed failed failed draft asks retry pass', 4, 3],
    ['failed stuck retry', 1, 2],
    ['failed stuck retry pass', 2],
    ['failed failed failed take-over', 3],
    ['protected retry pass', 2, 1],
    ['protected retry failed failed failed retry pass', 5, 4],
    ['undecided retry pass', 2, 1],
    ['protected continue pass', 1],
    ['needs-exception pass', 1],
    ['failed undecided continue pass', 2],
  ];
  for (const [history, expected, older = expected] of histories) {
    it(`counts ${expected} attempts after "${history.slice(0, 60)}"`, () => {
      const atGate = (entry) => pendingMainEffects(entry).find(({ effect }) => effect.kind === 'run-gate');
      let last = claim();
      for (const word of history.split(' ').filter(Boolean)) {
        if (optionIds.includes(word)) {
          last = send(last, { type: 'answer', option: word });
          continue;
        }
        if (word === 'stuck') {
          last = run(last, always('run-step', 'step-failed')).at(-1);
          continue;
        }
        if (word === 'asks') {
          last = send(
            last,
            resultEvent(pendingMainEffects(last)[0], { type: 'blocked', reason: 'protected', detail: '' }),
          );
          continue;
        }
        last = run(last).find(atGate);
        const [, passed, refused] = effectResults['run-gate'];
        last = send(
          last,
          resultEvent(atGate(last), word === 'pass' ? passed : { ...refused, failureKind: word }),
        );
      }
      assert.equal(countAttempts(last.state), expected);
      assert.ok(
        last.state.failedAttempts <= history.split('failed').length - 1,
        'only a failure moves a tier',
      );
      assert.equal(countAttempts({ ...last.state, judgedAttempts: undefined }), older);
    });
  }

  it('waits longer each time, at most five minutes unless told, and finally pauses', () => {
    let last = claim();
    const waitsMs = [];
    for (;;) {
      last = send(last, resultEvent(pendingMainEffects(last)[0], effectFailed('network')));
      if (last.state.hold.kind === 'paused') break;
      waitsMs.push(Date.parse(last.state.hold.until) - Date.parse(at));
      last = send(last, { type: 'wake' });
    }
    assert.deepEqual(
      [waitsMs.slice(0, 3), waitsMs.at(-1), waitsMs.length, last.state.attempt],
      [[2000, 4000, 8000], 300_000, maxWaits, 1],
    );
  });

  it('waits until the time that a limit names', () => {
    const last = claim();
    const until = '2030-01-01T20:00:00.000Z';
    assert.equal(
      send(last, resultEvent(pendingMainEffects(last)[0], effectFailed('limit', until))).state.hold.until,
      until,
    );
  });

  it('lets the work continue while the ticket cannot be updated, and tries the ticket again on resume', () => {
    const isCard = ({ kind }) => effectResults[kind][0].type === 'card-updated';
    const last = run(claim(), (effect) => (isCard(effect) ? effectFailed('network') : undefined)).at(-1);
    assert.deepEqual(
      [last.state.outcome.kind, last.state.pending.at(-1).effect.kind, nextAction(last.state).command],
      ['pull-request', 'finish-card', 'resume'],
    );
    assert.equal(isActive(run(send(last, { type: 'resume' })).at(-1).state), false);
  });

  it('asks once for an exception without spending an attempt, and then spends them', () => {
    const lacking = { ...effectResults.commit[1], failureKind: 'needs-exception' };
    const entries = run(claim(), ({ kind }) => (kind === 'run-gate' ? lacking : undefined));
    assert.deepEqual(
      entries.at(-1).state.gateRuns.map(({ attempt }) => attempt),
      [1, 1, 2, 3],
    );
  });

  it('hands the work back to the agent on `retry`, after a person took over', () => {
    const failing = always('run-gate', 'gate-failed');
    let last = send(run(claim(), failing).at(-1), { type: 'answer', option: 'take-over' });
    while (last.to !== 'escalated') last = run(send(last, { type: 'verify' }), failing).at(-1);
    assert.deepEqual(
      pendingMainEffects(send(last, { type: 'answer', option: 'retry' })).map(({ effect }) => effect.step),
      ['developer'],
    );
  });

  it('does not post a question that has been answered meanwhile', () => {
    const last = run(claim(), (effect) =>
      effect.kind === 'comment' ? effectFailed('network') : always('run-gate', 'gate-failed')(effect),
    ).at(-1);
    const comments = ({ state }) => state.pending.filter(({ effect }) => effect.kind === 'comment').length;
    assert.deepEqual(
      [last, ...['retry', 'abort'].map((option) => send(last, { type: 'answer', option }))].map(comments),
      [1, 0, 0],
    );
  });

  it('ignores the result of an effect that an abort has dropped', () => {
    const claimed = claim();
    assert.equal(
      decide(
        send(claimed, { type: 'abort' }),
        resultEvent(pendingMainEffects(claimed)[0], { type: 'card-taken' }),
      ).failed,
      true,
    );
  });

  it('begins a second run with nothing left from the first but its cost', () => {
    const escalated = run(claim(), always('run-gate', 'gate-failed')).at(-1);
    const ended = run(send(escalated, { type: 'answer', option: 'draft', note: 'So be it' })).at(-1);
    const again = send(ended, { type: 'claim', work: sampleRun });
    const bare = ({ state: { round, pending, ...rest } }) => [
      round,
      pending.length,
      JSON.parse(JSON.stringify({ ...rest, earlierClaims: undefined })),
    ];
    assert.deepEqual(bare(again), [2, ...bare(claim()).slice(1)]);
    assert.equal(again.seq, ended.seq + 1);
  });

  it('ends a comment job with its post: no gate, no ticket and no retro', () => {
    const entries = run(
      claim({ kind: 'dispatch', card: undefined, playbook: commentJobPlaybook('needs-triage') }),
    );
    assert.deepEqual(events(entries), ['claim', 'prepared', 'step-done', 'posted', 'released']);
    assert.deepEqual(entries.at(-1).state.outcome, { kind: 'comment', size: 'small' });
  });

  it('runs only the writer and the gate in a rework, only the gate in a restack, and offers neither a draft', () => {
    const opened = run(claim()).at(-1);
    const pull = { number: 1, url: 'https://example.com/1', draft: false };
    const rework = {
      pull,
      branch: 'b',
      head: 'h',
      start: 'h',
      count: 1,
      handled: [],
      hasOthersCommits: false,
    };
    const round = (kind) =>
      send(opened, { type: 'claim', work: { ...sampleRun, rework: { ...rework, kind } } });
    const done = (kind) =>
      run(round(kind)).flatMap(({ event, step }) => (/step-done|gate-passed/.test(event) ? step : []));
    assert.deepEqual([done('rework'), done('restack')], [['developer', 'reviewer'], ['reviewer']]);
    assert.ok(
      round('rework').state.steps.developer.run > opened.state.steps.developer.run,
      'no stored reply is reused',
    );
    const { escalation } = run(round('rework'), always('run-gate', 'gate-failed')).at(-1).state;
    assert.deepEqual(
      escalation.options.map(({ id }) => id),
      ['retry', 'replan', 'take-over', 'abort'],
    );
  });

  it('records a merge once, and only for a ticket that has a pull request', () => {
    const merged = { type: 'settled', fate: 'merged', at };
    const last = run(send(run(claim()).at(-1), merged)).at(-1);
    assert.deepEqual([last.event, last.state.fate, isActive(last.state)], ['card-updated', 'merged', false]);
    const aborted = run(send(claim(), { type: 'abort' })).at(-1);
    assert.deepEqual(
      [last, claim(), aborted].map((entry) => failed(decide(entry, merged))),
      [true, true, true],
    );
  });

  it('adds up what each step has cost, and leaves the unknown unknown', () => {
    const spend = (effect) =>
      effect.step === 'developer' && {
        ...effectResults['run-step'][0],
        spent: { durationMs: 5, usage: { tokens: 10 } },
      };
    const { steps } = run(
      claim(),
      (effect, state) =>
        spend(effect) || (state.attempt === 1 ? always('run-gate', 'gate-failed')(effect) : undefined),
    ).at(-1).state;
    assert.deepEqual(
      [steps.developer.spentMs, steps.developer.usage, steps.architect.usage],
      [10, { tokens: 20 }, {}],
    );
  });
});

describe('every path of the machine', () => {
  const requests = [
    { type: 'resume' },
    { type: 'resume', handsBack: true, stopAfter: 'implementing' },
    { type: 'resume', stopAfter: 'pr-ready' },
    { type: 'verify', byHand: true, stopAfter: 'verifying' },
    { type: 'verify', exceptions: [{ rule: 'red-green', reason: 'Why not' }] },
    { type: 'pause' },
    { type: 'wake' },
    { type: 'abort' },
    ...optionIds.map((option) => ({ type: 'answer', option, note: 'So.' })),
  ];
  const steps = sampleRun.playbook.steps.filter(({ id }) => id === 'developer' || id === 'reviewer');

  /** What decides the future. Counters that only number things are left out, so that the walk ends. */
  function keyOf({ state: s }) {
    const pending = s.pending.map(({ effect, deferred }) => [effect, Boolean(deferred)]);
    if (s.outcome) return JSON.stringify([s.outcome.kind, pending]);
    // Only the step of the phase at hand, as the other's counts begin afresh.
    const steps = [s.phase === 'verifying' ? s.steps.reviewer : s.steps.developer].map(
      ({ status, failures, repair }) => (/done|skipped/.test(status) ? 'over' : [failures, repair]),
    );
    const counts = [s.attempt, s.phase === 'implementing' ? 0 : s.voids];
    const flags = [
      s.byHand !== undefined,
      s.isUnproven,
      s.stopAfter,
      s.isCardTaken,
      s.worktree,
      s.gateRuns.at(-1)?.pass === true,
    ];
    return JSON.stringify([
      s.phase,
      s.hold?.kind,
      s.escalation?.reason,
      s.escalation?.step,
      counts,
      flags,
      steps,
      pending,
    ]);
  }

  function eventsAt(entry) {
    const running = entry.state.hold ? [] : pendingMainEffects(entry).filter(({ deferred }) => !deferred);
    const told = running.flatMap((pending) =>
      [...resultsOf(pending.effect), effectFailed('network'), effectFailed('login')].map((report) =>
        resultEvent(pending, report),
      ),
    );
    // A rescue commit runs no hook, so none can refuse it.
    return [
      ...told.filter(({ type }) => !(type === 'gate-failed' && entry.to === 'pr-ready')),
      ...requests.map((request) => ({ ...request, at })),
    ];
  }

  function withCardDone(entry) {
    const card = entry.state.pending.find((pending) => !pendingMainEffects(entry).includes(pending));
    return card ? withCardDone(send(entry, resultEvent(card, resultsOf(card.effect)[0]))) : entry;
  }

  const edges = [];
  const states = new Map();
  before(function () {
    this.timeout(600_000);
    const playbook = { ...sampleRun.playbook, steps };
    const queue = [claim({ playbook }), claim({ playbook }, 'claim')];
    for (const entry of queue) {
      if (states.has(keyOf(entry))) continue;
      states.set(keyOf(entry), entry);
      assert.ok(states.size < 16_000, 'The walk does not end');
      for (const event of eventsAt(entry)) {
        const next = decide(entry, event);
        edges.push({ from: entry.state, event, next });
        if (!failed(next)) queue.push(withCardDone(next));
      }
    }
  });
  const taken = () => edges.filter(({ next }) => !failed(next));

  it('moves between phases only as the diagram says', () => {
    const moves = new Set(taken().map(({ next }) => `${next.from} > ${next.to}`));
    const diagram = {
      idle: ['idle'],
      implementing: ['implementing', 'verifying', 'escalated', 'idle'],
      verifying: ['verifying', 'implementing', 'pr-ready', 'escalated', 'idle'],
      'pr-ready': ['pr-ready', 'implementing', 'verifying', 'escalated', 'idle'],
      escalated: ['escalated', 'implementing', 'verifying', 'pr-ready', 'idle'],
    };
    assert.deepEqual(
      moves,
      new Set(Object.entries(diagram).flatMap(([from, targets]) => targets.map((to) => `${from} > ${to}`))),
    );
  });

  it('handles every result of a pending effect', () => {
    assert.deepEqual(
      edges
        .filter(({ event, next }) => 'effect' in event && failed(next))
        .map(({ from, event }) => `${event.type} in ${from.phase}`),
      [],
    );
  });

  it('publishes only after the gate has passed, or a person has asked for a draft', () => {
    const publishing = [...states.values()].filter((entry) =>
      pendingMainEffects(entry).some(({ effect }) => /push|open/.test(effect.kind)),
    );
    assert.deepEqual(
      new Set(publishing.map(({ state }) => (state.isUnproven ? 'draft' : state.gateRuns.at(-1)?.pass))),
      new Set([true, 'draft']),
    );
    const drafted = taken().filter(({ from, next }) => !from.isUnproven && next.state.isUnproven);
    assert.deepEqual(new Set(drafted.map(({ event }) => event.option)), new Set(['draft']));
  });

  it('lowers the attempt only when a person answers, and never passes three', () => {
    const lowering = taken().filter(({ from, next }) => next.state.attempt < from.attempt);
    assert.deepEqual(new Set(lowering.map(({ event }) => event.type)), new Set(['answer']));
    assert.deepEqual(new Set([...states.values()].map(({ state }) => state.attempt)), new Set([1, 2, 3]));
  });

  it('never leaves a ticket stuck: it has work to do, or waits for a person with advice', () => {
    for (const entry of states.values()) {
      const { state } = entry;
      if (!isActive(state)) continue;
      assert.ok(pendingMainEffects(entry).length > 0 || state.hold?.kind === 'person', keyOf(entry));
      assert.ok(nextAction(state).command, keyOf(entry));
    }
  });

  // Walking on from these events too would multiply the states, so each is followed only along the path of success.
  it('can be taken over, or told something, in a sample of all states, and still ends as a pull request', function () {
    this.timeout(120_000);
    const finish = (start) => {
      let last = run(start).at(-1);
      for (let commands = 0; commands < 5 && isActive(last.state); commands++) {
        const { escalation, byHand, hold } = last.state;
        const type = escalation
          ? 'take-over'
          : byHand === 'manual' && hold?.kind === 'person'
            ? 'verify'
            : 'resume';
        last = run(send(last, { type, handsBack: true })).at(-1);
      }
      return last.state;
    };
    const unended = [...states.values()].filter(({ state }) => !state.outcome);
    for (const entry of unended.filter((_, index) => index % 7 === 0)) {
      const takenOver = run(send(entry, { type: 'take-over' })).at(-1);
      const { hold, byHand, escalation } = takenOver.state;
      assert.deepEqual([hold?.kind, Boolean(byHand), escalation], ['person', true, undefined], keyOf(entry));
      assert.equal(finish(takenOver).outcome?.kind, 'pull-request', keyOf(entry));
      const told = finish(send(entry, { type: 'tell', id: 'm', text: 'Mind the docs.' }));
      assert.deepEqual([told.outcome?.kind, told.messages.length], ['pull-request', 1], keyOf(entry));
    }
  });

  it('meets every kind of escalation, and takes exactly the options that it offers', () => {
    assert.deepEqual(
      new Set([...states.values()].flatMap(({ state }) => state.escalation?.reason ?? [])),
      new Set(escalationReasons),
    );
    for (const { from, event, next } of edges.filter((edge) => edge.event.type === 'answer')) {
      assert.equal(!failed(next), from.escalation?.options.some(({ id }) => id === event.option) ?? false);
    }
  });

  it('writes only lines that it can read back whole', () => {
    for (const entry of states.values()) {
      const written = JSON.parse(JSON.stringify(entry));
      assert.deepEqual(entrySchema.parse(written), written);
    }
  });
});
