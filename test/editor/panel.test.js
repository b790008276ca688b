import assert from 'node:assert/strict';
import { fromPanelSchema, maxNoteLength, toPanelSchema } from '../../src/api/views/panel-messages.ts';
import { panelTicket } from '../../src/editor/panel/ticket.ts';
import { pageHtml } from '../../src/editor/panel/html.ts';

const target = { folder: '/shop', id: '7' };
const gateRun = (pass) => ({ run: 1, attempt: 1, commit: 'abcdef012345', pass, findings: [] });
const pullRequest = { kind: 'pull-request', url: 'https://example.com/1', number: 1, draft: false };
const escalation = {
  reason: 'attempts',
  question: 'What now?',
  why: 'It fails.',
  confidence: 'low',
  options: [],
};
const approval = {
  ...escalation,
  reason: 'approval',
  options: ['approve', 'edit', 'reject'].map((id) => ({ id, label: id, recommended: id === 'approve' })),
};
const flow = { id: 'flow-1', kind: 'flow', ending: 'branch' };
const round = { kind: 'rework', count: 2, pull: pullRequest, branch: '7-sums' };
const dispatch = {
  id: 'triage-7',
  kind: 'dispatch',
  playbook: 'triage',
  subject: 'issue',
  url: 'https://example.com/7',
  branch: '',
};
const published = { condition: 'ended', outcome: pullRequest, gateRuns: [gateRun(true)] };
const document = { file: '/memory/7/summary.md', text: '# Sums\n' };

function shown(phases, { ending, ...changes }) {
  const journal = phases.map((to, seq) => ({
    seq,
    at: '2026-01-01T10:00:00Z',
    event: 'any',
    from: 'idle',
    to,
    message: 'Moved',
  }));
  const usual = {
    id: '7',
    kind: 'ticket',
    folder: '/memory/7',
    title: 'Sums',
    type: 'bug',
    url: null,
    branch: '7-sums',
    base: 'main',
    worktree: null,
  };
  const progress = { attempt: 1, maxAttempts: 3, steps: [], gateRuns: [], usage: {}, phase: phases.at(-1) };
  return panelTicket(
    target.folder,
    { ...usual, ...progress, ending: ending ?? 'pull-request', ...changes },
    journal,
  );
}

