// What the scripted model does in the cost benchmark. The same rules hold under tflo and alone: it reads the six source
// files unless its conversation holds them, and makes each change with one edit, its test, and one run of the tests.
import path from 'node:path';
import { modules } from './shop.js';

const description = {
  summary: "apply the discount to the cart's items",
  details:
    'total() in src/cart.js added the items and the shipping, and never read discountPercent. It now takes the discount off the items before it adds the shipping. A cart without a discount costs what it did before.',
  howToCheck: [
    'Run `node --test`.',
    'Call total() with items for 200, 10% off and 5 for shipping: it gives 185.',
  ],
  risk: 'A caller that takes the discount off by itself would now give it twice. None in src does.',
};

const answers = {
  clarifier: (complexity) => ({
    summary:
      'total() in src/cart.js adds the items and the shipping, and never reads discountPercent. No other module applies a discount.',
    objective: "A cart's total has its discount taken off the items, and not off the shipping.",
    scope: ['total() in src/cart.js, and a test for it.', 'The sums of the other modules are left alone.'],
    complexity,
    areas: ["The cart's total, in src/cart.js and test/cart.test.js"],
  }),
  researcher: () => ({
    summary: 'Only total() computes what a cart costs, and nothing else in src reads discountPercent.',
    findings: [
      'src/cart.js:4 returns the subtotal plus the shipping.',
      'src/cart.js:3 multiplies price by quantity, and does not round.',
      'test/cart.test.js:6 passes a cart without discountPercent, so the field may be missing.',
      'test/cart.test.js:2 uses node:test, with one assertion in each test.',
    ],
  }),
  architect: () => ({
    summary:
      'Scale the subtotal inside total(), before the shipping is added. A missing discountPercent must count as 0.',
    steps: [
      {
        change: 'In total(), take discountPercent off the subtotal.',
        files: ['src/cart.js'],
        criteria: [1],
        group: 'cart',
      },
      {
        change: 'Test a cart with a discount and shipping.',
        files: ['test/discount.test.js'],
        criteria: [1],
        group: 'cart',
      },
    ],
  }),
  tester: () => ({
    summary: 'The plan meets the criterion. The existing test already covers a cart without a discount.',
    agrees: true,
    tests: ['test/discount.test.js: items for 200, 10% off and 5 for shipping give 185 (criterion 1).'],
  }),
  reviewer: () => ({
    summary: 'The discount comes off the items only, a missing one counts as 0, and the new test shows it.',
    findings: [],
    criteria: [{ number: 1, met: true, file: 'test/discount.test.js', line: 6, quote: '185' }],
  }),
};

function unreadFiles({ body }) {
  const held = JSON.stringify(body.messages);
  return modules.filter((name) => !held.includes(`exports.${name}Sum9 =`)).map((name) => `src/${name}.js`);
}

function callsFor({ from, to, tests }, { cwd }) {
  return [
    ['Edit', { file_path: path.join(cwd, 'src/cart.js'), old_string: from, new_string: to }],
    ...Object.entries(tests).map(([file, content]) => [
      'Write',
      { file_path: path.join(cwd, file), content },
    ]),
    ['Bash', { command: 'node --test' }],
  ];
}

export const roleOf = ({ prompt }) => /^# You are the (\w+)/.exec(prompt)?.[1];

/** Each turn of the developer makes the next of the `changes`. */
export function scriptUnderTflo(complexity, changes) {
  const left = [...changes];
  return (turn) => {
    const [role, read] = [roleOf(turn), unreadFiles(turn)];
    if (role !== 'developer') return { read, answer: { status: 'done', ...answers[role](complexity) } };
    const isFollowUp = turn.prompt.includes('name="feedback"');
    const replies = isFollowUp ? [{ number: 1, text: 'A discount is now limited to 100%.' }] : undefined;
    return { read, call: callsFor(left.shift(), turn), answer: { status: 'done', ...description, replies } };
  };
}

/** Each prompt makes the next list of changes. */
export function scriptAlone(lists) {
  const left = [...lists];
  return (turn) => ({
    read: unreadFiles(turn),
    call: left.shift().flatMap((change) => callsFor(change, turn)),
    prose: Object.values(description).flat().join('\n\n'),
  });
}
