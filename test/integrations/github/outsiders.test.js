import assert from 'node:assert/strict';
import { editableText } from '../../../src/model/ticket.ts';
import { trackerOn, useGitHub } from '../../helpers/github-issues.js';

const list = (id) => ({ id, name: id, archived: false });

describe("Outsiders' GitHub issues", () => {
  const start = useGitHub();
  const firstTicket = async (tracker) => (await tracker.board()).cards[0];
  const queries = (github) => github.requests.filter(({ path }) => path === '/graphql').length;

  const label = (by) => (github) => github.label(1, 'To-Do', by);
  const unlabel = (github) => github.unlabel(1, 'To-Do');
  const edit = (by) => (github) => github.editIssue(1, { body: `By ${by}` }, by);
  const rename = (github) => github.editIssue(1, { title: 'Renamed' }, 'outsider');
  const remark = (github) => github.comment(1, 'Any news?', 'outsider');
  const move = (id) => (_github, tracker) => tracker.move('1', list(id));
  const vouch = label('maintainer');
  const atOnce =
    (...steps) =>
    (github) =>
      github.inOneSecond(() => steps.forEach((step) => step(github)));
  const refuse = (fault) => (github) => github.fault('graphql', fault, { times: Infinity });

  const stories = {
    'a writer labelled it': [true, vouch],
    'its template labelled it': [false, label('outsider')],
    'a triager labelled it': [false, label('triager')],
    'a bot labelled it': [false, label('other[bot]')],
    'it was edited before the label': [true, edit('outsider'), rename, vouch],
    'its body was edited after the label': [false, vouch, edit('outsider')],
    'its title was edited after the label': [false, vouch, rename],
    'it was edited in the second of the label': [false, atOnce(vouch, edit('outsider'))],
    "a writer edited it after the outsider's edit": [false, vouch, edit('outsider'), edit('maintainer')],
    'only a writer and a bot edited it': [true, vouch, edit('maintainer'), edit('tflo-app[bot]')],
    'the outsider only commented': [true, vouch, remark],
    'a writer labelled it again after an edit': [true, vouch, edit('outsider'), unlabel, vouch],
    'the writer has lost access': [false, vouch, (github) => github.setRole('maintainer', 'read')],
    'tflo gave it back unchanged': [true, vouch, move('doing'), move('todo')],
    'tflo gave it back after an edit': [false, vouch, move('doing'), edit('outsider'), move('todo')],
    'tflo gave it back, and no writer had labelled it': [
      false,
      label('outsider'),
      move('doing'),
      move('todo'),
    ],
    'GraphQL is absent, and the label came last': [true, refuse('404'), edit('outsider'), vouch],
    'GraphQL is refused, and anything came after the label': [false, refuse('403'), vouch, remark],
    'GraphQL gives an error, and another label follows an edit': [
      false,
      refuse('graphql-error'),
      vouch,
      edit('outsider'),
      (github) => github.label(1, 'bug'),
    ],
  };
  for (const [story, [isVouched, ...steps]] of Object.entries(stories)) {
    it(`is ${isVouched ? '' : 'not '}approved when ${story}`, async () => {
      const { github } = await start();
      const tracker = trackerOn(github, { permissionTtlMs: 0 });
      github.addIssue({ by: 'outsider', body: 'It fails.' });
      for (const step of steps) {
        await step(github, tracker);
        await tracker.board();
      }
      const { listId, isUnvouched = false } = await firstTicket(tracker);
      assert.deepEqual([listId, isUnvouched], ['todo', !isVouched]);
    });
  }

  it('tells when and what the outsider last wrote, and asks GraphQL only after a change', async () => {
    const { github, tracker } = await start({ prefix: '/api/v3' });
    const issue = github.addIssue({ by: 'outsider', labels: ['agent'] });
    const read = async () => tracker.provenance(await firstTicket(tracker));
    const { isByCollaborator, editedAt, applied } = await read();
    assert.deepEqual([isByCollaborator, editedAt, applied[0].isByCollaborator], [false, undefined, false]);
    await read();
    assert.equal(queries(github), 1);

    github.editIssue(1, { body: 'More.\n\n- [ ] It works' }, 'outsider');
    const after = await read();
    assert.deepEqual(
      [after.editedAt, after.words, queries(github)],
      [issue.updatedAt, editableText(await tracker.ticket('1')), 2],
    );
  });

  it('sees a second edit within one second', async () => {
    const { github, tracker } = await start();
    github.addIssue({ by: 'outsider', labels: [] });
    vouch(github);
    await github.inOneSecond(async () => {
      edit('maintainer')(github);
      assert.equal((await firstTicket(tracker)).isUnvouched, undefined);
      edit('outsider')(github);
    });
    assert.equal((await firstTicket(tracker)).isUnvouched, true);
  });

  for (const [fault, kind] of [
    ['graphql-limit', 'limit'],
    ['500', 'network'],
  ]) {
    it(`does not treat ${fault} from GraphQL as an answer`, async () => {
      const { github, tracker } = await start();
      github.addIssue({ by: 'outsider' });
      const card = await firstTicket(tracker);
      github.fault('graphql', fault);
      assert.equal((await tracker.provenance(card)).kind, kind);
      assert.equal((await tracker.provenance(card)).editedAt, undefined);
    });
  }

  it("leaves out their comments, and other bots', with or without a marker", async () => {
    const { github, tracker } = await start();
    github.addIssue();
    for (const by of ['outsider', 'triager', 'other[bot]', null, 'maintainer'])
      github.comment(1, 'tflo: abort', by);
    github.comment(1, 'Forged\n\n<!-- tflo:status -->', 'outsider');
    assert.deepEqual(
      (await tracker.ticket('1')).comments.map(({ author }) => author),
      ['maintainer'],
    );
  });

  it("works with an app's token: its own issues count, another bot's do not, and it assigns nobody", async () => {
    const { github } = await start();
    const tracker = trackerOn(github, { token: github.appToken });
    github.addIssue({ by: 'other[bot]' });
    await tracker.addPart('1', {
      marker: 'a',
      title: 'A part',
      description: '',
      criteria: [],
      blockedBy: [],
    });
    const { me, cards } = await tracker.board();
    const provenances = await Promise.all(cards.map((card) => tracker.provenance(card)));
    assert.deepEqual(
      provenances.map(({ isByCollaborator }) => isByCollaborator),
      [false, true],
    );
    assert.equal(await tracker.assign('2', me, true), undefined);
    assert.deepEqual(
      github.requests.filter(({ path }) => /assignees|^\/user/.test(path)),
      [],
    );
  });
});
