import assert from 'node:assert/strict';
import { toPanelSchema } from '../../src/api/views/panel-messages.ts';
import { ageOf, oldSettingsNote } from '../../src/editor/conductor-wording.ts';
import { panelFeed } from '../../src/editor/panel/pages.ts';
import { pullRows } from '../../src/editor/views/pull-rows.ts';
import { Conductor } from '../../src/editor/workspace/conductor.ts';

const at = '2026-01-01T10:00:00.000Z';
const pull = {
  ...{ number: 9, title: 'Sums', ticket: '7', labels: [], status: 'It waits.' },
  ...{ review: 'none', checks: 'passed', failedChecks: [], place: null, isHeld: false, reworks: 0 },
};

function folderWith({ pulls = [], security = [], tickets = [], isConducting = false }) {
  const saved = {
    pass: { at, pulls },
    channels: { engineering: [], operations: [], security },
    isConducting,
  };
  return { path: '/shop', name: 'shop', tickets, conductor: Object.assign(new Conductor(), { saved }) };
}

describe('the conductor in the editor', () => {
  const rows = [
    [{}, 'no approval yet', 'Review: no approval yet; Checks: passed'],
    [{ place: 2, review: 'approved' }, 'queue 2', 'Merge queue: place 2; Review: approved; Checks: passed'],
    [
      { checks: 'failed', failedChecks: ['lint'], review: 'outdated', reworks: 1 },
      'checks failed',
      'Review: approved an older commit; Checks: failed · lint; Reworks: 1 of 3',
    ],
    [{ isHeld: true, checks: 'none' }, 'held', 'Review: no approval yet; Checks: none'],
  ];
  for (const [changes, summary, details] of rows) {
    it(`shows a pull request as "${summary}"`, () => {
      const [{ description, children }] = pullRows(folderWith({ pulls: [{ ...pull, ...changes }] }));
      const [status, ...rest] = children;
      assert.deepEqual(
        [description, status.label, rest.map((row) => `${row.label}: ${row.description}`).join('; ')],
        [summary, 'It waits.', details],
      );
    });
  }

  it("offers a rework only for a ticket's pull request, while nothing works on it", () => {
    const pulls = ['7', '8', null].map((ticket) => ({ ...pull, ticket }));
    const shown = pullRows(folderWith({ pulls, tickets: [{ id: '8', condition: 'running' }] }));
    assert.deepEqual(
      shown.map(({ tags }) => tags.includes('rework')),
      [true, false, false],
    );
  });

  it("uses the newer of the saved pass and the window's own preview", () => {
    const { conductor } = folderWith({});
    const chosen = ['2026-01-01T09:00:00.000Z', '2026-01-01T11:00:00.000Z'].map(
      (time) => Object.assign(conductor, { previewed: { at: time } }).pass.at,
    );
    assert.deepEqual(chosen, [at, '2026-01-01T11:00:00.000Z']);
  });

  it('says how old a pass is', () => {
    const ages = [-5, 0.5, 59, 60, 47 * 60, 72 * 60].map((minutes) =>
      ageOf(at, Date.parse(at) + minutes * 60_000),
    );
    assert.deepEqual(ages, [
      'just now',
      'just now',
      '59 min ago',
      '1 hour ago',
      '47 hours ago',
      '3 days ago',
    ]);
  });

  it('warns when a running conductor has older settings than tflo.json', () => {
    const own = { settings: { conductor: { merge: false } } };
    const noteFor = (merge) =>
      oldSettingsNote({ conductor: { own }, project: { settings: { conductor: { merge } } } });
    assert.equal(noteFor(false), undefined);
    assert.match(noteFor(true), /old settings/);
  });

  it("gives the panel a feed as plain text, with links to web pages only and no Stop button for another process's conductor", () => {
    const security = ['https://example.com/1', 'command:x', 'file:///shop/a.md'].map((url, index) => ({
      ...{ at, url, key: url, text: '\u001b[31m<b>Bad</b>', isEscalation: index === 0 },
    }));
    const { feed } = toPanelSchema.parse({
      type: 'feed',
      feed: panelFeed(folderWith({ security, isConducting: true }), 'security', Date.parse(at)),
    });
    assert.deepEqual(
      feed.messages.map(({ site }) => site),
      ['example.com', undefined, undefined],
    );
    assert.equal(feed.messages[0].text, '<b>Bad</b>');
    assert.deepEqual(feed.tabs[2], { channel: 'security', count: 3, escalations: 1 });
    const later = panelFeed(folderWith({ security }), 'security', Date.parse('2026-01-03'));
    assert.equal(later.tabs[2].escalations, 0);
    assert.deepEqual([feed.state, feed.action], ['conducting elsewhere', undefined]);
  });
});
