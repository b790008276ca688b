import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { branch, closeProjects, makeShortProject, ticketFile } from '../helpers/project.js';
import { eventually, git, scratchFolder, writeFiles } from '../helpers/scratch.js';

/** Lists the processes that have `text` in their environment or command line. */
function processesWith(text) {
  const read = (pid, name) => {
    try {
      return readFileSync(`/proc/${pid}/${name}`, 'utf8');
    } catch {
      return '';
    }
  };
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.filter((pid) => (read(pid, 'environ') + read(pid, 'cmdline')).includes(text));
}

describe('whole tickets in the sandbox', () => {
  afterEach(closeProjects);

  it('runs six side by side, each on the same port, and none can read or write another’s worktree', async function () {
    this.timeout(400_000);
    const ids = ['1', '2', '3', '4', '5', '6'];
    const meeting = scratchFolder('meeting');
    // Each agent says where it works, waits for the other five, and then tries their worktrees.
    writeFiles(meeting, {
      'visit.cjs': `const fs = require('fs'), own = process.env.TFLO_TICKET;
        require('net').createServer().listen(4000).unref();
        const wait = async (end) => { while (${JSON.stringify(ids)}.some((id) => !fs.existsSync(__dirname + '/' + id + end))) await new Promise((go) => setTimeout(go, 100)); };
        const publish = (name, text) => { fs.writeFileSync(__dirname + '/' + name + '.new', text); fs.renameSync(__dirname + '/' + name + '.new', __dirname + '/' + name); };
        publish(own + '.at', process.cwd());
        wait('.at').then(() => {
          const reached = ${JSON.stringify(ids)}.filter((id) => {
            const folder = fs.readFileSync(__dirname + '/' + id + '.at', 'utf8');
            try { fs.mkdirSync(folder, { recursive: true }); fs.writeFileSync(folder + '/from-' + own, ''); return true; } catch { return fs.existsSync(folder + '/add.js'); }
          });
          publish(own + '.reached', reached.join());
          return wait('.reached');
        });`,
    });
    const tickets = ids.map((id) => [`tickets/${id}-sums.md`, ticketFile({ title: `Sums ${id}`, body: '' })]);
    const project = await makeShortProject({
      sandbox: { agent: { write: [meeting] } },
      files: Object.fromEntries(tickets),
      script: [{ role: 'developer', run: `node ${meeting}/visit.cjs` }],
    });
    await project.expect(0, 'loop 6 --parallel 6');
    for (const id of ids) {
      assert.equal(readFileSync(path.join(meeting, `${id}.reached`), 'utf8'), id);
      const files = git(project.bare, 'ls-tree', '--name-only', `${id}-sums-${id}`).split('\n');
      assert.deepEqual(
        files.filter((name) => name.startsWith('from-')),
        [`from-${id}`],
      );
    }
  });

  it('leaves no process and no stray file after `kill -9`, and loses no work', async () => {
    const hide =
      'env -i /bin/sh -c \'trap "" TERM HUP; while :; do /bin/sleep 1; done\' "$HOME" >/dev/null 2>&1 &';
    const project = await makeShortProject({
      sandbox: true,
      script: [
        {
          role: 'developer',
          call: 1,
          serve: true,
          holds: true,
          run: `git commit -qam Mine; touch /tmp/scrap; ${hide}`,
        },
      ],
    });
    const { HOME, TMPDIR, TFLO_HOME } = project.env;
    const listHome = () => readdirSync(HOME).sort();
    const homeBefore = listHome();
    const running = project.spawn('start');
    const { cwd: worktree } = await project.called('developer');
    assert.ok(processesWith(HOME).length >= 4);
    running.child.kill('SIGKILL');
    await running;

    await eventually('every process to end', () => processesWith(HOME).length === 0);
    assert.deepEqual([readdirSync(TMPDIR), listHome()], [[], homeBefore]);
    assert.equal(git(worktree, 'ls-files', '--others'), '');

    await project.expect(0, 'resume');
    assert.match(git(project.bare, 'log', '--format=%s', branch), /^Mine$/m);
    // The private git folder held the agent's commit until now.
    assert.deepEqual(
      readdirSync(TFLO_HOME, { recursive: true }).filter((name) => /private-git\/.+\/|\.socket$/.test(name)),
      [],
    );
  });
});
