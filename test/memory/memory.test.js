import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeProject, ticketFile, wrongFix } from '../helpers/project.js';
import { assertGoldenPrompt } from '../helpers/playbooks.js';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const second = { 'tickets/2-more.md': ticketFile({ title: 'More sums' }) };

/** A stand-in for Hindsight's command, which notes its arguments. */
function hindsightOf(project, body) {
  const bin = scratchFolder('hindsight');
  const script = `#!${process.execPath}\nrequire('fs').appendFileSync(__dirname + '/calls', JSON.stringify(process.argv.slice(2)) + '\\n');\n${body}\n`;
  writeFiles(bin, { hindsight: script, calls: '' });
  chmodSync(path.join(bin, 'hindsight'), 0o755);
  const calls = () =>
    readFileSync(path.join(bin, 'calls'), 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  return { env: { PATH: `${project.env.PATH}${path.delimiter}${bin}` }, calls };
}

describe('memory', () => {
  afterEach(closeProjects);

  it("writes a retro, and gives one ticket's learnings to the next, beside a person's own", async () => {
    const script = [
      {
        role: 'developer',
        ticket: '1',
        attempt: 1,
        write: wrongFix(),
        answer: { learnings: ['Tests run with node test.js.'], assumptions: ['Only integers.'] },
      },
      { role: 'developer', answer: { learnings: ['tests RUN with `node test.js`', 'add() is CommonJS.'] } },
    ];
    const project = await makeProject({ files: second, script });
    await project.expect(0, 'start');
    assert.match(
      project.stored('tickets/1/retro.md'),
      /Outcome: pull request\. 2 attempts[^]*ticket gave\n\n.*1 criterion[^]*lacked\n\n- Had to be assumed: Only integers[^]*Changed and not planned: none[^]*What worked[^]*What did not\n\n- .*Attempt 1 of 3 failed[^]*Reusable patterns\n\n- Tests run/,
    );
    const edited = `${project.stored('learnings.md')}* Money is in cents.`.replaceAll('\n', '\r\n');
    writeFiles(project.memory, {
      'learnings.md': edited,
      'index.md': project.stored('index.md').replace('# Index', '# Index\n\nA till.'),
    });

    await project.expect(0, 'start');
    const prompts = project.calls().filter(({ ticket }) => ticket === '2');
    assertGoldenPrompt(project, 'clarifier-with-memory', prompts[0]);
    assert.deepEqual(
      prompts.map(({ prompt }) => /A till\.[^]*Money is in cents/.test(prompt)),
      [true, true, true, false],
    );
    assert.equal(project.stored('learnings.md'), edited);
    assert.match(
      project.stored('index.md'),
      /A till\.[^]*- 2: More sums \(pull request\)\n- 1: Sums are wrong/,
    );
  });

  it('recalls from Hindsight at the claim, and retains an escalation and a retro', async () => {
    const script = [{ role: 'architect', call: 1, answer: { status: 'impossible', summary: 'No API.' } }];
    const files = { 'tickets/1-sums.md': ticketFile({ title: '--help me add' }) };
    const project = await makeProject({ script, files, settings: { memory: { hindsight: 'shop' } } });
    const { env, calls } = hindsightOf(project, `console.log('{"results":[{"text":"Sums overflow."}]}')`);
    await project.expect(3, 'start', { env });
    await project.expect(0, 'answer retry', { env });
    assert.match(project.calls('clarifier')[0].prompt, /name="recalled\.md".*\n- Sums overflow\./);
    assert.deepEqual(
      calls().map((args) => args.with(3, args[3].split('\n')[0]).slice(0, args[1] === 'retain' ? 7 : 8)),
      [
        ['memory', 'recall', 'shop', 'help me add', '--budget', 'mid', '-o', 'json'],
        ['memory', 'retain', 'shop', '# Ticket 1 needs an answer', '--context', 'debugging', '--doc-id'],
        [
          'memory',
          'retain',
          'shop',
          '# Retro of 1: \\--help me add',
          '--context',
          'session-summary',
          '--doc-id',
        ],
      ],
    );
    assert.notEqual(calls()[1][7], calls()[2][7]);
  });

  it('gives each ticket its own Hindsight document, and the same one again after a crash', async () => {
    const project = await makeProject({ files: second, settings: { memory: { hindsight: 'shop' } } });
    const killsOnce = `
      const fs = require('fs'), flag = __dirname + '/killed';
      if (process.argv[3] === 'retain' && !fs.existsSync(flag)) {
        fs.writeFileSync(flag, '');
        process.kill(process.ppid, 'SIGKILL');
      } else console.log('{"results":[]}');`;
    const { env, calls } = hindsightOf(project, killsOnce);
    assert.equal((await project.spawn('start --pick 1', { env })).signal, 'SIGKILL');
    await project.expect(0, 'resume 1', { env });
    await project.expect(0, 'start --pick 2', { env });
    const ids = calls().flatMap((args) => (args[1] === 'retain' ? [args[args.indexOf('--doc-id') + 1]] : []));
    assert.equal(ids.length, 3);
    assert.equal(ids[1], ids[0]);
    assert.notEqual(ids[2], ids[0]);
  });

  it('only warns when Hindsight is missing', async () => {
    const project = await makeProject({ settings: { memory: { hindsight: 'shop' } } });
    assert.equal((await project.expect(0, 'start')).stdout.match(/`hindsight` was not found/g).length, 2);
  });
});
