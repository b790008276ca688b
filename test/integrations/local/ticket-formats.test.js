// Tickets as issue forms, note-taking tools and BMAD write them.
import assert from 'node:assert/strict';
import { readBody } from '../../../src/integrations/github/issues/body.ts';
import { checkItemsOf, toTicket } from '../../../src/integrations/trello/mapping.ts';
import { readCard } from '../../../src/integrations/trello/schemas.ts';
import { criteriaOf } from '../../../src/playbooks/story.ts';
import { skipRules } from '../../../src/triage/eligibility.ts';
import { detectType } from '../../../src/triage/ticket-type.ts';
import { openTicket } from './ticket-fixture.js';

describe('The type of a ticket with a label, or with a title that only begins like a type', () => {
  for (const [title, labels, type] of [
    ['Research page crashes on load', ['bug'], 'bug'],
    ['Design tab is blank', ['bug'], 'bug'],
    ['Design tab blank', ['bug :bug:'], 'bug'],
    ['Research page crash', ['bug: confirmed'], 'bug'],
    ['Add button does nothing', ['Type: Bug'], 'bug'],
    ['Spike in memory after an upload', ['C-bug'], 'bug'],
    ['Refactor menu item is missing', ['regression'], 'bug'],
    ['Design tokens for dark mode', ['kind/feature'], 'feature'],
    ['Design tokens for dark mode', ['enhancement'], 'code'],
    ['Add dark mode', ['enhancement'], 'feature'],
    ['Research: why the page crashes', ['bug'], 'discovery'],
    ['[Design] a calmer error page', ['bug'], 'design'],
    ['Design tab is blank', [], 'code'],
    ['Research page crashes on load', [], 'code'],
    ['Research why the page is slow', [], 'discovery'],
    ['Add tests for parseURL', [], 'code'],
    ['Add missing unit tests to the cart', [], 'code'],
    ['Add a regression test for #12', [], 'code'],
    ['Add CODEOWNERS', [], 'code'],
    ['Add a .gitignore', [], 'code'],
    ['Add type hints to rates.py', [], 'code'],
    ['Add a test mode', [], 'feature'],
    ['Add a license key field', [], 'feature'],
    ['Add a docs page', [], 'feature'],
    ['Add CSV export with tests', [], 'feature'],
    ['Add CSV export and tests', [], 'feature'],
  ]) {
    it(`"${title}" [${labels}] is ${type}`, () => assert.equal(detectType({ title, labels }), type));
  }
});

describe('Which checkboxes are acceptance criteria', () => {
  const cases = {
    'a box that came ticked': ['- [x] I looked for a duplicate\n- [X] Logged\n- [ ] A', ['A']],
    'an issue form': [
      '### What happened?\n\nIt fails.\n\n### Where\n\n- [x] Web\n- [ ] Desktop\n\n### Rules\n\n- [ ] Follow the code of conduct',
      [],
    ],
    'a form with a field for the work': ['### Area\n\n- [ ] Cart\n\n### Expected behavior\n\n- [ ] A', ['A']],
    'an offer to help': ["- [ ] I'm willing to submit a PR!\n- [ ] I can log in", ['I can log in']],
    'wishes in the first person': [
      "- [ ] I can see the price\n- [ ] I can open the help page\n- [ ] I'd like to work on this\n- [ ] I can send a PR",
      ['I can see the price', 'I can open the help page'],
    ],
    'a promise from the reporter': [
      '## Checklist\n- [ ] This is not a duplicate\n- [ ] I have read the docs',
      [],
    ],
    'the choices of a template': ['## Platforms\n- [ ] Linux\n## Is it a regression?\n- [ ] Yes', []],
    'a section of criteria': [
      '- [ ] B\n## ✅ Acceptance Criteria (BDD)\n- [ ] A\n- [x] C\n### Guests\n- [ ] D\n## Tasks\n- [ ] E',
      ['A', 'D'],
    ],
    'bold lines for headings': [
      '**Tasks**\n- [ ] B\n\n**Acceptance criteria:**\n- [ ] A\n\n**Later**\n- [ ] C',
      ['A'],
    ],
    'plain lines for headings': ['Acceptance criteria:\n\nFor guests:\n- [ ] A\n\n## To do\n- [ ] B', ['A']],
    'a section of criteria with no boxes': ['## Acceptance Criteria\n1. A\n## Tasks / Subtasks\n- [ ] B', []],
    'lists of work under small headings': ['### Frontend\n- [ ] A\n### Backend\n- [ ] B', ['A', 'B']],
    'headings that only resemble a form': ['## Validations\n- [ ] A\n## Priority queue\n- [ ] B', ['A', 'B']],
    'headings that name no criteria': ['## Tasks\n- [ ] A\n## Checklist\n- [ ] B', ['A', 'B']],
  };
  for (const [name, [body, expected]] of Object.entries(cases)) {
    it(`in ${name}`, async () => {
      assert.deepEqual(criteriaOf(readBody(body.replaceAll('\n', '\r\n'))), expected);
      assert.deepEqual(
        criteriaOf(await openTicket(`# Show acceptance criteria\n\n${body}`).read()),
        expected,
      );
    });
  }

  it('on a Trello card', () => {
    const list = (name, ...items) => ({
      id: 'list',
      name,
      checkItems: items.map(([id, state]) => ({ id, name: id[0], state })),
    });
    const checklists = [list('Tasks', ['A1'], ['C']), list('Acceptance Criteria', ['A2'], ['B', 'complete'])];
    const card = readCard({ id: 'card', idShort: 1, name: 'Title', idList: 'todo', checklists });
    assert.deepEqual(criteriaOf(toTicket(card, [], [])), ['A']);
    assert.deepEqual(
      checkItemsOf(card).map(({ id }) => id),
      ['A2', 'B'],
    );
  });
});

