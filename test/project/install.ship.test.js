// Installs tflo outside the checkout, as a user would, and runs it. The editor tier does the same with the
// .vsix.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { bareEnvironment, git, projectRoot, scratchFolder } from '../helpers/scratch.js';

/** Only npm gets the machine's environment, because it needs the settings for its registry. */
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund'], { cwd, stdio: 'pipe' });

function assertDemoRuns(tflo) {
  const cwd = scratchFolder('empty');
  const said = execFileSync(tflo, ['demo', 'sample'], { cwd, env: bareEnvironment(), encoding: 'utf8' });
  assert.match(said, /attempt 2 of 3/);
  assert.ok(existsSync(path.join(cwd, 'sample/_bmad/memory/tflo/tickets/1/pull-request.md')), said);
}

describe('`tflo demo` runs when tflo is installed', function () {
  this.timeout(15 * 60_000);

  it('from `npm pack`, with no other package', () => {
    const [folder, prefix] = [scratchFolder('pack'), scratchFolder('prefix')];
    npm(projectRoot, 'pack', '--pack-destination', folder);
    npm(folder, 'install', '--global', '--prefix', prefix, `./${readdirSync(folder)[0]}`);
    assert.equal(existsSync(path.join(prefix, 'lib/node_modules/tflo/node_modules')), false);
    assertDemoRuns(path.join(prefix, 'bin/tflo'));
  });

  it('from the address of its git repository', () => {
    const prefix = scratchFolder('prefix');
    const address = `git+${pathToFileURL(projectRoot)}#${git(projectRoot, 'rev-parse', 'HEAD')}`;
    npm(prefix, 'install', '--prefix', prefix, address);
    assertDemoRuns(path.join(prefix, 'node_modules/.bin/tflo'));
  });
});
