// Measures tflo's own cost, with an agent and checks that take no time. docs/reference/benchmarks.md has the method.
//
//   node test/bench/speed/run.js [PART...]
//
// It exits with 1 if a target is missed. TFLO_BENCH_CLI names another cli.cjs.
import { cpus } from 'node:os';
import { git, projectRoot } from '../../helpers/scratch.js';
import { measureDryRun, measureStatus } from './boards.js';
import { measureGateTime } from './gate-time.js';
import { measureSizes } from './sizes.js';
import { measureFlood, measureTickets } from './tickets.js';

const parts = {
  small: () => measureTickets(200, {}),
  large: () => measureTickets(50_000, { start: 0.6, whole: 1.5, sandboxed: 1.3 }),
  gate: measureGateTime,
  flood: measureFlood,
  status: measureStatus,
  'dry-run': measureDryRun,
  sizes: measureSizes,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = chosen.find((name) => !Object.hasOwn(parts, name));
if (unknown !== undefined) {
  console.error(`"${unknown}" is not a part. Choose from ${Object.keys(parts).join(', ')}.`);
  process.exit(2);
}

console.log(
  `${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}, ${git(projectRoot, 'version')}\n`,
);
console.log('| Measure | tflo | Against | Ratio | Target |\n| --- | --- | --- | --- | --- |');
for (const name of chosen) {
  for (const { measure, value, rival, rivalValue, unit, limit } of await parts[name]()) {
    const shown = (amount) => `${Math.round(amount).toLocaleString('en')} ${unit}`;
    const ratio = value / rivalValue;
    const isMissed = ratio > limit;
    if (isMissed) process.exitCode = 1;
    const target = limit === undefined ? '' : `≤ ${limit}${isMissed ? ', **missed**' : ''}`;
    console.log(
      `| ${[measure, shown(value), `${rival}: ${shown(rivalValue)}`, ratio.toFixed(2), target].join(' | ')} |`,
    );
  }
}
