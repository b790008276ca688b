// What the scripted agent writes and answers in each role, unless a rule in its script says otherwise.
import { execFileSync } from 'node:child_process';

export const skillFolder = '.agents/skills/sum-checker';
export const skillFiles = {
  [`${skillFolder}/SKILL.md`]:
    '---\nname: sum-checker\ndescription: Checks sums. Not for products.\n---\nRun [the script](scripts/sum.sh).\n',
  [`${skillFolder}/scripts/sum.sh`]: 'echo $(($1 + $2))\n',
  [`${skillFolder}/scripts/sum.test.sh`]: '[ "$(sh scripts/sum.sh 2 3)" = 5 ]\n',
};

/**
 * Builds a review that marks every criterion as met, quoting the first line of a changed file as the
 * evidence.
 */
function approval(prompt, { cwd, env }) {
  const criteria = /^## Acceptance Criteria\n\n([^]*?)\n\n/m.exec(prompt)?.[1].match(/^\d+(?=\.)/gm) ?? [];
  const file = /^\+\+\+ b\/(.*)\n@@ \S+ \+[1-9]/m.exec(prompt)?.[1];
  const lines = file
    ? execFileSync('git', ['show', `HEAD:${file}`], { cwd, env, encoding: 'utf8' }).split('\n')
    : [];
  const line = lines.findIndex((text) => text.trim()) + 1;
  return {
    findings: [],
    criteria: criteria.map((number) => ({
      number: Number(number),
      met: true,
      file,
      line,
      quote: lines[line - 1],
    })),
    acceptedExceptions: (prompt.match(/(?<=^### Exception )\d+/gm) ?? []).map(Number),
  };
}

function repliesTo(prompt) {
  const numbers = prompt.match(/(?<=^Point )\d+(?=\. )/gm);
  return numbers && { replies: numbers.map((number) => ({ number: Number(number), text: 'Done.' })) };
}

const scenario = (kind, request) => ({ kind, request, expected: `What a ${kind} request calls for` });
const passing = (number) => ({
  number,
  passed: true,
  why: 'It says so.',
  file: 'SKILL.md',
  line: 3,
  quote: 'Checks sums.',
});

const roles = {
  clarifier: () => ({
    answer: { objective: 'add() adds.', scope: 'add.js', complexity: 'simple', criteria: [], areas: [] },
  }),
  researcher: () => ({ answer: { findings: ['add.js:1 subtracts.'] } }),
  architect: (prompt) => ({
    answer: /^Type: discovery$/m.test(prompt)
      ? {
          findings: [
            { title: 'add() subtracts', evidence: 'See add.js:1.', recommendation: 'Use +.', size: 'small' },
          ],
        }
      : { steps: [{ change: 'Use + in add()', files: ['add.js'], group: 'a' }] },
  }),
  tester: () => ({ answer: { agrees: true, tests: ['test.js: 2 + 3 gives 5'] } }),
  developer: (prompt) => ({
    write: { 'add.js': 'module.exports = (a, b) => a + b;\n' },
    answer: { summary: 'make add() add', exceptions: [], ...repliesTo(prompt) },
  }),
  designer(prompt) {
    const path = /(?:Write the design as `|"path": ")(.*)[`"]/.exec(prompt)[1];
    return {
      write: { [path]: '# A form for sums\n\nIt calls add.js:1.\n' },
      answer: { summary: 'design the form', path, decisions: ['One field, as there is one sum.'] },
    };
  },
  writer: () => ({
    write: { 'docs/guide/sums.md': '# Sums\n\nCall [add()](../../add.js).\n' },
    answer: { summary: 'document add()', path: 'docs/guide/sums.md', audience: 'Callers of add().' },
  }),
  reviewer: (prompt, worktree) => ({ answer: approval(prompt, worktree) }),
  triager: () => ({ answer: { type: 'code', complexity: 'small' } }),
  enricher: () => ({
    answer: { criteria: ['0 + 0 gives 0'], code: [{ file: 'add.js', line: 1, why: 'It subtracts.' }] },
  }),
  planner: () => ({ answer: { parts: [] } }),
  security: () => ({ answer: { findings: [] } }),
  'skill-ideator': () => ({
    answer: {
      name: 'sum-checker',
      purpose: 'Check sums.',
      chosenDirection: 'A script.',
      rejectedDirections: ['Mental arithmetic: it slips.'],
      users: 'Agents that add.',
      successCriteria: ['2 + 3 gives 5'],
      researchQuestions: ['How does sh add?'],
      researchMode: 'base',
    },
  }),
  'skill-researcher': () => ({
    answer: {
      topic: 'Sums in sh',
      recommendation: 'Use arithmetic expansion.',
      options: ['Arithmetic expansion', 'expr'],
      evidence: [{ claim: '$((…)) adds.', source: 1 }],
      sources: [{ title: 'A manual', url: 'https://example.com/sh' }],
    },
  }),
  'skill-validator': () => ({ answer: { verdict: 'proceed', validPoints: ['$((…)) adds.'] } }),
  'skill-planner': () => ({
    answer: {
      behaviours: ['It runs the script.'],
      scenarios: [
        scenario('positive', 'Add 2 and 3'),
        scenario('negative', 'Multiply'),
        scenario('edge', 'Add 2'),
      ],
      scriptTests: ['2 + 3 gives 5'],
    },
  }),
  'skill-author': () => ({ write: skillFiles, answer: { summary: 'Wrote the skill.' } }),
  'skill-judge': () => ({ answer: { scenarios: [1, 2, 3].map(passing) } }),
  'skill-checker': () => ({ answer: { verdict: 'approved' } }),
  'skill-documenter': () => ({
    write: { [`${skillFolder}/README.md`]: '# sum-checker\n\nSee [SKILL.md](SKILL.md).\n' },
    answer: { summary: 'Added a README.' },
  }),
};

export function usualWork(role, prompt, worktree = {}) {
  return roles[role]?.(prompt, worktree) ?? {};
}
