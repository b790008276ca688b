import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { mountAt, showsRealFiles, traceLinks } from '../../src/isolation/sandbox/mounts.ts';
import { findPlaces } from '../../src/isolation/sandbox/places.ts';
import { buildPolicy } from '../../src/isolation/sandbox/policy.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const words = (text = '') => text.split(' ').filter(Boolean);

/** Every path is below the home folder. `shown` and `hidden` are created too. */
const rows = {
  'a version manager that is a git clone': {
    env: { PATH: '~/.pyenv/shims' },
    programs: { '.pyenv/shims/python': '', '.pyenv/.git/HEAD': '' },
    shown: '.pyenv/versions/3.12/lib/os.py .python-version',
  },
  'a Python in such a clone at an unusual place': {
    env: { PATH: '~/pyenv/versions/3.12/bin' },
    programs: { 'pyenv/versions/3.12/bin/pydoc3': '', 'pyenv/.git/HEAD': '' },
    shown: 'pyenv/versions/3.12/lib/os.py',
  },
  'toolchains that variables have moved': {
    env: { XDG_DATA_HOME: '~/data', RUSTUP_HOME: '~/rust', SSL_CERT_FILE: '~/company/ca.pem' },
    shown: 'data/mise/installs/node/bin/node rust/toolchains/stable/bin/rustc company/ca.pem',
    hidden: 'data/notes company/plans',
  },
  'a bin folder beside source, settings or logins': {
    env: { PATH: '~/go/bin:~/.cargo/bin:~/.railway/bin:~/.local/bin' },
    shown: 'go/bin/dlv .cargo/bin/cargo .railway/bin/railway .local/bin/x sdk/go1.22/lib/time',
    hidden: 'go/src/other/main.go .cargo/config.toml .railway/config.json .local/share/notes sdk/notes',
  },
  "another project's bin, and a link to its script": {
    env: { PATH: '~/work/other/bin:~/bin' },
    programs: { 'work/other/.git/HEAD': '', 'work/other/scripts/run': '' },
    links: { 'bin/run': '../work/other/scripts/run' },
    shown: 'work/other/bin/rake work/other/scripts/run',
    hidden: 'work/other/lib/app.rb work/other/scripts/deploy',
  },
  'a loose script that is linked into PATH, and not what lies beside it': {
    env: { PATH: '~/.local/bin:~/code' },
    programs: {
      'Dropbox/backup.sh': '',
      'code/deploy.sh': '',
      'code/other/.git/HEAD': '',
      'zig-0.13/zig': '',
    },
    links: { '.local/bin/backup': '../../Dropbox/backup.sh', '.local/bin/zig': '../../zig-0.13/zig' },
    shown: 'Dropbox/backup.sh code/deploy.sh zig-0.13/lib/std.zig',
    hidden: 'Dropbox/taxes.pdf code/other/.env',
  },
  "pipx's environment, and the Python that it was made from": {
    env: { PATH: '~/.local/bin' },
    programs: {
      '.local/bin/black': '#!~/pipx/black/bin/python\n',
      'pipx/black/pyvenv.cfg': 'home = ~/pythons/3.12/bin\n',
      'pipx/black/bin/python': '',
      'pythons/3.12/bin/python3': '',
    },
    shown: 'pipx/black/lib/black.py pythons/3.12/lib/os.py',
    hidden: 'pipx/notes',
  },
  "the checkout's activated virtual environment": {
    env: { PATH: '~/shop/.venv/bin', VIRTUAL_ENV: '~/shop/.venv' },
    programs: { 'shop/.venv/pyvenv.cfg': '', 'conda/bin/python': '', 'conda/conda-meta/history': '' },
    links: { 'shop/.venv/bin/python': '../../../conda/bin/python' },
    shown: 'shop/.venv/lib/pytest.py conda/lib/os.py',
    hidden: 'shop/app.py',
  },
  'what a wrapper starts, and not what it only mentions': {
    env: { PATH: '~/bin' },
    programs: {
      'bin/zed': '#!/bin/sh\ncp ~/taxes/run.py /tmp\nexec "$HOME/tools/zed/bin/zed" "$@"\n',
      'tools/zed/bin/zed': '',
    },
    shown: 'tools/zed/lib/core',
    hidden: 'taxes/run.py',
  },
  'a program that the check names': {
    command: 'A=1 ~/tools/zed/bin/zed ~/notes/todo.txt && ~/Downloads/lint',
    programs: { 'tools/zed/bin/zed': '', 'Downloads/lint': '' },
    shown: 'tools/zed/lib/core Downloads/lint',
    hidden: 'notes/todo.txt Downloads/scan.pdf',
  },
  'nothing through a link that a sandboxed process could have made': {
    env: { PATH: '~/tflo/worktree/bin:~/out' },
    programs: { 'private/run': '' },
    links: { 'tflo/worktree/bin/run': '../../../private/run', 'out/run': '../private/run' },
    hidden: 'private/diary',
  },
};

describe('what the sandbox shows of the home folder', () => {
  for (const [name, { env: given = {}, programs = {}, links = {}, command = ':', ...row }] of Object.entries(
    rows,
  )) {
    it(name, () => {
      const home = scratchFolder('home');
      const at = (file) => path.join(home, file);
      const [shown, hidden] = [row.shown, row.hidden].map((list) => words(list));
      writeFiles(home, Object.fromEntries([...shown, ...hidden].map((file) => [file, ''])));
      for (const [file, text] of Object.entries(programs)) {
        writeFiles(home, { [file]: text.replace(/(?<=#!|= )~/, home) });
        chmodSync(at(file), 0o755);
      }
      for (const [file, target] of Object.entries(links)) {
        mkdirSync(path.dirname(at(file)), { recursive: true });
        symlinkSync(target, at(file));
      }
      const moved = Object.entries(given).map(([key, value]) => [key, value.replaceAll('~', home)]);
      const env = { HOME: home, TFLO_HOME: at('tflo'), ...Object.fromEntries(moved) };
      const { mounts } = buildPolicy({
        spec: { kind: 'check', command, cwd: at('tflo/worktree'), worktree: at('tflo/worktree') },
        launch: { command: ['/bin/sh', '-c', command], env },
        places: { ...findPlaces(env, { folder: at('shop'), root: at('shop') }), writable: [at('out')] },
        ...{ userEnv: env, needs: [], openings: [] },
      });
      const isShown = (file) => showsRealFiles(mountAt(mounts, traceLinks(at(file)).realPath));
      assert.deepEqual([...shown, ...hidden].filter(isShown), shown);
    });
  }
});
