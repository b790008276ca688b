// Drives the workflow's pure state machine in tests, with no file, clock or process.
import assert from 'node:assert/strict';
import { decide } from '../../src/workflow/decide.ts';
import { isBackgroundEffect } from '../../src/model/effect.ts';
import { failed, failure } from '../../src/model/failure.ts';
import { playbookFor } from '../../src/playbooks/catalogue.ts';

export const at = '2030-01-01T12:00:00.000Z';
const list = (name) => ({ id: name, name, archived: false });

export const sampleRun = {
  kind: 'ticket',
  id: '7',
  title: 'Sums are wrong',
  url: 'https://trello.com/c/AbCd1234',
  type: 'bug',
  card: {
    source: 'trello:b',
    key: 'k',
    lists: { previous: list('To-Do'), doing: list('Doing'), review: list('Review') },
    me: { id: 'm', name: 'owner' },
    wasAssigned: false,
  },
  branch: '7-sums-are-wrong',
  base: 'main',
  baseCommit: 'b'.repeat(40),
  marker: '0123456789abcdef',
  playbook: playbookFor({ playbooks: {} }, 'bug'),
};

const commit = 'c'.repeat(40);
const gateFailed = {
  type: 'gate-failed',
  commit,
  findings: ['checks: "test" exited with 1.'],
  failureKind: 'failed',
};
const gatePassed = { type: 'gate-passed', commit };
const blocked = (reason) => ({ type: 'blocked', reason, detail: 'Detail.' });
const denials = [
  { setting: 'ports', target: '5432', isCredential: false },
  { setting: 'env', target: 'DATABASE_URL', isCredential: true },
];
const denied = { ...blocked('denied'), denied: { kind: 'check', name: 'test', denials } };
const baseChanged = { type: 'base-changed', by: 'rebase' };
const updated = [{ type: 'card-updated' }];

/** The results that each effect can have. The first of each list is its success. Any effect can also fail. */
export const effectResults = {
  'take-card': [
    { type: 'card-taken' },
    { type: 'claim-refused', failure: failure('login', 'No.', 'Log in.') },
  ],
  prepare: [{ type: 'prepared', worktree: '/w' }, blocked('trust-changed')],
  'run-step': [
    { type: 'step-done', summary: 'Done', assumptions: [] },
    { type: 'step-started' },
    { type: 'step-skipped' },
    { type: 'handed-over' },
    { type: 'step-failed', failure: failure('crashed', 'It crashed.', 'Look.') },
    { type: 'step-malformed', problem: 'Prose.' },
    { type: 'given-back', reason: 'Vague.', fingerprint: 'f' },
    { type: 'step-objected', summary: 'No', objection: 'It is wrong.' },
    ...['no-test-command', 'impossible', 'read-only-wrote', 'trust-changed'].map(blocked),
    ...[
      'unclear',
      'approval',
      'artifact-lost',
      'card-edited',
      'card-moved',
      'outsider-edited',
      'unexplained',
      'repeating',
      'base-broken',
      'reached-base',
    ].map(blocked),
  ],
  commit: [{ type: 'committed', commit }, gateFailed, blocked('submodule')],
  review: [
    gatePassed,
    gateFailed,
    { type: 'step-started' },
    { type: 'step-failed', failure: failure('crashed', 'It crashed.', 'Look.') },
    { type: 'step-malformed', problem: 'Prose.' },
    blocked('read-only-wrote'),
  ],
  'run-gate': [
    { type: 'rules-passed' },
    gatePassed,
    gateFailed,
    ...['needs-exception', 'protected', 'undecided', 'disputed'].map((failureKind) => ({
      ...gateFailed,
      failureKind,
    })),
    ...['no-test-command', 'trust-changed'].map(blocked),
    denied,
    baseChanged,
  ],
  'follow-base': [
    { type: 'base-followed', by: 'rebase', baseCommit: 'd'.repeat(40) },
    blocked('base-rewritten'),
    blocked('conflict'),
  ],
  'save-work': [{ type: 'work-saved' }],
  push: [
    { type: 'pushed', remote: 'origin' },
    { type: 'proof-voided' },
    blocked('secret'),
    baseChanged,
    { type: 'commented', detail: 'Wait.', comments: ['k'], feedback: [] },
  ],
  'open-pull-request': [
    { type: 'opened', pullRequest: { url: 'https://example.com/1', number: 1, draft: false }, warnings: [] },
    { type: 'proof-voided' },
  ],
  post: [{ type: 'posted', posted: { size: 'small' } }],
  'close-card': [{ type: 'card-updated' }],
  conclude: [{ type: 'concluded' }, { type: 'proof-voided' }],
  release: [{ type: 'released', isBranchKept: true }],
  'update-status': updated,
  comment: updated,
  'finish-card': updated,
  'return-card': updated,
  remember: [{ type: 'remembered', about: 'retro' }],
};

export const resultsOf = ({ kind, step }) => effectResults[step === 'reviewer' ? 'review' : kind];
export const resultEvent = ({ id, effect }, report) => ({ ...report, at, effect: id, step: effect.step });
export const pendingMainEffects = ({ state }) =>
  state.pending.filter(({ effect }) => !isBackgroundEffect(effect));

export function send(last, event) {
  const entry = decide(last, { at, ...event });
  assert.equal(failed(entry), false, entry.cause);
  return entry;
}

export const claim = (changes, stopAfter) =>
  send(undefined, { type: 'claim', work: { ...sampleRun, ...changes }, stopAfter });

/**
 * Gives each pending effect a result, until none is left that can run. Each succeeds unless `choose` returns
 * another result. Returns the journal's entries.
 */
export function run(start, choose = () => undefined) {
  const entries = [start];
  for (;;) {
    const last = entries.at(-1);
    const { pending, hold } = last.state;
    const next = pending.find(({ effect, deferred }) => !deferred && (!hold || isBackgroundEffect(effect)));
    if (!next) return entries;
    assert.ok(entries.length < 500, 'The ticket never runs out of effects');
    entries.push(send(last, resultEvent(next, choose(next.effect, last.state) ?? resultsOf(next.effect)[0])));
  }
}
