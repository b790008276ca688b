import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { commands } from '../../src/api/commands.ts';
import { failureReply, ticketReply } from '../../src/editor/chat/replies.ts';
import { inEditorWords, suggestionsIn } from '../../src/editor/advice.ts';
import { panelTicket } from '../../src/editor/panel/ticket.ts';
import { LogIndex } from '../../src/editor/panel/log.ts';
import { boardRows } from '../../src/editor/views/board-rows.ts';
import { ticketRow } from '../../src/editor/views/ticket-rows.ts';

const src = path.resolve(import.meta.dirname, '../../src');

/** Every string and template in a file. A substitution becomes `42`. */
function stringsIn(file) {
  const found = [];
  (function visit(node) {
    if (ts.isStringLiteralLike(node)) found.push(node.text);
    if (ts.isTemplateExpression(node))
      found.push(
        [node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join('42'),
      );
    ts.forEachChild(node, visit);
  })(ts.createSourceFile(file, readFileSync(path.join(src, file), 'utf8'), ts.ScriptTarget.Latest));
  return found;
}

/** The CLI's own text, and text that is written for agents, CI or the tracker. The editor shows none of it. */
const notForTheEditor = /^cli\/|^api\/commands\.ts$|agent-skills|actions-workflow|setup\/workflow/;

/** Only a typed command line can cause a message that names one of these flags. */
const cliOnly = /--(actions|plan|run|except|scratch)\b/;

const names = Object.keys(commands).join('|');
const flags = Object.values(commands)
  .flatMap(({ input }) => Object.values(input.shape))
  .flatMap((field) => field.meta()?.flag?.match(/--[\w-]+/) ?? []);

/** A command in backticks, a command without them after "Run" or a colon, or a sentence about a bare flag. */
function tellsToType(text) {
  if (cliOnly.test(text)) return false;
  const outsideCode = text.replace(/`[^`]*`/g, '');
  const isSentence = /^[\sA-Z4].* .*[.?]/s.test(text);
  return (
    /`tflo [a-z-]/.test(text) ||
    new RegExp(`(\\b[Rr]un|:) tflo (${names}|42)\\b`).test(outsideCode) ||
    (isSentence && new RegExp(` (${flags.join('|')})(?![\\w-])`).test(outsideCode))
  );
}

describe('advice in the editor', () => {
  it('never tells anyone to type a command, in any message of the source', () => {
    const messages = readdirSync(src, { recursive: true })
      .map((file) => file.replaceAll(path.sep, '/'))
      .filter((file) => file.endsWith('.ts') && !notForTheEditor.test(file))
      .flatMap((file) => stringsIn(file).map((text) => ({ file, text })));
    assert.ok(messages.filter(({ text }) => tellsToType(text)).length > 50);
    assert.deepEqual(
      messages.filter(({ text }) => tellsToType(inEditorWords(text))),
      [],
    );
  });

  it("uses the editor's own titles, and leaves other code alone", () => {
    assert.equal(
      inEditorWords('Run `tflo init`, then `tflo create-pr 7`, not `tflo constructor` or `git push`.'),
      'Run "tflo: Set Up", then "tflo: Create Pull Request", not `tflo constructor` or `git push`.',
    );
    assert.equal(
      inEditorWords('Run `tflo start --pick 7`, `tflo prove HEAD --base HEAD~1` or `tflo init --actions`.'),
      'Run "tflo: Start This Ticket", "Prove Against Another Base" or `tflo init --actions`.',
    );
  });

  it('gives a button for each command, on the ticket that it names and on no other', () => {
    const buttons = (advice) => suggestionsIn(advice).map(({ command, id }) => [command, id]);
    assert.deepEqual(
      buttons(
        '`tflo resume ENG-12`, `tflo answer retry`, `tflo log --follow 7`, `tflo handoff ID`, `tflo loop 3`',
      ),
      [
        ['resume', 'ENG-12'],
        ['answer', undefined],
        ['showLog', '7'],
        ['handoff', undefined],
        ['loop', undefined],
      ],
    );
    assert.deepEqual(buttons('`tflo start --pick ID`, `tflo trust --restore` or `tflo trust --accept`'), [
      ['trust', undefined],
    ]);
    assert.deepEqual(buttons('Set the variable, or run "tflo: Set Up".'), [['setup', undefined]]);
    assert.deepEqual(
      failureReply({ cause: 'It said `tflo abort 1`.', fix: 'Run `tflo resume 7`.' }).buttons,
      [{ command: 'resume', title: 'Resume', id: '7' }],
    );
  });

  it("is reworded in the trees, the panel and chat, while a ticket's own title is not", async () => {
    const advice = 'Run `tflo doctor`.';
    const title = 'Document `tflo start`';
    const ticket = {
      ...{ id: '1', kind: 'ticket', title, type: 'bug', ending: 'pull-request', url: null, folder: '/t/1' },
      ...{ phase: 'escalated', condition: 'escalated', attempt: 1, maxAttempts: 3, worktree: null },
      ...{ steps: [], gateRuns: [], recent: [], usage: {}, unreported: [], spentMs: 0 },
      escalation: { reason: 'stuck', question: advice, why: advice, options: [] },
      problem: { cause: advice, fix: advice },
    };
    const skipped = { id: '2', title, url: '', type: 'bug', labels: [], skipReason: advice };
    const entry = { seq: 1, at: '', event: 'pause', from: 'idle', to: 'idle', message: advice };
    const views = [
      ticketRow({ ticket, target: { folder: '/', id: '1' } }, () => undefined),
      boardRows('/', { lists: [{ id: 'a', cards: [skipped] }], unreadable: [] }, [], () => 1),
      panelTicket('/', ticket, []),
      ticketReply(ticket),
      [title, await new LogIndex().window([entry], { filter: { text: '', only: 'all' }, count: 1 })],
    ];
    for (const shown of views.map((view) => JSON.stringify(view))) {
      assert.ok(shown.includes('tflo: Doctor') && shown.includes(title), shown);
      assert.ok(!shown.includes('`tflo doctor`'), shown);
    }
  });
});
