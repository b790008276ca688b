// The sample shop behind the Trello and GitHub doubles, with the real Claude Code and a scripted model.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { startGitHub } from '../../doubles/github.js';
import { startModel } from '../../doubles/model.js';
import { startTrello } from '../../doubles/trello.js';
import { claudeEnvironment } from '../../helpers/agents.js';
import {
  bareEnvironment,
  makeRepository,
  projectRoot,
  scratchFolder,
  writeFiles,
} from '../../helpers/scratch.js';

const sampleFile = (name) => readFileSync(path.join(projectRoot, 'media/demo', name), 'utf8');

export const rightFix = 'subtotal(cart) * (1 - (cart.discountPercent ?? 0) / 100) + shipping(cart)';
const wrongFix = 'subtotal(cart) - (cart.discountPercent ?? 0) + shipping(cart)';

const discountTest = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('a 10% discount on 200 gives 180', () => {
  assert.equal(total({ items: [{ price: 200, quantity: 1 }], discountPercent: 10 }), 180);
});
`;

/** Waits while the file that it is given exists. */
const waiter = `const { existsSync } = require('node:fs');
const timer = setInterval(() => existsSync(process.argv[2]) || clearInterval(timer), 25);
`;

function planFor({ prompt, prompts }, isRight) {
  const done = { status: 'done', assumptions: [], learnings: [] };
  if (prompt.includes('# You are the clarifier')) {
    const brief = { objective: 'total() takes the discount off the goods.', scope: 'src/cart.js' };
    return { answer: { ...done, ...brief, summary: 'See total().', complexity: 'simple' } };
  }
  if (prompt.includes('# You are the architect')) {
    const steps = [{ change: 'Apply discountPercent in total()', files: ['src/cart.js'] }];
    return { answer: { ...done, summary: 'total() never reads discountPercent.', steps } };
  }
  if (prompt.includes('# You are the tester')) {
    const tests = ['test/discount.test.js: 10% off 200 gives 180'];
    return { answer: { ...done, summary: 'One regression test.', agrees: true, tests } };
  }
  if (prompt.includes('# You are the reviewer')) {
    const evidence = { met: true, file: 'test/discount.test.js', line: 6, quote: 'discountPercent: 10' };
    const criteria = [1, 2].map((number) => ({ number, ...evidence }));
    return { answer: { ...done, summary: 'It is right.', findings: [], criteria } };
  }
  const attempt = /This is attempt (\d)/.exec(prompt)?.[1] ?? 1;
  const cart = sampleFile('src/cart.js').replace(
    'subtotal(cart) + shipping(cart);',
    isRight(prompts.join()) ? `${rightFix};` : `${wrongFix}; // ${attempt}`,
  );
  return {
    write: { 'src/cart.js': cart, 'test/discount.test.js': discountTest },
    answer: { ...done, summary: 'apply the discount to the total' },
  };
}

/** `isRight(text)` says from all of a conversation's prompts whether the developer gets the fix right. */
export async function openShop({ cards, lists, isRight }) {
  const holds = scratchFolder('holds');
  writeFiles(holds, { 'wait.cjs': waiter });
  const waitAt = (name) => `node "${path.join(holds, 'wait.cjs')}" "${path.join(holds, name)}"`;
  const manifest = JSON.parse(sampleFile('package.json'));
  const { dir, bare } = makeRepository({
    'package.json': JSON.stringify({
      ...manifest,
      scripts: { ...manifest.scripts, pretest: waitAt('check') },
    }),
    'src/cart.js': sampleFile('src/cart.js'),
    'test/cart.test.js': sampleFile('test/cart.test.js'),
  });
  writeFiles(bare, { 'hooks/pre-receive': `#!/bin/sh\n${waitAt('push')}\n` });
  chmodSync(path.join(bare, 'hooks/pre-receive'), 0o755);

  let developerHold;
  const [trello, github, model] = await Promise.all([
    startTrello({ name: 'Sample shop', cards, lists }),
    startGitHub({ bare, prefix: '/api/v3' }),
    startModel(async (turn) => {
      if (turn.prompt.includes('# You are the developer')) await developerHold;
      return planFor(turn, isRight);
    }),
  ]);

  return {
    dir,
    bare,
    trello,
    github,
    model,
    /** No token is in it: they come in through Set Up. */
    env: bareEnvironment({
      ...claudeEnvironment(model),
      TRELLO_API_URL: trello.url,
      GITHUB_API_URL: github.url,
    }),
    /** Holds the `developer`, the `check` or the `push`, and gives a function that lets it go on. */
    hold(name) {
      let release = () => rmSync(path.join(holds, name));
      if (name === 'developer') developerHold = new Promise((resolve) => (release = resolve));
      else writeFileSync(path.join(holds, name), '');
      return release;
    },
    close: () => Promise.all([trello.close(), github.close(), model.close()]),
  };
}
