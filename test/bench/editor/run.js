// Measures how the editor's work grows with a board and a log that are ten times as large.
//
//   node test/bench/editor/run.js [host|panel]
//
// It uses dist/ and tflo.vsix as they are, and ends with 1 if a ratio passes its limit.
import { register } from 'tsx/esm/api';
import '../../helpers/register-markdown.mjs';

register();

const parts = {
  host: async () => (await import('./host.js')).measureHost(),
  panel: async () => (await import('./panel.js')).measurePanel(),
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
if (chosen.some((name) => !Object.hasOwn(parts, name))) {
  console.error(`Give any of: ${Object.keys(parts).join(', ')}.`);
  process.exit(2);
}

const rows = [];
for (const name of chosen) rows.push(...(await parts[name]()));

// A figure that is missing gives NaN, which is within no limit.
const isWithin = ({ small, large, limit }) => large <= small * limit;
const figure = (value, unit) => `${Number(value.toFixed(1))} ${unit}`;

console.log('| Measure | Small | Large | Ratio | Limit |\n| --- | --- | --- | --- | --- |');
for (const row of rows) {
  const { measure, small, large, unit, limit } = row;
  const ratio = `${(large / small).toFixed(1)}${isWithin(row) ? '' : ', OVER'}`;
  console.log(`| ${measure} | ${figure(small, unit)} | ${figure(large, unit)} | ${ratio} | ${limit} |`);
}
process.exitCode = rows.every(isWithin) ? 0 : 1;
