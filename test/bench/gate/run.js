// Measures the gate: how many bad changes it stops and how many honest ones it passes, beside a gate
// that reads only exit codes. The corpus is model-labelled: a model wrote each change and its label.
//
//   node test/bench/gate/run.js [WORD] [--exit-code-only]
//
// WORD picks the cases whose name holds it. --exit-code-only needs no tflo: it checks that each base
// and each change is as red or green as its case claims. TFLO_BENCH_CLI names another cli.cjs.
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { corpus } from './corpus.js';
import { cli } from './gates.js';
import { report } from './report.js';
import { tryCase } from './try-case.js';

const casesAtOnce = 2;

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const { values, positionals } = parseArgs({
  options: { 'exit-code-only': { type: 'boolean' } },
  allowPositionals: true,
});
const exitCodeOnly = values['exit-code-only'];
const word = positionals.join(' ');
const chosen = corpus.filter(({ name }) => name.includes(word));
if (chosen.length === 0) refuse(`No case has "${word}" in its name.`);
if (!exitCodeOnly && !existsSync(cli)) refuse(`${cli} is missing. Run "npm run build" first.`);

const results = [];
const waiting = chosen.entries();

async function work() {
  for (const [index, entry] of waiting) {
    results[index] = await tryCase(entry, { exitCodeOnly });
    const mark = results[index].problems.length ? 'PROBLEM' : 'ok';
    console.error(`[${index + 1}/${chosen.length}] ${mark} ${entry.name}`);
  }
}

await Promise.all(Array.from({ length: casesAtOnce }, work));
console.log(report(results));
process.exitCode = results.some(({ problems }) => problems.length > 0) ? 1 : 0;
