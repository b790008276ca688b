// The real ssh reads a config file here and connects to nothing.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { checkRemoteHost } from '../../../src/integrations/choose-forge.ts';
import { github } from '../../../src/integrations/github/provider.ts';
import { assertFails, project, writeScript } from '../../helpers/git-fixture.js';
import { bareEnvironment, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';

const folder = scratchFolder('ssh');
writeFiles(folder, {
  config: `Host hub-at-work github.com-work
  HostName github.com
Host hub-443
  HostName ssh.github.com
  Port 443
Host lab
  HostName gitlab.example.com
Match originalhost by-user user git
  HostName github.com
`,
});
const realSsh = execFileSync('sh', ['-c', 'command -v ssh'], { encoding: 'utf8' }).trim();
const sshCommand = `${realSsh} -F ${folder}/config`;
const sshOnPath = writeScript(path.join(folder, 'bin/ssh'), `exec ${sshCommand} "$@"`);

async function remoteFor(url, { config = {}, env = {}, hasSsh = true } = {}) {
  const all = bareEnvironment(env);
  if (hasSsh) all.PATH += path.delimiter + path.dirname(sshOnPath);
  const p = await project(undefined, { env: all });
  git(p.dir, 'remote', 'add', 'origin', url);
  for (const [key, value] of Object.entries(config)) git(p.dir, 'config', key, value);
  return (await p.reopen()).repository.remote;
}

const problemWith = (remote, forge = {}) =>
  checkRemoteHost({ settings: { forge }, host: { env: {} } }, remote);

describe('the address of a remote', () => {
  const alias = 'git@hub-at-work:acme/shop.git';
  const onGitHub = {
    'an ssh alias': [alias],
    'an alias that looks like a host': ['github.com-work:acme/shop'],
    'an alias of ssh.github.com': ['ssh://git@hub-443:443/acme/shop.git'],
    'an alias for one user': ['git@by-user:acme/shop.git'],
    'an alias in core.sshCommand': [alias, { hasSsh: false, config: { 'core.sshCommand': sshCommand } }],
    'an alias in GIT_SSH_COMMAND': [alias, { hasSsh: false, env: { GIT_SSH_COMMAND: sshCommand } }],
    'an alias in GIT_SSH': [alias, { hasSsh: false, env: { GIT_SSH: sshOnPath } }],
    'an alias behind a wrapper that knows no -G': [alias, { config: { 'core.sshCommand': 'false' } }],
    insteadOf: ['gh:acme/shop', { config: { 'url.https://github.com/.insteadOf': 'gh:' } }],
    'insteadOf and an alias': ['work:shop', { config: { 'url.git@hub-at-work:acme/.insteadOf': 'work:' } }],
    'a pushurl beside a mirror': [
      'https://mirror.example.com/shop',
      { config: { 'remote.origin.pushurl': alias } },
    ],
  };
  for (const [name, given] of Object.entries(onGitHub)) {
    it(`leads to GitHub through ${name}`, async () => {
      const remote = await remoteFor(...given);
      assert.deepEqual([github.forge.findRepo(remote, {}), problemWith(remote)], ['acme/shop', undefined]);
    });
  }

  const unknown = {
    'git@lab:group/sub/shop.git': 'gitlab.example.com',
    'https://git.example.com/scm/acme/shop.git': 'git.example.com',
    'ssh://git@no-such-alias:2222/acme/shop.git': 'no-such-alias',
  };
  for (const [url, host] of Object.entries(unknown)) {
    it(`needs a setting for ${url}`, async () => {
      const remote = await remoteFor(url);
      assertFails(problemWith(remote), 'settings', new RegExp(`is on ${host},.*\n.*"kind": "none"`));
      assert.equal(problemWith(remote, { kind: 'none' }), undefined);
      assert.equal(problemWith(remote, { repo: 'acme/shop' }), undefined);
    });
  }

  it('needs none for a folder, or where there is no remote', async () => {
    const config = { 'url./srv/git/.insteadOf': 'backup:' };
    for (const url of ['../shop.git', 'file:///srv/shop.git', 'C:/git/shop.git', 'backup:shop.git'])
      assert.equal(problemWith(await remoteFor(url, { config })), undefined, url);
    assert.equal(problemWith(undefined), undefined);
  });
});