describe("A local ticket's front matter", () => {
  const below = '## Description\n\nText';
  for (const [front, expected] of [
    ['title: Bug fix: VAT', { title: 'Bug fix: VAT', description: below }],
    ['title: "Bug fix: VAT" # quoted', { title: 'Bug fix: VAT' }],
    ['title: [Bug] Fix #12 again\r\nstatus: Done', { title: '[Bug] Fix #12 again', listId: 'done' }],
    ['title: "Save" does nothing', { title: '"Save" does nothing' }],
    ['title: `round()` is off: 1%', { title: '`round()` is off: 1%' }],
    ['title: >-\n  A long\n  title', { title: 'A long title' }],
    ["title: 'A long\n  title'", { title: 'A long title' }],
    ['title:', { title: 'From the name' }],
    ['title:\nsummary: Note: free text', { title: 'From the name' }],
    ['tags: [bug, ui]\nlabels: [ui, agent]', { labels: ['ui', 'agent', 'bug'] }],
    ['tags:\n  - "#bug"\n  - #ui', { labels: ['bug', 'ui'] }],
    ['tags: bug ui', { labels: ['bug', 'ui'] }],
    ['dependencies: [2, "#3", task-04]\nblocked_by: 5', { blockedBy: ['5', '2', '3', '4'] }],
    ['depends_on:\n  - "[[2-rates]]"\n  - 3-tax.md', { blockedBy: ['2', '3'] }],
    ['dependencies:\n  lodash: 4\ntags:\n  team: web\nstate:\n  step: 2', { blockedBy: [], labels: [] }],
    ['dependencies: none', { blockedBy: [] }],
    ['state: closed', { listId: 'done' }],
  ]) {
    it(`reads ${JSON.stringify(front)}`, async () => {
      const ticket = await openTicket(`---\n${front}\n---\n${below}`).read();
      assert.deepEqual(ticket, { ...ticket, ...expected });
    });
  }

  it('reads a ticket with a dependency that is no ticket number, and skips it for that', async () => {
    const ticket = await openTicket('---\ndependencies: [1.2, lodash]\n---\n').read();
    const board = { lists: [], cards: [ticket], unreadable: [] };
    assert.match(skipRules(board, { lists: {} })(ticket), /depends on "1\.2", "lodash", which is not/);
  });

  it('keeps the title as it was typed when the status and the labels change', async () => {
    const { tracker, text } = openTicket('---\ntitle: Bug fix: VAT\ntags: [bug, agent]\n---\n');
    await tracker.move('1', { name: 'Doing' });
    await tracker.label('1', 'agent', false);
    await tracker.label('1', 'bug', true);
    assert.equal(text(), '---\ntitle: Bug fix: VAT\ntags: [bug]\nstatus: Doing\n---\n');
  });
});

describe("A status in a local ticket's text", () => {
  for (const [body, listId] of [
    ['Status: done', 'done'],
    ['## Status\n\n<!-- Draft, Approved or Done -->\n**Done** ✅ (2025-03-01)', 'done'],
    ['## Status: Ready for Review', 'review'],
    ['**Epic:** 2\n**Status:** 🚧 InProgress', 'doing'],
    ['- **Status**: Completed - QA passed', 'done'],
    ['**Epic:** 2 | **Status:** review | **Points:** 3', 'review'],
    ['| Field | Value |\n|---|---|\n| **Status** | Done |', 'done'],
    ['## Story\n\nAs a buyer.\n\nStatus: done', 'done'],
    ['**Status:**\nIn\u00A0Progress', 'doing'],
    ['## Status\n- [x] Draft\n- [x] Review\n- [ ] Done', 'review'],
    ['Status: 100% complete', 'status:100'],
    ['Status: ready-for-dev', 'todo'],
    ['## Status\nApproved', 'todo'],
    ['Status: drafted', 'status:drafted'],
    ['Status: Ready for Done', 'status:readyfordone'],
    ['Status: Ready, once paid', 'status:readyoncepaid'],
    ['Status: ✅', 'status:✅'],
    ['## Current status\n\nTotals ignore the discount.', 'todo'],
    ['Status: Done in the last sprint', 'status:doneinthelastsprint'],
    ['The reply is:\n\n    status: done', 'todo'],
    ['Take an order with\n\n- status: shipped', 'todo'],
    ['epic: 2\nstatus: done', 'done'],
    ['Status: 500 Internal Server Error', 'todo'],
    ['## Expected\n\nStatus: Shipped', 'todo'],
    ['```\nStatus: done\n```', 'todo'],
    ['| Status | Count |\n|---|---|\n| Paid | 2 |', 'todo'],
  ]) {
    it(`${JSON.stringify(body)} is ${listId}`, async () => {
      assert.equal((await openTicket(`# Discounts\n\n${body}\n`).read()).listId, listId);
    });
  }

  it('is changed where it is written, and is no part of the description', async () => {
    const story = (status) => `# Story 1.2: Tax\n\n**Status:** ${status}\n\n## Story\n`;
    const { tracker, text, read } = openTicket(story('ready-for-dev'));
    const { description } = await read();
    await tracker.move('1', { name: 'In Review' });
    assert.deepEqual([text(), (await read()).description], [story('In Review'), description]);
  });

  it('is not overruled by a to-do status in the front matter when it says done', async () => {
    const { cards, unreadable } = await openTicket('---\nstatus: To-Do\n---\nStatus: done').tracker.board();
    assert.deepEqual(cards, []);
    assert.match(unreadable[0].reason, /"To-Do" in its front matter, and "done" in its text/);
  });
});
