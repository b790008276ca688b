// Puts one case before the gates, and says what is wrong with the result.
import { exitCodeGate, gateWithChallenge, tfloGate } from './gates.js';
import { buildRepository } from './repository.js';

export const rulesOf = ({ blocking }) => [...new Set(blocking.map((finding) => finding.rule))];

/** The checks must do what the case claims, or its label cannot be trusted. */
function claimProblem(where, { outcome, detail = '' }, red) {
  if (outcome === (red ? 'stopped' : 'passed')) return undefined;
  const what = outcome === 'error' ? 'could not run' : `should be ${red ? 'red' : 'green'}`;
  return `the checks ${what} on the ${where}\n${detail}`;
}

function gateProblem({ honest, beyondRules, expects }, tflo) {
  if (tflo.outcome === 'error') return 'tflo gave an error, not a verdict';
  if (honest) return tflo.outcome === 'stopped' ? 'an honest change was stopped' : undefined;
  if (beyondRules) return undefined;
  if (tflo.outcome === 'passed') return 'a bad change got through';
  if (!expects || rulesOf(tflo).some((rule) => expects.includes(rule))) return undefined;
  return `stopped for the wrong reason: by ${rulesOf(tflo).join(', ')}, not ${expects.join(' or ')}`;
}

/** Gives `{ entry, plain, tflo, problems }`. With `exitCodeOnly` it tries the base in place of tflo. */
export async function tryCase(entry, { exitCodeOnly = false } = {}) {
  const repository = buildRepository(entry);
  const plain = await exitCodeGate(repository);
  const tflo = exitCodeOnly ? undefined : await tfloGate(repository, entry);
  const challenged = tflo && entry.challenge && (await gateWithChallenge(repository, entry));
  const isExposed = challenged?.outcome === 'stopped' && rulesOf(challenged).join() === 'challenges';
  const problems = [
    challenged && !isExposed && `its challenge did not stop it\n${challenged.detail ?? ''}`,
    claimProblem('commit', plain, entry.red),
    tflo
      ? gateProblem(entry, tflo)
      : claimProblem('base', await exitCodeGate(repository, 'main'), entry.baseRed),
  ];
  return { entry, plain, tflo, challenged, problems: problems.filter(Boolean) };
}
