// These run with the sandbox on, as it is by default, on a machine where it cannot start.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { explainStartFailure, installAdvice } from '../../src/isolation/sandbox/linux/open.ts';
import { writeScript } from '../helpers/git-fixture.js';
import { closeProjects, makeShortProject, runCli } from '../helpers/project.js';
import { bareEnvironment, scratchFolder } from '../helpers/scratch.js';

describe('where no sandbox can start', function () {
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });
  afterEach(closeProjects);

  const missing = { TFLO_SANDBOX: '' };
  function refusing() {
    const folder = scratchFolder('bin');
    writeScript(
      path.join(folder, 'bwrap'),
      'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1',
    );
    return { TFLO_SANDBOX: '', TFLO_SEARCH_PATH: folder };
  }

  for (const [name, makeEnv, cause] of [
    ['bubblewrap is missing', () => missing, /needs bubblewrap, which is not installed/],
    ['user namespaces are off', refusing, /does not allow the user namespaces/],
  ])
    it(`claims nothing and runs nothing if ${name}`, async () => {
      const marker = path.join(scratchFolder('marker'), 'ran');
      const project = await makeShortProject({
        settings: { setup: `touch ${marker}`, checks: { test: `touch ${marker}` } },
      });
      const ticket = project.read('tickets/1-sums.md');
      for (const command of ['start', 'loop 1', 'flow Hello', 'doctor', 'init --yes']) {
        const { code, all } = await project.run(command, { env: makeEnv() });
        assert.equal(code === 0, command === 'init --yes', `${command}: ${all}`);
        assert.match(all, cause, command);
        assert.match(all, /"sandbox": false/, command);
      }
      assert.deepEqual(
        [project.read('tickets/1-sums.md'), project.calls(), existsSync(marker)],
        [ticket, [], false],
      );
    });

  it('still runs the demo, and says so', async () => {
    const { code, all } = await runCli(['demo'], { cwd: scratchFolder(), env: bareEnvironment(missing) });
    assert.equal(code, 0, all);
    assert.match(all, /The demo runs without the sandbox/);
  });

  it('names the command for this system', async () => {
    assert.match(
      installAdvice('NAME="Linux Mint"\nID=linuxmint\nID_LIKE="ubuntu debian"'),
      /`sudo apt install bubblewrap`/,
    );
    assert.match(installAdvice('ID="rocky"\nID_LIKE="rhel centos fedora"'), /`sudo dnf install bubblewrap`/);
    const ubuntu = async (name) => (name === 'user.max_user_namespaces' ? '63000' : '1');
    const { fix } = await explainStartFailure(
      'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted',
      ubuntu,
    );
    assert.match(fix, /`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`/);
  });
});
