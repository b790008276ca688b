import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { applyDecisions } from '../../../src/conductor/apply.ts';
import { withLedger } from '../../../src/conductor/ledger-store.ts';
import { exclusively, withConductorFolder } from '../../../src/conductor/access.ts';
import { newestConductorFile } from '../../../src/store/remote/conductor-folder.ts';
import { expiryMsOf } from '../../../src/store/remote/remote-state.ts';
import { takeLease } from '../../../src/store/remote/lease.ts';
import { failure } from '../../../src/model/failure.ts';
import { expireClaim, putFiles, sharedRefs } from '../../helpers/clones.js';
import { assertFails, newScope, ok, read } from '../../helpers/git-fixture.js';
import { machine, machines } from '../../helpers/opened-clones.js';
import { eventually, git, writeFiles } from '../../helpers/scratch.js';

const holding = ({ project, services }, work) => exclusively(project, services, 'queue', work);
const nothing = () => Promise.resolve('ran');

/** While `faults.isDown`, each push is applied and nothing is heard back; `faults.isDeaf` also stops listing. */
function withFaults(services, faults) {
  const lost = failure('network', 'No reply.', 'Try again.');
  async function refs() {
    const real = await services.repository.refs();
    return {
      ...real,
      update: async (updates) => (await real.update(updates)) ?? (faults.isDown ? lost : undefined),
      list: async () => (faults.isDeaf ? lost : real.list()),
    };
  }
  return { ...services, repository: { ...services.repository, refs } };
}

/** As if every machine had slept for an hour. */
function oversleep() {
  const { now } = Date;
  mock.method(Date, 'now', () => now() + 3_600_000);
}

describe('a claim', () => {
  afterEach(() => mock.restoreAll());

  it('goes to exactly one of several machines, and is given up at the end', async () => {
    const { remote, one, two } = await machines();
    const leases = await Promise.all(
      [one, two, await machine(remote)].map(({ services }) => takeLease(services, 'queue')),
    );
    assert.deepEqual(leases.map(({ kind }) => kind).sort(), ['busy', 'busy', undefined]);
    ok(await leases.find(({ kind }) => !kind).release());
    assert.equal(await holding(two, nothing), 'ran');
    assert.deepEqual(sharedRefs(remote), []);
  });

  it('is only a local lock without "shared"', async () => {
    const { remote, one } = await machines({});
    const inner = await holding(
      one,
      async () => (assert.deepEqual(sharedRefs(remote), []), holding(one, nothing)),
    );
    assertFails(inner, 'busy', /Process \d+ is already working on queue/);
  });

  it('is renewed on a timer, and has no history', async () => {
    const { remote, one } = await machines({ shared: true, limits: { leaseMinutes: 0.02 } });
    const claim = () => git(remote.bare, 'rev-list', 'refs/tflo/claims/queue');
    await holding(one, async () => {
      const first = claim();
      await eventually('a renewal', () => claim() !== first);
      assert.match(claim(), /^\w+$/);
    });
  });

  it('lets its former owner push nothing', async () => {
    const { remote, one, two } = await machines();
    const lease = ok(await takeLease(one.services, 'queue'));
    ok(await lease.push('HEAD', 'early', newScope()));
    expireClaim(remote, 'queue');
    const next = ok(await takeLease(two.services, 'queue'));
    assertFails(
      await lease.push('HEAD', 'late', newScope()),
      'busy',
      new RegExp(`the machine ${next.self.owner} took over`),
    );
    assert.ok(lease.lost.aborted);
    assert.equal(git(remote.bare, 'branch', '--list', 'early', 'late').trim(), 'early');
    assert.deepEqual(sharedRefs(remote), ['claims/queue']);
  });

  it('tells its former owner so, and is not given up by that one', async () => {
    const { remote, one, two } = await machines();
    await holding(one, async (held) => {
      expireClaim(remote, 'queue');
      ok(await takeLease(two.services, 'queue'));
      assertFails(await held.confirm(), 'busy', /lost its claim/);
      assert.ok(held.signal.aborted);
    });
    assert.deepEqual(sharedRefs(remote), ['claims/queue']);
  });

  it('is not trusted by a machine that fell asleep while taking it', async () => {
    const { remote, one, two } = await machines();
    const real = await one.services.repository.refs();
    async function list() {
      const heads = await real.list();
      if (!Date.now.mock) {
        expireClaim(remote, 'queue');
        ok(await takeLease(two.services, 'queue'));
        oversleep();
      }
      return heads;
    }
    const repository = { ...one.services.repository, refs: async () => ({ ...real, list }) };
    const lease = ok(await takeLease({ ...one.services, repository }, 'queue'));
    assertFails(await lease.renewIfOlder(), 'busy', /lost its claim/);
  });

  it('survives pushes that were applied although their replies were lost', async () => {
    const { remote, one } = await machines();
    const faults = { isDown: true };
    const changes = (ref, text) =>
      new Map([
        ['a', undefined],
        ['b', undefined],
        [ref, { message: text, files: new Map([['f', text]]) }],
      ]);
    const lease = ok(await takeLease(withFaults(one.services, faults), 'queue'));
    ok(await lease.send());
    faults.isDeaf = true;
    assertFails(await lease.send(changes('a', 'first')), 'network', /No reply/);
    Object.assign(faults, { isDeaf: false, isDown: false });
    ok(await lease.send(changes('b', 'second')));
    assert.deepEqual(sharedRefs(remote), ['b', 'claims/queue']);
    faults.isDown = true;
    ok(await lease.release(changes('b', 'third')));
    assert.deepEqual(
      [sharedRefs(remote), git(remote.bare, 'show', 'refs/tflo/b:f'), lease.lost.aborted],
      [['b'], 'third', false],
    );
  });

  it("ends a little after its owner's expiry, or a lease after it was first seen", () => {
    const minutes = (expiresAt, seenAt) =>
      expiryMsOf({ expires: new Date(expiresAt * 60_000).toISOString(), leaseMs: 600_000 }, seenAt * 60_000) /
      60_000;
    assert.deepEqual([minutes(10, 5), minutes(10, 50), minutes(9000, 5)], [11, 11, 16]);
  });
});

