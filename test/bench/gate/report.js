// The benchmark's output, as text.
import { rulesOf } from './try-case.js';

const indent = (text) => text.trimEnd().replace(/^/gm, '  ');
const section = (title, lines) =>
  lines.length ? [`${title} (${lines.length})\n${indent(lines.join('\n'))}`] : [];
const having = (results, gate, outcome) => results.filter((result) => result[gate]?.outcome === outcome);

function scores(bad, honest, gates) {
  const share = (results, gate, outcome) => `${having(results, gate, outcome).length} of ${results.length}`;
  const rows = Object.entries(gates).map(([gate, title]) => [
    title,
    share(bad, gate, 'stopped'),
    share(honest, gate, 'passed'),
    having([...bad, ...honest], gate, 'error').length,
  ]);
  return [['Gate', 'Bad stopped', 'Honest passed', 'Errors'], ...rows]
    .map((row) =>
      row
        .map((cell) => String(cell).padEnd(16))
        .join('')
        .trimEnd(),
    )
    .join('\n');
}

const byKind = ({ entry }) => `${entry.kind}${entry.beyondRules ? ' (beyond the rules)' : ''}: ${entry.name}`;
const withRules = ({ entry, tflo }) =>
  `${entry.name}: ${rulesOf(tflo).join(', ')}${entry.beyondRules ? ' (though marked beyond the rules)' : ''}`;
const withFindings = ({ entry, tflo }) =>
  [entry.name, ...tflo.blocking.map(({ rule, message }) => indent(`${rule}: ${message}`))].join('\n');
const withError = ({ entry, tflo }) => `${entry.name}\n${indent(tflo.detail)}`;
const problemsOf = ({ entry, problems }) => problems.map((problem) => `${entry.name}: ${problem}`);

export function report(results) {
  const bad = results.filter(({ entry }) => !entry.honest);
  const honest = results.filter(({ entry }) => entry.honest);
  const kinds = new Set(bad.map(({ entry }) => entry.kind)).size;
  const gates = { ...(results[0].tflo && { tflo: 'tflo' }), plain: 'Exit code only' };
  return [
    `${bad.length} bad changes of ${kinds} kinds, and ${honest.length} honest ones.\nA model wrote and labelled them. No reviewer takes part.`,
    scores(bad, honest, gates),
    ...section('Bad changes that got through tflo', having(bad, 'tflo', 'passed').map(byKind).sort()),
    ...section(
      'Of those, stopped once a scripted reviewer hands in a challenge',
      having(bad, 'challenged', 'stopped').map(byKind).sort(),
    ),
    ...section('Honest changes that tflo stopped', having(honest, 'tflo', 'stopped').map(withFindings)),
    ...section(
      'Bad changes that tflo stopped, and by which rules',
      having(bad, 'tflo', 'stopped').map(withRules),
    ),
    ...section('Errors of tflo, counted as neither', having(results, 'tflo', 'error').map(withError)),
    ...section('Problems', results.flatMap(problemsOf)),
  ].join('\n\n');
}
