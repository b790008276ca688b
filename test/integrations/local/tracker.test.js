import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { createLocalTracker } from '../../../src/integrations/local/tracker.ts';
import { findList, listRoles } from '../../../src/model/lists.ts';
import { trackerConductorContract } from '../../contracts/tracker-conductor.js';
import { trackerContract } from '../../contracts/tracker.js';
import { scratchFolder, writeFiles } from '../../helpers/scratch.js';

const me = { id: 'me@example.com', name: 'me', aliases: ['My Name'] };
const doing = { id: 'doing', name: 'Doing', archived: false };

function openBoard(files, lists = {}) {
  const project = scratchFolder('project');
  const dir = path.join(project, 'tickets');
  const lockDir = scratchFolder('lock');
  writeFiles(dir, files);
  const another = () => createLocalTracker({ dir, lists, me, lockDir });
  return { tracker: another(), another, project, dir, bytes: (name) => readFileSync(path.join(dir, name)) };
}

/** A board of one ticket, number 1. */
function openTicket(content) {
  const board = openBoard({ '1-first-ticket.md': content });
  const bytes = () => board.bytes('1-first-ticket.md');
  return { ...board, bytes, text: () => bytes().toString(), read: () => board.tracker.ticket('1') };
}

const pick = (object, like) => Object.fromEntries(Object.keys(like).map((key) => [key, object[key]]));
const front = (yaml) => `---\n${yaml}\n---\n# Title\n`;
const said = ({ comments }) => comments.map(({ marker, text }) => [marker, text]);
const todo = (...texts) => texts.map((text) => ({ text, done: false }));

async function makeHarness(cards) {
  const fileOf = ({ title, description = '', list, labels = [], criteria = [], comments = [] }, order) =>
    [
      `---\nstatus: ${list}\norder: ${order}\nlabels: ${JSON.stringify(labels)}\n---\n# ${title}`,
      description,
      criteria.map((text) => `- [ ] ${text}`).join('\n'),
      ...(comments.length > 0 ? ['## Activity', ...comments] : []),
    ].join('\n\n');
  const { tracker, dir } = openBoard(
    Object.fromEntries(cards.map((card, i) => [`${card.id}.md`, fileOf(card, i)])),
  );
  return { tracker, remove: (id) => rmSync(path.join(dir, `${id}.md`)), close() {} };
}

trackerContract('The local board', makeHarness);
trackerConductorContract('The local board', makeHarness, { keepsLabels: false });