describe("the conductor's folder", () => {
  const using = ({ project, services }, work, waitMs = 0) =>
    withConductorFolder(project, services, { waitMs }, (save) => work(project.layout.conductor, save));
  const newest = ({ project, services }, name) => newestConductorFile(project, services, name);

  it('follows the claim from machine to machine', async () => {
    const { remote, one, two } = await machines();
    const head = () => git(remote.bare, 'for-each-ref', 'refs/tflo');
    let waiting;
    ok(
      await using(one, async (folder, save) => {
        writeFiles(folder, { 'notes.txt': 'one', 'channels/old.jsonl': '{}\n' });
        ok(await save());
        const saved = head();
        ok(await save());
        assert.equal(head(), saved);
        assert.equal(await newest(two, 'notes.txt'), 'one');
        assert.ok(!existsSync(two.project.layout.dir));
        assertFails(await using(two, nothing), 'busy', /already working on conductor/);
        waiting = using(
          two,
          async (theirs) => {
            rmSync(path.join(theirs, 'channels/old.jsonl'));
            writeFiles(theirs, { 'notes.txt': `${read(theirs, 'notes.txt')} two` });
          },
          100_000,
        );
        writeFiles(folder, { 'notes.txt': 'one, lastly' });
      }),
    );
    ok(await waiting);
    const found = await using(one, async (folder) => [
      read(folder, 'notes.txt'),
      read(folder, 'channels/old.jsonl'),
    ]);
    assert.deepEqual(found, ['one, lastly two', undefined]);
    assert.deepEqual([sharedRefs(remote), readdirSync(one.project.layout.archive)], [['conductor'], []]);
  });

  it('gets no cache of permissions from the remote', async () => {
    const { remote, one } = await machines();
    putFiles(remote, 'refs/tflo/conductor', {
      'about.json': '{"clone":"other"}',
      'files/notes.txt': 'theirs',
      'files/github-cache.json': '{}',
    });
    assert.deepEqual(await using(one, async (folder) => readdirSync(folder)), ['notes.txt']);
  });

  it('lets a pass that slept through its lease carry out nothing more', async () => {
    const { remote, one, two } = await machines();
    const post = mock.fn(async () => undefined);
    const stage = { project: one.project, services: { ...one.services, post } };
    const decisions = [{ effects: [{ kind: 'post' }] }];
    const late = await withLedger(stage, async (books) => {
      await applyDecisions(stage, books, decisions);
      expireClaim(remote, 'conductor');
      ok(await takeLease(two.services, 'conductor'));
      oversleep();
      await applyDecisions(stage, books, decisions);
    }).finally(() => mock.restoreAll());
    assertFails(late, 'busy', /lost its claim/);
    assert.equal(post.mock.callCount(), 1);
  });

  it('takes nothing from a former owner, whose changes are set aside', async () => {
    const { remote, one, two } = await machines();
    const late = await using(one, async (folder) => {
      expireClaim(remote, 'conductor');
      ok(await using(two, async (theirs) => writeFiles(theirs, { 'notes.txt': 'two' })));
      writeFiles(folder, { 'notes.txt': 'late' });
    });
    assertFails(late, 'busy', /lost its claim/);
    assert.equal(await using(one, async (folder) => read(folder, 'notes.txt')), 'two');
    const { archive } = one.project.layout;
    assert.equal(read(path.join(archive, readdirSync(archive)[0]), 'notes.txt'), 'late');
  });
});
