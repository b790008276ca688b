import assert from 'node:assert/strict';
import { journalReader } from '../../../src/conductor/access.ts';
import { canBePruned } from '../../../src/store/remote/prune.ts';
import { isSharedFile } from '../../../src/store/remote/shared-files.ts';
import { takeLease } from '../../../src/store/remote/lease.ts';
import { decide } from '../../../src/workflow/decide.ts';
import { playbookFor } from '../../../src/playbooks/catalogue.ts';
import { putFiles } from '../../helpers/clones.js';
import { assertFails, ok } from '../../helpers/git-fixture.js';
import { machines } from '../../helpers/opened-clones.js';

describe('a journal on the remote', () => {
  let remote, one, two;
  before(async () => ({ remote, one, two } = await machines()));

  async function readWith({ work: changes, files } = {}) {
    const playbook = playbookFor(one.project.settings, 'code');
    const work = {
      kind: 'ticket',
      id: '7',
      title: 'Sums',
      type: 'code',
      branch: '7-sums',
      base: 'main',
      baseCommit: 'a'.repeat(40),
      marker: 'abcdefgh',
      playbook,
      ...changes?.(playbook),
    };
    const last = decide(undefined, { type: 'claim', at: '2026-01-01T00:00:00.000Z', work });
    last.state.worktree = '/home/elsewhere';
    putFiles(remote, 'refs/tflo/open/7', {
      'about.json': JSON.stringify({ owner: 'other', clone: 'other', last, isPartial: false }),
      'journal/000001.jsonl': `${JSON.stringify(last)}\n`,
      ...files,
    });
    return ok(await journalReader(one.project, one.services))('7');
  }

  it("is read without the other machine's worktree, and says who has it", async () => {
    const { entries, isOwned } = ok(await readWith());
    assert.deepEqual(
      [entries.map(({ state }) => [state.work.title, state.worktree]), isOwned],
      [[['Sums', undefined]], false],
    );
    ok(await takeLease(two.services, 'ticket-8'));
    assert.deepEqual(await ok(await journalReader(one.project, one.services))('8'), {
      entries: [],
      isOwned: true,
    });
  });

  const rework = {
    ...{ kind: 'restack', branch: 'release', head: 'b'.repeat(40), start: 'b'.repeat(40) },
    ...{ pull: { number: 1, url: '', draft: false }, count: 0, handled: [], hasOthersCommits: false },
  };
  const bad = {
    'a link': [{ files: { 'files/brief.md': { mode: '120000', text: '../outside' } } }, /not a regular file/],
    'a path that leaves its folder': [{ files: { 'files/..\\brief.md': 'x' } }, /not a regular file/],
    'a huge file': [{ files: { 'files/brief.md': 'x'.repeat(2 ** 22 + 1) } }, /too large/],
    'a line that is no entry': [{ files: { 'journal/000002.jsonl': '{"v":1}\n' } }, /journal is damaged/],
    "another ticket's id": [{ work: () => ({ id: '8' }) }, /belongs to something else/],
    'a scratch folder': [{ work: () => ({ scratch: { dir: 'somewhere', isKept: false } }) }, /scratch/],
    'the base for a branch': [{ work: () => ({ branch: 'main' }) }, /its branch is its base/],
    'any other branch': [{ work: () => ({ branch: 'main', base: 'other' }) }, /not the ticket's/],
    'a branch for a comment-only job': [{ work: () => ({ kind: 'dispatch' }) }, /not the ticket's/],
    'a rework of another branch': [{ work: () => ({ rework }) }, /not the ticket's/],
    'a command-line option in place of a commit': [
      { work: () => ({ baseCommit: '--all' }) },
      /has an invalid commit id/,
    ],
    'an artifact outside its folder': [
      {
        work: (playbook) => ({
          playbook: { ...playbook, steps: [{ ...playbook.steps[0], produces: '../x.md' }] },
        }),
      },
      /outside its folder/,
    ],
    'a part on the base': [
      { files: { 'files/steps/sides/developer-1.json': '{"holder":"abcdefgh","branch":"main"}' } },
      /a branch that tflo did not create/,
    ],
  };
  for (const [what, [bundle, pattern]] of Object.entries(bad))
    it(`is refused with ${what}`, async () => assertFails(await readWith(bundle), 'damaged', pattern));

  it('is pruned after 90 days, unless a pull request or a local ticket may need it', () => {
    const work = { kind: 'ticket', card: { source: 'github:a/b' } };
    const spent = (state, days = 91) =>
      canBePruned({
        at: new Date(Date.now() - days * 86_400_000).toISOString(),
        state: { phase: 'idle', pending: [], work, outcome: { kind: 'pull-request' }, ...state },
      });
    const [merged, aborted] = [{ fate: 'merged' }, { outcome: { kind: 'aborted' } }];
    for (const state of [merged, aborted, { work: { kind: 'dispatch' } }])
      assert.deepEqual([spent(state), spent(state, 89)], [true, false]);
    const needed = [
      {},
      { outcome: { kind: 'given-back' } },
      { outcome: { kind: 'aborted', wasPublishing: true } },
      { ...aborted, work: { ...work, rework } },
      { ...merged, work: { ...work, card: { source: 'local' } } },
      { ...merged, pending: [{}] },
    ];
    assert.deepEqual(
      needed.filter((state) => spent(state)),
      [],
    );
  });

  it('has artifacts beside it, and no log, prompt, attachment or baseline', () => {
    const going = [
      'brief.md',
      'proof.json',
      'gate/1/proof.json',
      'steps/developer.answer.json',
      'rounds/0-17/brief.md',
    ];
    const staying = [
      'logs/developer-1.prompt.md',
      'gate/1/test.log',
      'attachments/a.md',
      'steps/gate.trusted.json',
      'steps/developer.reply.json',
      'steps/worktree.json',
      'rounds/0-17/logs/a.prompt.md',
      'rounds/0-17/steps/gate.trusted.json',
    ];
    assert.deepEqual([...going, ...staying].filter(isSharedFile), going);
  });
});
