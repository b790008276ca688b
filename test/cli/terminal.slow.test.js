import assert from 'node:assert/strict';
import { closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { runInTerminal, screenOf } from '../helpers/terminal.js';

const escape = '\u001B';
const hostile = `Sums ${escape}[2J${escape}]8;;https://example.com/evil\u0007are${escape}]0;x\u0007 wrong`;

describe('the CLI on a terminal', () => {
  afterEach(closeProjects);
  const onTerminal = ({ dir, env }, args, more) =>
    runInTerminal({ dir, env: { ...env, COLUMNS: '70', ...more } }, args, []);

  it('redraws a progress row, and leaves only what a log would have', async () => {
    const project = await makeProject({ online: true, cards: [{ id: '1', title: hostile, list: 'To-Do' }] });
    const { code, raw, printed } = await onTerminal(project, 'start', { FORCE_HYPERLINK: '1' });
    assert.equal(code, 0, printed);
    assert.match(printed, /^[⠀-⣿] #1 {2}implementing 1\/3 · Build {2}0:\d\d/m);
    const screen = screenOf(raw);
    assert.doesNotMatch(screen, /[⠀-⣿]/);
    const words = (text) => text.replace(/\s+/g, ' ');
    for (const { message } of project
      .journal()
      .filter(({ event }) => /^(claim|step-done|opened)$/.test(event)))
      assert.ok(words(screen).includes(words(message)), `${message} is not in\n${screen}`);
    assert.ok(raw.includes(`${escape}]8;;${project.github.pulls[0].html_url}${escape}\\`));
    assert.ok(raw.includes(`${escape}[32m`));
    assert.doesNotMatch(raw, /\[2J|\]8;;https:..example|\]0;/);
  });

  it('aligns wide characters, wraps within the last column, and obeys NO_COLOR', async () => {
    const long = 'Totals ignore the discount whenever a cart holds more than one kind of item';
    const project = await makeProject({
      settings: { tracker: { only: { labels: ['x'] } } },
      files: { 'tickets/1-sums.md': ticketFile({ title: long, front: 'labels: [x]' }) },
    });
    const { raw } = await onTerminal(project, 'dry-run', { NO_COLOR: '1' });
    assert.ok(!raw.includes(escape));
    assert.deepEqual(raw.split('\n').slice(0, 3), [
      'ID  Type  Score  Made of     Title',
      '1   code      1  position 1  Totals ignore the discount whenever a',
      '                             cart holds more than one kind of item',
    ]);
    assert.ok(
      (await project.expect(0, 'dry-run')).stdout.includes(long),
      'off a terminal, a row is one line',
    );
    const { columns } = await import('../../src/cli/table.ts');
    assert.equal(
      columns(
        [
          ['修复', 'a'],
          ['🔥', 'b'],
          ['abcde', 'c'],
        ],
        80,
      ),
      '修复   a\n🔥     b\nabcde  c',
    );
  });

  it('prints no escape codes to a pipe or a dumb terminal', async () => {
    const project = await makeProject({ files: { 'tickets/2-more.md': ticketFile() } });
    const piped = await project.expect(0, 'start', { env: { FORCE_HYPERLINK: '1' } });
    const dumb = await onTerminal(project, 'start', { TERM: 'dumb' });
    for (const text of [piped.all, dumb.raw]) {
      assert.match(text, /^\d\d:\d\d pr-ready +\[Gate\] Commit \w+ passed$/m);
      assert.ok(!text.includes(escape) && !text.includes('\r'));
    }
  });
});
