// Compares what a ticket costs under tflo with what the real Claude Code costs alone, against a scripted model.
// It exits with 1 while a target is missed. `--steps` also shows what each step costs.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { installIfNeeded, root } from '../../../scripts/npm.mjs';
import { startModel } from '../../doubles/model.js';
import { claudeEnvironment, claudePath } from '../../helpers/agents.js';
import { closeProjects, makeProject } from '../../helpers/project.js';
import { bareEnvironment, git, makeRepository } from '../../helpers/scratch.js';
import { priceRequests } from './prices.js';
import { roleOf, scriptAlone, scriptUnderTflo } from './script.js';
import { changes, files, followUp, ticket } from './shop.js';

/** `work` has the changes for the ticket, and then those for a follow-up. */
const cases = [
  { name: 'A simple bug', complexity: 'simple', target: { ratio: 1.7, conversations: 2 } },
  { name: 'A standard bug', complexity: 'standard', target: { ratio: 1.9, conversations: 2 } },
  { name: 'A simple bug, with a retry', complexity: 'simple', work: [[changes.wrongFix, changes.secondFix]] },
  { name: 'A simple bug, with a follow-up', complexity: 'simple', work: [[changes.fix], [changes.followUp]] },
  { name: 'A simple bug, thorough', complexity: 'simple', effort: 'thorough' },
  { name: 'A standard bug, thorough', complexity: 'standard', effort: 'thorough' },
].map((each) => ({ work: [[changes.fix]], ...each }));

async function record(script, work) {
  const model = await startModel(script);
  await work(claudeEnvironment(model)).finally(model.close);
  return model.requests;
}

const assertChanged = (cart, work) =>
  assert.ok(cart.includes(work.flat().at(-1).to), 'The change was not made.');

const underTflo = ({ complexity, effort, work }) =>
  record(scriptUnderTflo(complexity, work.flat()), async (env) => {
    const ticketFile = `---\nstatus: To-Do\ntype: bug\n---\n${ticket}`;
    const project = await makeProject({
      sandbox: true,
      files: {
        ...files,
        'add.js': null,
        'test.js': null,
        'tickets/1-sums.md': null,
        'tickets/1-discount.md': ticketFile,
      },
      settings: { agent: { kind: 'claude' }, checks: { test: 'node --test' }, effort },
    });
    const { json } = await project.expect(0, 'start --json', { env });
    if (work.length > 1) await project.expect(0, ['rework', '1', '--note', followUp], { env });
    assertChanged(git(project.dir, 'show', `${json.ticket.branch}:src/cart.js`), work);
    await closeProjects();
  });

const alone = ({ work }) =>
  record(scriptAlone(work), async (claude) => {
    const options = { cwd: makeRepository(files).dir, env: bareEnvironment(claude) };
    const run = (...args) => {
      const usual = ['--model', 'sonnet', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
      const running = promisify(execFile)(claudePath, ['-p', ...args, ...usual], options);
      running.child.stdin.end();
      return running;
    };
    await run(ticket);
    if (work.length > 1) await run(`# A follow-up\n\n${followUp}`, '--continue');
    assertChanged(readFileSync(path.join(options.cwd, 'src/cart.js'), 'utf8'), work);
  });

const sumOf = (prices, kinds = ['cached', 'fresh', 'output']) =>
  prices.flatMap((price) => kinds.map((kind) => price[kind])).reduce((sum, usd) => sum + usd, 0);
const dollars = (usd) => `$${usd.toFixed(3)}`;

function printSteps(requests) {
  const prices = priceRequests(requests);
  for (const prompt of new Set(requests.map((request) => request.prompt))) {
    const own = prices.filter((_, index) => requests[index].prompt === prompt);
    const parts = ['cached', 'fresh', 'output'].map((kind) => `${dollars(sumOf(own, [kind]))} ${kind}`);
    const size = `${own.length} model turns, and a prompt of ${prompt.length} characters`;
    console.log(
      `    ${roleOf({ prompt }) ?? 'alone'}: ${dollars(sumOf(own))} (${parts.join(', ')}), ${size}`,
    );
  }
}

installIfNeeded(path.join(root, 'test/agents'));
console.log('| Ticket | tflo | Alone | Ratio | Conversations | Model turns | Model turns alone | Target |');
console.log(`|${' --- |'.repeat(8)}`);
for (const each of cases) {
  const [withTflo, without] = [await underTflo(each), await alone(each)];
  const [usd, usdAlone] = [withTflo, without].map((requests) => sumOf(priceRequests(requests)));
  const conversations = new Set(withTflo.map(({ conversation }) => conversation)).size;
  const { name, target } = each;
  const isMissed = target && (usd / usdAlone > target.ratio || conversations > target.conversations);
  if (isMissed) process.exitCode = 1;
  const verdict = target ? `${target.ratio} and ${target.conversations}: ${isMissed ? 'missed' : 'met'}` : '';
  const figures = [dollars(usd), dollars(usdAlone), (usd / usdAlone).toFixed(2), conversations];
  console.log(`| ${[name, ...figures, withTflo.length, without.length, verdict].join(' | ')} |`);
  if (process.argv.includes('--steps')) [withTflo, without].forEach(printSteps);
}