describe('the panel', () => {
  const tickets = [
    [['implementing'], { condition: 'running' }, 'implementing 1/3', 'running ahead ahead', 'pause abort'],
    [
      ['implementing'],
      { condition: 'by-hand', worktree: '/w' },
      'implementing 1/3, by hand',
      'held ahead ahead',
      'verify openWorktree abort',
    ],
    [
      ['verifying'],
      { condition: 'interrupted', attempt: 2 },
      'verifying 2/3, interrupted',
      'done held ahead',
      'resume verify abort',
    ],
    [
      ['verifying', 'escalated'],
      { condition: 'escalated', escalation },
      'escalated',
      'done failed ahead',
      'answer abort',
    ],
    [
      ['pr-ready'],
      { condition: 'paused', gateRuns: [gateRun(true)] },
      'pr-ready, paused',
      'done done held',
      'resume createPr abort',
    ],
    [
      ['pr-ready', 'idle'],
      { condition: 'ended', outcome: pullRequest, gateRuns: [gateRun(true)] },
      'pull request #1',
      'done done done',
      'rework openPullRequest',
    ],
    [
      ['pr-ready', 'idle'],
      { condition: 'ended', outcome: { ...pullRequest, draft: true }, gateRuns: [gateRun(false)] },
      'draft pull request #1',
      'done failed done',
      'rework openPullRequest',
    ],
    [
      ['pr-ready', 'idle'],
      { condition: 'ended', outcome: { ...pullRequest, draft: true } },
      'draft pull request #1',
      'done skipped done',
      'rework openPullRequest',
    ],
    [
      ['implementing', 'idle'],
      { condition: 'ended', outcome: { kind: 'aborted' } },
      'aborted',
      'failed ahead ahead',
      '',
    ],
    [
      ['implementing', 'escalated'],
      { kind: 'skill', condition: 'escalated', escalation: approval, document },
      'awaiting approval',
      'held ahead ahead',
      'answer abort',
    ],
    [
      ['pr-ready'],
      { ...flow, condition: 'paused', gateRuns: [gateRun(true)] },
      'finishing, paused',
      'done done held',
      'resume abort',
    ],
    [
      ['pr-ready', 'idle'],
      { ...flow, condition: 'ended', outcome: { kind: 'branch' }, gateRuns: [gateRun(true)], document },
      'proven',
      'done done done',
      'openSummary',
    ],
    [
      ['implementing', 'idle'],
      { ...flow, condition: 'ended', outcome: { kind: 'given-back', reason: 'No action.' } },
      'too vague',
      'failed ahead ahead',
      '',
    ],
    [
      ['implementing'],
      { ...dispatch, condition: 'running' },
      'reading',
      'running ahead',
      'pause openCard abort',
    ],
    [
      ['pr-ready', 'idle'],
      { ...dispatch, condition: 'ended', outcome: { kind: 'comment', type: 'bug', size: 'small' } },
      'triaged as small bug',
      'done done',
      'openCard',
    ],
    [
      ['pr-ready', 'idle'],
      { ...dispatch, subject: 'pull', condition: 'ended', outcome: { kind: 'comment', isRefusal: true } },
      'asked for changes',
      'done done',
      'openPullRequest',
    ],
    [
      ['verifying'],
      { rework: round, condition: 'running' },
      'rework 2, verifying 1/3',
      'done running ahead',
      'pause openPullRequest abort',
    ],
    [
      ['pr-ready', 'idle'],
      { ...published, rework: { ...round, kind: 'restack' } },
      'pull request #1, restack pushed',
      'done done done',
      'rework openPullRequest',
    ],
    [
      ['implementing', 'idle'],
      { rework: round, condition: 'ended', outcome: { kind: 'aborted' } },
      'pull request #1, rework 2 given up',
      'failed ahead ahead',
      'rework openPullRequest',
    ],
    [
      ['pr-ready', 'idle'],
      { ...published, rework: round, fate: 'merged' },
      'pull request #1 merged',
      'done done done',
      'openPullRequest',
    ],
    [
      ['pr-ready', 'idle'],
      { ...published, fate: 'closed' },
      'pull request #1 closed',
      'done done done',
      'openPullRequest',
    ],
  ];
  for (const [phases, changes, state, stages, actions] of tickets) {
    it(`shows "${state}" with its stages and buttons, in a message that the page accepts`, () => {
      const { ticket } = toPanelSchema.parse({ type: 'ticket', ticket: shown(phases, changes) });
      const seen = [
        ticket.state,
        ticket.stages.map(({ status }) => status).join(' '),
        ticket.actions.join(' '),
      ];
      assert.deepEqual(seen, [state, stages, actions]);
    });
  }

  const ways = [
    [{ condition: 'running' }, 'unused: Up to 2 retries', 'unused: Asks you if stuck'],
    [{ condition: 'running', maxAttempts: 2 }, 'unused: Up to 1 retry', 'unused: Asks you if stuck'],
    [{ condition: 'running', maxAttempts: 1 }, undefined, 'unused: Asks you if stuck'],
    [{ condition: 'running', attempt: 2 }, 'live: Retry 1 of 2', 'unused: Asks you if stuck'],
    [
      { condition: 'escalated', phase: 'escalated', attempt: 3 },
      'taken: Retry 2 of 2',
      'live: Needs your answer',
    ],
    [{ ...published, phase: 'idle', attempt: 2 }, 'taken: Retry 1 of 2', undefined],
    [{ ...published, phase: 'idle' }, undefined, undefined],
  ];
  for (const [changes, ...expected] of ways) {
    it(`draws the retry path as "${expected[0]}", and the escalation path as "${expected[1]}"`, () => {
      const { retry, escalation: detour } = shown(['implementing'], changes);
      assert.deepEqual(
        [retry, detour].map((way) => way && `${way.status}: ${way.label}`),
        expected,
      );
    });
  }

  it('names the gate run that is under way, and not the failures before it', () => {
    const details = ['verifying', 'implementing'].map(
      (phase) => shown([phase], { condition: 'running', gateRuns: [gateRun(false)] }).stages[1].detail,
    );
    assert.deepEqual(details, ['Gate run 2', 'Failed once']);
  });

  it('names the last phase after how a flow will end', () => {
    const labels = ['branch', 'pull-request'].map(
      (ending) => shown(['implementing'], { ...flow, ending, condition: 'running' }).stages[2].label,
    );
    assert.deepEqual(labels, ['Branch', 'Pull request']);
  });

  it('requires a note for an edit, and for the meaning of an unclear request', () => {
    const options = ['retry', 'continue'].map((id) => ({ id }));
    const required = [
      approval,
      { ...escalation, reason: 'unclear', options },
      { ...escalation, options },
    ].map((asked) =>
      shown(['escalated'], { escalation: asked })
        .question.options.filter(({ needsNote }) => needsNote)
        .map(({ id }) => id),
    );
    assert.deepEqual(required, [['edit'], ['retry'], []]);
  });

  it('lists each artifact once, and shows a document as headings and plain text', () => {
    const { artifacts, document: seen } = shown(['escalated'], {
      steps: ['/memory/7/brief.md', null].map((artifact) => ({ label: 'Brief', artifact })),
      escalation: { ...escalation, artifacts: ['brief.md', 'plan.md'] },
      document: { ...document, text: 'First\n\n## a\\_b\n\n\u001b[31m\\[x\\] `\\.js`\n' },
    });
    assert.deepEqual(artifacts, ['brief.md', 'plan.md', 'summary.md']);
    assert.deepEqual(seen.sections, [
      { heading: '', text: 'First' },
      { heading: 'a_b', text: '[x] `\\.js`' },
    ]);
  });

  const answer = { type: 'answer', target, question: 'key', option: 'retry', note: '' };
  const messages = [
    ['an answer', answer, true],
    ['a button', { type: 'ticket-action', target, action: 'pause' }, true],
    ['a command that is no button', { type: 'ticket-action', target, action: 'forgetTokens' }, false],
    ['a button without its ticket', { type: 'ticket-action', action: 'abort' }, false],
    ['an endless note', { ...answer, note: 'x'.repeat(maxNoteLength + 1) }, false],
    ['a channel that there is not', { type: 'show', target: { folder: '/shop', channel: '../x' } }, false],
    ["a command that is not the conductor's", { type: 'conduct', folder: '/shop', action: 'abort' }, false],
    ['an unknown type', { type: 'open', url: 'command:x' }, false],
    ['nothing', null, false],
  ];
  for (const [name, message, isAccepted] of messages) {
    it(`${isAccepted ? 'may' : 'may not'} send ${name}`, () => {
      assert.equal(fromPanelSchema.safeParse(message).success, isAccepted);
    });
  }

  it('has a policy that denies by default, and a new nonce each time', () => {
    const [first, second] = [1, 2].map(() =>
      pageHtml({ source: 'https://files', script: 'a.js', style: 'a.css' }),
    );
    const nonce = /<script nonce="(\w{32})"/.exec(first)[1];
    assert.ok(first.includes(`content="default-src 'none'; script-src 'nonce-${nonce}';`));
    assert.doesNotMatch(first, /unsafe-|\*/);
    assert.ok(!second.includes(nonce));
  });
});