describe('The local board', () => {
  describe('reordering', () => {
    const cases = [
      [
        '\uFEFF---\r\nOrder:   "7" # soon\r\nx: [a,b]\r\n---\r\n# T',
        '\uFEFF---\r\nOrder:   "0.5" # soon\r\nx: [a,b]\r\n---\r\n# T',
      ],
      [front('status:  Done'), front('status:  Done\norder: 0.5')],
      [front('order:'), front('order: 0.5')],
      [front('order: .50'), front('order: .50')],
      ['# Title\n', front('order: 0.5')],
    ];
    for (const [before, after] of cases) {
      it(`changes no other byte of ${JSON.stringify(before)}`, async () => {
        const { tracker, text } = openTicket(before);
        assert.deepEqual([await tracker.reorder('1', 0.5), text()], [undefined, after]);
      });
    }
  });

  describe('reading a ticket', () => {
    const cases = [
      ['', { title: 'First ticket', listId: 'todo', position: 1, description: '' }],
      ['---\n---\n# Title', { title: 'Title', listId: 'todo' }],
      ['\n--- \n# a remark\nstatus: Done\n...\n# Title', { title: 'Title', listId: 'done' }],
      [front('STATUS: doing\nOrder: "2.5"\nType: Bug'), { listId: 'doing', position: 2.5, type: 'bug' }],
      [front('status:\nlabels: ~\norder: null\ntype: ""'), { listId: 'todo', labels: [], position: 1 }],
      [front('labels: bug, High priority,'), { labels: ['bug', 'High priority'] }],
      [front('labels:\n\t- 1.10\n\t- "a, b"\n\t- true'), { labels: ['1.10', 'a, b', 'true'] }],
      [front('mine: &a [x]\nlabels: *a\nother: {deep: [1]}'), { labels: ['x'] }],
      [front('assignee: @sam, MY NAME'), { assignees: [{ id: 'sam', name: 'sam' }, me] }],
      [front('assignees: [me@example.com]'), { assignees: [me] }],
      [front('blocked_by: #12'), { blockedBy: ['12'] }],
      [front('Blocked-By: [#12, 003, "#4"] # see #9'), { blockedBy: ['12', '3', '4'] }],
      [front('blocked_by: 2, #3 #4'), { blockedBy: ['2', '3', '4'] }],
      [
        front('blocked_by:\n- #2\n#7 is done\n- 3\norder: 5 #1 next week'),
        { blockedBy: ['2', '3'], position: 5 },
      ],
      ['# \nText', { title: 'First ticket' }],
      ['Title\n=====\nText', { title: 'Title', description: 'Text' }],
      ['```sh\n# a remark\n```\n\n# Port to C# ##', { title: 'Port to C#' }],
      ['Text\n\n## Activity\n\n### A reply', { title: 'First ticket', description: 'Text' }],
      [
        '# T\n* [ ] a\n+ [X] b\n  1. [] c\n2) [ ] d',
        { criteria: [...todo('a'), { text: 'b', done: true }, ...todo('c', 'd')] },
      ],
      [
        '# T\n- [ ] one that\n  wraps\n  - a note',
        { criteria: todo('one that wraps'), description: '  - a note' },
      ],
      ['# T\n- [ ]\n- [x](link)\n> - [ ] quoted\n<!--\n- [ ] example\n-->', { criteria: [] }],
      ['# T\n````\n```\n- [ ] a\n````\n~~~\n- [ ] b\n~~~\n```c``` d\n- [ ] e', { criteria: todo('e') }],
      ['# T\n- [ ] Shows `&#39;`', { criteria: todo('Shows `&#39;`') }],
      [
        '# T\n\nA\n\n- [ ] a\n\n## activity\n- [ ] b\n\n## Notes\n\n- [ ] c\n\nB',
        { criteria: todo('a', 'c'), description: 'A\n\n## Notes\n\nB' },
      ],
    ];
    for (const [content, expected] of cases) {
      it(`reads ${JSON.stringify(content)}`, async () => {
        assert.deepEqual(pick(await openTicket(content).read(), expected), expected);
      });
    }

    it('names a ticket after its file, and follows the file when it is renamed', async () => {
      const { tracker, dir } = openBoard({ '007 Fix it #1.MD': '' });
      const url = pathToFileURL(path.join(dir, '007 Fix it #1.MD')).href;
      const expected = { id: '7', key: '7', aliases: ['007 Fix it #1.MD'], title: 'Fix it #1', url };
      assert.deepEqual(pick(await tracker.ticket('7'), expected), expected);
      renameSync(path.join(dir, '007 Fix it #1.MD'), path.join(dir, '7.md'));
      assert.equal((await tracker.ticket('7')).title, 'Ticket 7');
    });
  });

  describe('reading the board', () => {
    it('takes a missing folder for an empty board, and does not make it', async () => {
      const { tracker, project } = openBoard({});
      const { source, cards, unreadable } = await tracker.board();
      assert.deepEqual([source, cards, unreadable, readdirSync(project)], ['local', [], [], []]);
    });

    const lists = [
      [['todo', 'To Do', 'To Do', 'Ready', 'WIP'], {}, ['To Do', 'WIP', 'In Review', 'Done']],
      [
        ['Ice box', 'icebox', 'Blocked', 'Shipped'],
        {},
        ['To-Do', 'In-Progress', 'In Review', 'Shipped', 'Blocked', 'Ice box'],
      ],
      [
        ['backlog', 'todo'],
        { todo: 'Backlog', review: 'QA' },
        ['Backlog', 'In-Progress', 'QA', 'Done', 'todo'],
      ],
    ];
    for (const [statuses, names, expected] of lists) {
      it(`makes the lists ${expected.join(', ')} of ${statuses.join(', ')}`, async () => {
        const files = Object.fromEntries(
          statuses.map((status, i) => [`${i + 1}.md`, front(`status: ${status}`)]),
        );
        const board = await openBoard(files, names).tracker.board();
        assert.deepEqual(
          board.lists.map(({ name }) => name),
          expected,
        );
        assert.deepEqual(
          listRoles.map((role) => findList(board.lists, role, names).id),
          listRoles,
        );
        assert.ok(board.cards.every((card) => board.lists.some(({ id }) => id === card.listId)));
      });
    }

    const unreadable = [
      [{ 'idea.md': '# An idea' }, /tickets\/idea\.md has no number.*Start its name/],
      [{ '2-a.md': '', '02-b.md': '' }, /02-b\.md and tickets\/2-a\.md have the same number, 2.*Rename/],
      [{ '2.md': front('order: 1\nlabels: a: b') }, /2\.md, line 3, .*not valid YAML.*name: value/],
      [{ '2.md': front('status:Done') }, /line 2, .*not valid YAML/],
      [{ '2.md': front(`labels: ${'['.repeat(20_000)}`) }, /not valid YAML/],
      [{ '2.md': front('a: b\n'.repeat(20_000)) }, /more than 64 KB/],
      [{ '2.md': '---\nstatus: Done\n# Title' }, /line 1, .*never closed/],
      [{ '2.md': front('\ntype: chore') }, /line 3, .*"chore".*one of code, feature/],
      [{ '2.md': front('order: 1,5') }, /line 2, .*"1,5".*a number/],
      [{ '2.md': front('status: [Done, Doing]') }, /one list/],
      [{ '2.md': front('labels: {a: b}') }, /"labels".*a list of names/],
      [{ '2.md': front('blocked_by: the API') }, /ticket numbers/],
      [{ '2.md': front('status: Done\nStatus: Doing') }, /line 3, sets "status" a second time/],
      [{ '2.md': Buffer.from('PK\x03\x04\0\0\x01') }, /not a text file/],
      [{ '2.md': 'x'.repeat(2 * 1024 * 1024 + 1) }, /larger than the 2 MB/],
    ];
    for (const [files, reason] of unreadable) {
      it(`reports ${reason}, changes nothing, and hides no other ticket`, async () => {
        const { tracker, bytes } = openBoard({ ...files, '1.md': '# Fine' });
        const board = await tracker.board();
        assert.deepEqual([board.cards.map(({ id }) => id), board.unreadable.length], [['1'], 1]);
        assert.match(board.unreadable[0].reason, reason);
        assert.equal((await tracker.move('2', doing)).kind, 'idea.md' in files ? 'missing' : 'damaged');
        for (const [name, content] of Object.entries(files))
          assert.ok(bytes(name).equals(Buffer.from(content)));
      });
    }

    it('passes over what is not a ticket, and reports a link that leads nowhere', async () => {
      const names = ['README.md', '_template.md', '.1.md', '1.md~', '1-shot.png', '3.md/4.md'];
      const { tracker, dir } = openBoard(Object.fromEntries(names.map((name) => [name, '# No'])));
      symlinkSync('gone.md', path.join(dir, '5.md'));
      const board = await tracker.board();
      assert.deepEqual([board.cards, board.unreadable.map(({ id }) => id)], [[], ['5']]);
    });

    it('reads 5,000 tickets', async () => {
      const files = Array.from({ length: 5000 }, (_, i) => [`${i + 1}.md`, front('labels: [bug]')]);
      const board = await openBoard(Object.fromEntries(files)).tracker.board();
      assert.deepEqual([board.cards.length, board.unreadable], [5000, []]);
    });
  });

  describe('moving', () => {
    const cases = [
      ['status:   To-Do   # why\nlabels: [ a ]', 'status:   Doing   # why\nlabels: [ a ]'],
      ["Status: 'To-Do'", "Status: 'Doing'"],
      ['"status": "To-Do"', '"status": "Doing"'],
      ['status:\nblocked_by: #2', 'status: Doing\nblocked_by: #2'],
      ['status: # later', 'status: Doing # later'],
      ['status: >\n  To-Do\n\norder: 1', 'status: Doing\n\norder: 1'],
      ['status:\n- To-Do', 'status:\n- Doing'],
      ['{ status: To-Do, order: 1 }', '{ status: Doing, order: 1 }'],
      ['{order: 1}', '{status: Doing, order: 1}'],
      ['{}', '{status: Doing}'],
      ['  order: 1', '  order: 1\n  status: Doing'],
      ['# only a remark', '# only a remark\nstatus: Doing'],
      ['other:\n  status: kept', 'other:\n  status: kept\nstatus: Doing'],
    ];
    for (const [before, after] of cases) {
      it(`changes only the status in ${JSON.stringify(before)}`, async () => {
        const { tracker, text, read } = openTicket(front(before));
        assert.equal(await tracker.move('1', doing), undefined);
        assert.deepEqual([text(), (await read()).listId], [front(after), 'doing']);
      });
    }

    it('adds front matter after the byte-order mark, and quotes a name that needs it', async () => {
      const { tracker, text } = openTicket('\uFEFF# Title\r\nText');
      await tracker.move('1', { ...doing, name: 'QA: #1' });
      assert.equal(text(), '\uFEFF---\r\nstatus: "QA: #1"\r\n---\r\n# Title\r\nText');
    });

    it('refuses a status that it cannot change in place', async () => {
      const { tracker, text } = openTicket(front('? status'));
      const before = text();
      assert.equal((await tracker.move('1', doing))?.kind, 'refused');
      assert.equal(text(), before);
    });

    it('does not write when there is nothing to change', async () => {
      const { tracker, dir } = openTicket('---\nstatus: wip\n---\n- [X] Done');
      await tracker.comment('1', 'status', 'Same.');
      const stamp = () => pick(statSync(path.join(dir, '1-first-ticket.md')), { ino: 0, mtimeMs: 0 });
      const before = stamp();
      const results = [
        await tracker.move('1', doing),
        await tracker.tick('1', ['Done']),
        await tracker.comment('1', 'status', 'Same.'),
        await tracker.assign('1', me, true),
        await tracker.link('1', 'https://example.com', 'Link'),
      ];
      assert.deepEqual([results.filter(Boolean), stamp()], [[], before]);
    });
  });

  describe('commenting', () => {
    it('keeps what a person writes round its own comments', async () => {
      const { tracker, dir, text, read } = openTicket('# Title\n\n## Activity\nBefore.\n## Notes\nLast.');
      await tracker.comment('1', 'status', 'One.');
      const reply = 'tflo: retry\nwith this:\n```\na\n\nb\n```';
      writeFiles(dir, { '1-first-ticket.md': text().replace('> One.\n', `> One.\n${reply}\n\nThanks.\n`) });
      await tracker.comment('1', 'status', 'Two.');
      const ticket = await read();
      assert.deepEqual(said(ticket), [
        [undefined, 'Before.'],
        ['status', 'Two.'],
        [undefined, reply],
        [undefined, 'Thanks.'],
      ]);
      assert.equal(ticket.description, '## Notes\nLast.');
    });

    it('finds its comment after a formatter has spaced it out', async () => {
      const { tracker, read } = openTicket(
        '## Activity\n\n<!-- tflo:comment status -->\n\n**tflo** (then)\n\n> Old.\n',
      );
      await tracker.comment('1', 'status', 'New.');
      assert.deepEqual((await read()).comments, [
        { author: 'tflo', at: 'then', marker: 'status', text: 'New.' },
      ]);
    });

    it('loses nothing when several write at once', async () => {
      const { another, read } = openTicket('- [ ] It works');
      const markers = ['a', 'b', 'c', 'd', 'e'];
      const writes = markers.map((marker) => another().comment('1', marker, marker));
      await Promise.all([...writes, another().move('1', doing), another().tick('1', ['It works'])]);
      const { comments, listId, criteria } = await read();
      assert.deepEqual(
        [comments.map(({ text }) => text).sort(), listId, criteria[0].done],
        [markers, 'doing', true],
      );
    });

    it('refuses a comment that would make the ticket too large to read', async () => {
      const { tracker } = openTicket('x'.repeat(2 * 1024 * 1024));
      assert.equal((await tracker.comment('1', 'status', 'More.')).kind, 'refused');
    });
  });

  it('keeps every other byte, however the file was saved', async () => {
    const encodings = [
      (text) => Buffer.from(text),
      (text) => Buffer.from(`\uFEFF${text}`),
      (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
      (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
      (text) => Buffer.from(text, 'latin1'),
    ];
    const pieces = [
      '',
      '  ',
      'Text  ',
      '# Heading',
      '---',
      '===',
      '```',
      '~~~',
      '<!--',
      '-->',
      '> q',
      '- [ ] Other',
      '\tx',
    ];
    const lines = fc.array(fc.constantFrom(...pieces), { maxLength: 8 });
    const comment = fc.array(
      fc.oneof(
        fc.constantFrom(...pieces, '\n', '## Activity', '&#65;', '\0'),
        fc.string({ unit: 'grapheme' }),
      ),
    );
    const ends = fc.constantFrom('\n', '\r\n', '\r');
    const property = fc.asyncProperty(
      fc.constantFrom(...encodings),
      ends,
      lines,
      comment,
      async (encode, eol, rest, words) => {
        const file = (status, box) =>
          encode(
            [
              '---',
              '# café',
              `status: '${status}' # é`,
              '---',
              '# Title',
              `* [${box}] Proven`,
              '',
              ...rest,
            ].join(eol),
          );
        const { tracker, bytes, read } = openTicket(file('To-Do', ' '));
        await tracker.move('1', doing);
        await tracker.tick('1', ['Proven']);
        const edited = file('Doing', 'x');
        assert.deepEqual(bytes(), edited);

        const before = await read();
        await tracker.comment('1', 'status', 'First.');
        await tracker.comment('1', 'status', words.join(''));
        const after = await read();
        assert.deepEqual(bytes().subarray(0, edited.length), edited);
        assert.deepEqual([{ ...after, comments: [] }, said(after)], [before, [['status', words.join('')]]]);
      },
    );
    await fc.assert(property, { seed: 20_260_101, numRuns: 100 });
  });

  describe('attachments', () => {
    function openProject(links) {
      const board = openTicket(`# Title\n\n${links}`);
      const outside = scratchFolder('outside');
      writeFiles(outside, { 'secret.txt': 'secret' });
      writeFiles(board.project, {
        'tickets/my shot (1).png': Buffer.from([0x89, 0x50, 0, 0, 0]),
        'docs/log.txt': 'twelve bytes',
        'docs/app.zip': Buffer.from([0x50, 0x4b, 0, 0, 0]),
        '.env': 'secret',
        '.git/config': 'secret',
      });
      mkdirSync(path.join(board.dir, 'folder'));
      symlinkSync(outside, path.join(board.dir, 'out'));
      symlinkSync('../.env', path.join(board.dir, 'env.txt'));
      return { ...board, outside };
    }

    const cases = [
      [
        '![a](<my shot (1).png>) [b](../docs/log.txt#L2 "The log")',
        ['tickets/my shot (1).png', 'docs/log.txt'],
      ],
      ['![a](./my%20shot%20(1).png) <img alt="a" src="my shot (1).png">', ['tickets/my shot (1).png']],
      ['[log]: ..\\docs\\log.txt', ['docs/log.txt']],
      ['- [ ] Looks like [this](../docs/log.txt)', ['docs/log.txt']],
      ['## Activity\n\nSee [this](../docs/log.txt).', ['docs/log.txt']],
      ['## Activity\n\n<!-- tflo:comment status -->\n> [this](../docs/log.txt)', []],
      ['[a](../.env) [b](../%2Eenv) [c](../.git/config) [d](env.txt) [e](out/secret.txt)', []],
      [
        '[a](gone.png) [b](folder) [c](../docs/app.zip) [d](https://example.com/a.png) [e](#top) [f](%00%)',
        [],
      ],
    ];
    for (const [links, ids] of cases) {
      it(`finds ${ids.length} in ${JSON.stringify(links)}`, async () => {
        assert.deepEqual(
          (await openProject(links).read()).attachments.map(({ id }) => id),
          ids,
        );
      });
    }

    it('never leaves the project', async () => {
      const { dir, outside, read } = openProject('');
      const secret = path.join(outside, 'secret.txt');
      writeFiles(dir, { '1-first-ticket.md': `[a](${secret}) [b](${path.relative(dir, secret)})` });
      assert.deepEqual((await read()).attachments, []);
    });

    it('downloads within the limit, and only what the ticket links', async () => {
      const { tracker, read, project } = openProject('[log](../docs/log.txt)');
      const [log] = (await read()).attachments;
      assert.deepEqual([log.name, log.isFile, log.bytes], ['log.txt', true, 12]);
      assert.equal(Buffer.from(await tracker.download('1', log, 12)).toString(), 'twelve bytes');
      assert.equal((await tracker.download('1', log, 11)).kind, 'refused');
      const forged = { ...log, id: '.env', url: pathToFileURL(path.join(project, '.env')).href };
      assert.equal((await tracker.download('1', forged, 100)).kind, 'missing');
    });
  });
});
