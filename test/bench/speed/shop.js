// A project of a given size, with a bare remote, a local board, and an agent and checks that take no time.
import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { bareEnvironment, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { cli, ticketFile } from '../../helpers/project.js';
import { timeNode } from './timing.js';

const filesPerFolder = 100;

function filler(count) {
  return Array.from({ length: count }, (_, index) => {
    const folder = Math.floor(index / filesPerFolder);
    const name = `packages/p${Math.floor(folder / 10)}/part${folder % 10}/module${index}.js`;
    return [name, `export const value = ${index};\n`.repeat(20)];
  });
}

function importCommit(bare, files, env) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const input = [
    `commit refs/heads/main\ncommitter tflo test <test@example.com> 0 +0000\n${data('Start the project')}`,
    ...files.map(([name, text]) => `M 100644 inline ${name}\n${data(text)}`),
  ].join('');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: bare, env, input });
}

export function makeShop(fileCount) {
  const top = scratchFolder('shop');
  const [dir, bare] = ['checkout', 'origin.git'].map((name) => path.join(top, name));
  const agentFolder = scratchFolder('agent');
  const env = bareEnvironment();
  const yes = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, 'yes'));
  const bin = scratchFolder('bin');
  symlinkSync(yes.find(existsSync), path.join(bin, 'yes'));
  env.PATH += path.delimiter + bin;
  const own = Object.entries({
    'add.sh': 'echo $(($1 - $2))\n',
    'check.sh': 'for test in test/*.test.sh; do . "./$test" || exit 1; done\n',
    'test/zero.test.sh': '[ "$(sh add.sh 2 0)" = 2 ]\n',
    '.gitignore': 'tickets\n',
    'tflo.json': JSON.stringify({
      agent: { kind: 'command', command: ['sh', path.join(import.meta.dirname, 'agent.sh'), agentFolder] },
      checks: { test: 'sh check.sh' },
      sandbox: { agent: { write: [agentFolder] } },
    }),
  });
  git(top, 'init', '-q', '--bare', '-b', 'main', bare);
  importCommit(bare, [...own, ...filler(fileCount - own.length)], env);
  git(top, 'clone', '-q', bare, dir);
  let tickets = 0;
  return {
    dir,
    bare,
    env,
    agentFolder,
    tflo: (...args) =>
      timeNode([process.env.TFLO_BENCH_CLI ?? cli, ...args], {
        cwd: dir,
        env,
        isShort: args[0] === 'status',
      }),
    addTicket(options) {
      writeFiles(dir, { [`tickets/${++tickets}-sums.md`]: ticketFile(options) });
      return String(tickets);
    },
  };
}
