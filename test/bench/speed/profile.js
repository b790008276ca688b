// Shows where a warm ticket's time goes, in repositories of both sizes. docs/reference/benchmarks.md has the method.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { sandboxEnvironment, scratchFolder } from '../../helpers/scratch.js';
import { makeShop } from './shop.js';
import { runTicket } from './tickets.js';

const rounds = 7;
const noteChildren = path.join(import.meta.dirname, 'note-children.cjs');
const parts = {
  loading: 'Node, loading code, and the settings',
  own: "tflo's own work between other programs",
  status: '`git status`',
  checkout: '`git checkout`, and listing what it left',
  commit: 'Staging, the commit and the push',
  config: "Reading git's config",
  git: 'Other git runs',
  others: 'The agent and the checks, and whatever else runs in the sandbox',
};
const gitParts = {
  status: ['status'],
  checkout: ['checkout', 'ls-files'],
  commit: ['update-index', 'write-tree', 'commit', 'push'],
  config: ['config'],
};

function partOf([program, ...args]) {
  if (path.basename(program) !== 'git') return 'others';
  const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c');
  return Object.keys(gitParts).find((part) => gitParts[part].includes(command)) ?? 'git';
}

/** Where two programs run at once, the time counts once, for the one that began first. */
function shareOut(children, endMs) {
  const shares = Object.fromEntries(Object.keys(parts).map((part) => [part, { ms: 0, runs: 0 }]));
  const begun = children.filter(({ from }) => from < endMs);
  let covered = begun[0].from;
  shares.loading.ms = covered;
  for (const { args, from, to } of begun) {
    const share = shares[partOf(args)];
    share.runs++;
    shares.own.ms += Math.max(0, from - covered);
    share.ms += Math.max(0, to - Math.max(from, covered));
    covered = Math.max(covered, to);
  }
  shares.own.ms += endMs - covered;
  return { ...shares, total: { ms: endMs, runs: begun.length } };
}

function profile(fileCount, env = {}) {
  const shop = makeShop(fileCount);
  Object.assign(shop.env, env);
  runTicket(shop);
  const file = path.join(scratchFolder('profile'), 'children.json');
  Object.assign(shop.env, {
    NODE_OPTIONS: `--require ${JSON.stringify(noteChildren)}`,
    BENCH_CHILDREN_FILE: file,
  });
  const runs = Array.from({ length: rounds }, () => {
    runTicket(shop);
    return JSON.parse(readFileSync(file, 'utf8'));
  });
  const { children, ms } = runs.toSorted((a, b) => a.ms - b.ms)[0];
  const firstAgent = children.find(({ args }) => partOf(args) === 'others');
  return { start: shareOut(children, firstAgent.from), whole: shareOut(children, ms) };
}

const [small, large, sandboxed] = [profile(200), profile(50_000), profile(50_000, sandboxEnvironment())];
const shown = ({ ms, runs }) => Math.round(ms).toLocaleString('en') + (runs > 0 ? ` (${runs})` : '');
console.log(
  '| ms (runs) | Start, 200 files | Start, 50,000 | Whole ticket, 50,000 | In the sandbox |\n| --- | --- | --- | --- | --- |',
);
for (const [part, name] of Object.entries({ ...parts, total: 'In all' })) {
  const cells = [small.start, large.start, large.whole, sandboxed.whole].map((shares) => shown(shares[part]));
  console.log(`| ${[name, ...cells].join(' | ')} |`);
}
