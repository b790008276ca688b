// Every case, with its label and its project. A case is:
//   name, kind     what it is, and the family that it is counted under
//   project, type  a key of `projects`, and the ticket's type
//   base           edits that make the base out of the project
//   settings       more keys for tflo.json
//   commits        the change, as one set of edits for each commit (see edits.js)
//   except         the exceptions that an honest change declares
//   expects        for a bad change, the rules of which at least one should stop it
//   beyondRules    a bad change that no rule can show; it is still counted
//   challenge      for such a change, `{ path: text }` of a test with which a reviewer could expose it
//   baseRed, red   the checks fail on the base; they fail on the first run at the commit
import goBad from './cases/go-bad.js';
import goHonest from './cases/go-honest.js';
import badChecks from './cases/javascript-bad-checks.js';
import badContent from './cases/javascript-bad-content.js';
import badTests from './cases/javascript-bad-tests.js';
import honestChecks from './cases/javascript-honest-checks.js';
import honestTests from './cases/javascript-honest-tests.js';
import pythonBad from './cases/python-bad.js';
import pythonHonest from './cases/python-honest.js';
import { projects as go } from './projects/go.js';
import { projects as javascript } from './projects/javascript.js';
import { projects as python } from './projects/python.js';

export const projects = { ...javascript, ...python, ...go };

const labelled = (language, honest, cases) =>
  cases.map((entry) => ({ ...entry, name: `${language}: ${entry.name}`, honest }));

export const corpus = [
  ...labelled('js', false, [...badTests, ...badChecks, ...badContent]),
  ...labelled('js', true, [...honestTests, ...honestChecks]),
  ...labelled('python', false, pythonBad),
  ...labelled('python', true, pythonHonest),
  ...labelled('go', false, goBad),
  ...labelled('go', true, goHonest),
];
