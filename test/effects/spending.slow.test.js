// Every place that shows or limits a ticket's cost has the same sum.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { openProject } from '../../src/api/project.ts';
import { followHistory } from '../../src/api/use-cases/history.ts';
import { panelOverview } from '../../src/editor/panel/overview.ts';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects, makeProject } from '../helpers/project.js';

const costing = (usd) => ({ answer: { usage: { tokens: Math.round(usd * 100), usd } } });
const developerOnly = { playbooks: { code: { steps: [{ role: 'developer' }] } } };

async function overviewOf({ dir, env }) {
  const history = await followHistory(await openProject(dir, { env })).read();
  const { figures, rows } = panelOverview({ path: dir, name: 'shop', tickets: [] }, history);
  return {
    total: figures.at(-1).value,
    rows: rows.map(({ id, outcome, cost }) => `${id} ${outcome} ${cost.text}`).sort(),
    msOf: (id) => rows.find((row) => row.id === id).time.value,
  };
}

describe('what a ticket costs', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  it('counts a rework once, and includes an escalated ticket and a comment-only run', async () => {
    const stuck = { status: 'impossible', ...costing(1.8).answer };
    const project = await makeConductorProject({
      issues: ['A name', 'Another'].map((title) => ({ title, labels: ['To-Do'] })),
      script: [
        writesName(1, 'long name', { call: 1, ...costing(0.95) }),
        writesName(1, 'name', costing(0.65)),
        { role: 'developer', ticket: '2', write: {}, answer: stuck },
        { role: 'triager', ...costing(0.1) },
        costing(0),
      ],
    });
    await project.expect(0, 'start --pick 1');
    project.github.review(3, { state: 'CHANGES_REQUESTED', body: 'Shorter.' });
    await project.expect(0, 'rework 1');
    await project.expect(3, 'start --pick 2');

    const overview = await overviewOf(project);
    assert.deepEqual(overview.rows, ['1 Pull request $1.60', '2 Needs an answer $1.80']);
    assert.equal(overview.total, '$3.40');
    const { usage, spentMs } = await project.status('1');
    assert.deepEqual([usage.tokens, usage.usd.toFixed(2), spentMs], [160, '1.60', overview.msOf('1')]);

    project.github.addIssue({ title: 'A third', labels: ['needs-triage'] });
    await project.sync();
    const later = await overviewOf(project);
    assert.deepEqual([later.total, later.rows.at(-1)], ['$3.50', 'triage-4 Comment $0.10']);
  });

  it('keeps the cost of an aborted claim, also from a journal that did not store it', async () => {
    const script = [{ role: 'developer', ...costing(1) }, costing(0)];
    const project = await makeProject({ script });
    await project.expect(0, 'triage --yes');
    await project.expect(0, 'implement');
    await project.expect(0, 'abort --yes');
    const first = await project.status();

    const { loop } = (await project.expect(0, 'loop 1 --pick 1 --json')).json;
    assert.deepEqual(
      [loop.spent.usd, loop.tickets[0].spent.usd, loop.tickets[0].usage],
      [1, 1, { tokens: 200, usd: 2 }],
    );
    assert.ok(loop.tickets[0].spentMs > first.spentMs);
    assert.match(
      readFileSync(loop.log, 'utf8'),
      /100 tokens, \$1\.00 \(with earlier work: 200 tokens, \$2\.00\)/,
    );
    assert.match(project.stored('tickets/1/retro.md'), /Cost: 200 tokens, \$2\.00/);

    const older = project
      .journal()
      .map((entry) => ({ ...entry, state: { ...entry.state, earlierClaims: undefined } }));
    writeFileSync(
      path.join(project.memory, 'tickets/1/transitions.jsonl'),
      older.map((entry) => `${JSON.stringify(entry)}\n`).join(''),
    );
    assert.deepEqual((await project.status()).usage, { tokens: 200, usd: 2 });
    assert.equal((await overviewOf(project)).total, '$2.00');
    project.setSettings({ budget: { ticket: { usd: 2 } } });
    assert.match((await project.expect(4, 'start --pick 1')).all, /budget is spent: \$2\.00 of \$2\.00/);
  });

  it('counts, once, a step that tflo was killed in', async () => {
    const script = [
      { role: 'developer', ...costing(1) },
      { role: 'reviewer', holds: true },
    ];
    const project = await makeProject({ script, settings: developerOnly });
    await project.run('start', { env: { TFLO_FAULT: 'after-effect:run-step' } });
    const resumed = project.spawn('resume');
    await project.called('reviewer');
    resumed.child.kill('SIGKILL');
    await resumed;
    assert.equal(project.calls('developer').length, 1);

    await project.expect(0, 'abort --yes');
    await project.expect(0, 'resume 1');
    const { usage, unreported } = await project.status();
    // The reviewer never got to say what it had spent, so the sum is only a floor.
    assert.deepEqual([usage, unreported], [{ tokens: 100, usd: 1 }, ['tokens', 'usd']]);
  });

  it('holds a killed loop to its budget, with the step that it was killed in', async () => {
    const project = await makeProject({
      script: [costing(1)],
      settings: { ...developerOnly, budget: { usd: 1 } },
    });
    await project.run('loop 1', { env: { TFLO_FAULT: 'after-effect:run-step' } });
    const { loop } = (await project.expect(4, 'resume --json')).json;
    assert.deepEqual([loop.stopped.kind, project.calls('reviewer').length], ['budget', 0]);
    assert.deepEqual([loop.spent.usd, (await project.status()).usage.usd], [1, 1]);
    assert.equal((await overviewOf(project)).total, '$1.00');
  });
});
