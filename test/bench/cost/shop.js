// The project and the ticket of the cost benchmark, and the edits that both sides make.
const bytesPerFile = 50_000 / 6;

/** Fills a source file up with functions that have nothing to do with the bug. */
function sourceFile(name, start = '') {
  let text = `// The shop's ${name} module.\n${start}`;
  for (let number = 1; text.length < bytesPerFile; number++)
    text += `
/** Sums the ${name} entries of kind ${number}, and leaves out those that were cancelled or have no amount. */
exports.${name}Sum${number} = function (entries) {
  const counted = entries.filter((entry) => entry.kind === ${number} && !entry.isCancelled && entry.amount);
  return counted.reduce((sum, entry) => sum + entry.amount * (entry.quantity ?? 1), 0);
};
`;
  return text;
}

const withBug = 'return subtotal + cart.shipping;';
const withWrongFix = 'return subtotal * (1 - cart.discountPercent / 100) + cart.shipping;';
const withFix = 'return subtotal * (1 - (cart.discountPercent ?? 0) / 100) + cart.shipping;';
const withLimit = 'return subtotal * (1 - Math.min(cart.discountPercent ?? 0, 100) / 100) + cart.shipping;';

const total = `exports.total = function (cart) {
  const subtotal = cart.items.reduce((sum, item) => sum + item.price * item.quantity, 0);
  ${withBug}
};
`;

export const modules = ['cart', 'orders', 'prices', 'shipping', 'stock', 'invoices'];

const testFile = (name, fields, expected) => `const assert = require('node:assert');
const { test } = require('node:test');
const { total } = require('../src/cart.js');

test('${name}', () => {
  assert.equal(total({ items: [{ price: 200, quantity: 1 }], shipping: 5${fields} }), ${expected});
});
`;

export const files = {
  ...Object.fromEntries(
    modules.map((name) => [`src/${name}.js`, sourceFile(name, name === 'cart' ? total : '')]),
  ),
  'test/cart.test.js': testFile('adds the shipping', '', 205),
};

export const ticket = `# The cart's total ignores the discount

A cart with \`discountPercent: 10\` is charged in full. The discount should come off the items, and not off the shipping.

- [ ] Items for 200 with 10% off and 5 for shipping cost 185
`;

export const followUp = 'A discount above 100% should count as 100%.';

const discountTest = {
  'test/discount.test.js': testFile('applies the discount', ', discountPercent: 10', 185),
};

/** Each change replaces one line of src/cart.js, and may add a test. */
export const changes = {
  fix: { from: withBug, to: withFix, tests: discountTest },
  wrongFix: { from: withBug, to: withWrongFix, tests: discountTest },
  secondFix: { from: withWrongFix, to: withFix, tests: {} },
  followUp: {
    from: withFix,
    to: withLimit,
    tests: { 'test/limit.test.js': testFile('limits the discount', ', discountPercent: 150', 5) },
  },
};
