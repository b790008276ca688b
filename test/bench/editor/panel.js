// The panel's longest task, and its rows, with a log of 10,000 lines and one of 100,000. The packaged
// extension runs in a real editor, and Chromium's own trace times each task on the thread that runs the panel.
import { panelOf } from '../../editor/support/panel.js';
import { openWindow, shows } from '../../editor/support/window.js';
import { closeProjects, makeProject, ticketFile } from '../../helpers/project.js';
import { lengthenJournal } from '../../helpers/journals.js';

const sizes = { small: { id: '1', lines: 10_000 }, large: { id: '2', lines: 100_000 } };
const rounds = 3;
const jumps = 10;
const wheelTurns = 20;

/** Each is done in this order, and ends when its result is in the page. */
function actionsOn(window, panel, { id, lines }) {
  const timeline = panel.locator('.timeline');
  const all = lines.toLocaleString('en');
  return {
    async opening() {
      await panel.showTicket(id);
      await panel.rowInSight(`Note ${lines}`);
    },
    async scrolling() {
      for (let jump = jumps - 1; jump > 0; jump--) {
        const line = (lines * jump) / jumps;
        await panel.scrollLogTo(line);
        await panel.rowInSight(`Note ${line}`);
      }
      await timeline.hover();
      for (let turn = 0; turn < wheelTurns; turn++) await window.page.mouse.wheel(0, 240);
      await panel.rowInSight(`Note ${lines / jumps + wheelTurns * 10 + 5}`);
    },
    async filtering() {
      const filter = panel.locator('.filters input');
      await filter.pressSequentially('note 000');
      const matched = Array.from({ length: lines }, (_, index) => `${index + 1}`).filter((seq) =>
        seq.includes('000'),
      );
      await shows(panel.locator('#log'), new RegExp(`^Log ${matched.length} of ${all} lines$`));
      await filter.fill('');
      await shows(panel.locator('#log'), new RegExp(`^Log ${all} lines$`));
    },
  };
}

/** In milliseconds of the thread's own time, so that waiting for a busy processor does not count. */
async function longestTask(window, panel, action) {
  const client = await window.page.context().newCDPSession(window.page);
  const events = [];
  client.on('Tracing.dataCollected', ({ value }) => events.push(value));
  const includedCategories = ['toplevel', 'blink.user_timing'];
  await client.send('Tracing.start', { traceConfig: { includedCategories, excludedCategories: ['*'] } });
  await panel.evaluate((body) => void body.ownerDocument.defaultView.performance.mark('the panel'));
  await action();
  await Promise.all([
    new Promise((resolve) => client.once('Tracing.tracingComplete', resolve)),
    client.send('Tracing.end'),
  ]);
  await client.detach();
  const all = events.flat();
  const mark = all.find(({ name }) => name === 'the panel');
  const tasks = all.filter(({ pid, tid, tdur }) => pid === mark?.pid && tid === mark.tid && tdur > 0);
  if (tasks.length === 0) throw new Error("The trace has no task on the panel's thread.");
  return tasks.reduce((longest, { tdur }) => Math.max(longest, tdur), 0) / 1000;
}

/** Gives a function that tells the most rows that were in the page at once since. */
async function watchRows(panel) {
  const most = await panel.locator('body').evaluateHandle((body) => {
    const rows = body.getElementsByClassName('line');
    const seen = { rows: 0 };
    seen.observer = new body.ownerDocument.defaultView.MutationObserver(
      () => (seen.rows = Math.max(seen.rows, rows.length)),
    );
    seen.observer.observe(body, { childList: true, subtree: true });
    return seen;
  });
  return () => most.evaluate(({ observer, rows }) => (observer.disconnect(), rows));
}

async function measureOnce(window, panel, size) {
  // The extension forgets a log that the panel has left, so each round reads it afresh.
  await panel.showTicket('3');
  const mostRows = await watchRows(panel);
  const figures = {};
  for (const [name, action] of Object.entries(actionsOn(window, panel, size)))
    figures[name] = await longestTask(window, panel, action);
  return { ...figures, rows: await mostRows() };
}

export async function measurePanel() {
  const files = { 'tickets/2-more.md': ticketFile(), 'tickets/3-short.md': ticketFile() };
  const project = await makeProject({ files });
  let window;
  try {
    for (const id of ['1', '2', '3']) await project.expect(0, `start --pick ${id}`);
    for (const { id, lines } of Object.values(sizes)) lengthenJournal(project, id, lines);
    window = await openWindow({ folder: project.dir, env: project.env });
    const panel = panelOf(window);
    await window.statusBar.click();
    // The first round pays for compiling, and would flatter the size that comes second.
    await measureOnce(window, panel, sizes.small);
    const runs = { small: [], large: [] };
    for (let round = 0; round < rounds; round++)
      for (const [name, size] of Object.entries(sizes))
        runs[name].push(await measureOnce(window, panel, size));
    const row = (key, measure, unit, limit) => {
      const [small, large] = [runs.small, runs.large].map((all) => Math.max(...all.map((run) => run[key])));
      return { measure, small, large, unit, limit };
    };
    return [
      ...['opening', 'scrolling', 'filtering'].map((key) =>
        row(key, `Panel's longest task: ${key} the log`, 'ms', 10),
      ),
      row('rows', 'Most log rows in the page', 'rows', 1),
    ];
  } finally {
    await window?.close();
    await closeProjects();
  }
}
