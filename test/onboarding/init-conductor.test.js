import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { openProject } from '../../src/api/project.ts';
import { draftSetup } from '../../src/onboarding/setup/draft.ts';
import { isForIssues, isForPulls, labelIds } from '../../src/model/labels.ts';
import { closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';
import { keys, runInTerminal } from '../helpers/terminal.js';

const listLabels = ['To-Do', 'In-Progress', 'In Review'];
const names = (labels) => labels.map(({ name }) => name);
const written = (project) => JSON.parse(project.read('tflo.json'));
const changes = (project) => git(project.dir, 'status', '--porcelain', '--ignored');
const gitHubWrites = ({ github }) => github.requests.filter(({ method }) => method !== 'GET');
const withoutTracker = { online: 'github', issues: [{ title: 'Old' }], settings: { tracker: undefined } };

describe('init and the conductor', () => {
  afterEach(closeProjects);

  it('names the labels first, creates them on Trello and GitHub, and is safe to repeat', async () => {
    const cards = [
      { id: '41', labels: ['Triaged'] },
      { id: '50', closed: true },
    ];
    const conductor = { labels: { agent: 'robot' } };
    const project = await makeProject({ online: true, cards, settings: { conductor } });
    const { trello, github } = project;
    const before = names(github.labels);
    const { stdout } = await project.expect(2, 'init --conductor');
    assert.match(stdout, /would be created: needs-triage, .*robot.*merge-ready/);
    assert.deepEqual([changes(project), trello.writes(), gitHubWrites(project)], ['', [], []]);

    await project.expect(0, 'init --conductor --yes');
    assert.deepEqual(written(project).conductor, {
      ...conductor,
      dispatch: false,
      merge: false,
      triageFrom: 42,
    });
    assert.deepEqual(
      names(trello.labels()).sort(),
      labelIds
        .filter(isForIssues)
        .map((id) => ({ agent: 'robot', triaged: 'Triaged' })[id] ?? id)
        .sort(),
    );
    const created = github.labels.slice(before.length);
    assert.deepEqual(names(created), labelIds.filter(isForPulls));
    assert.ok(created.every(({ color, description }) => color && description));

    trello.addCard({ id: '60' });
    await project.expect(0, 'init --merge --yes');
    const { changed, labels, settings } = (await project.expect(0, 'init --conductor --json')).json;
    const { dispatch, merge, triageFrom } = settings.conductor;
    assert.deepEqual([changed, labels, dispatch, merge, triageFrom], [false, [], false, true, 42]);
  });

  it("creates only the lists' labels on GitHub, until tflo.json has a conductor", async () => {
    const project = await makeProject({ online: 'github', issues: [] });
    assert.deepEqual((await project.expect(2, 'init --json')).json.preview.labels, listLabels);
    assert.deepEqual((await project.expect(0, 'init --yes --json')).json.labels, listLabels);
    project.setSettings({ conductor: {} });
    const { changed, labels } = (await project.expect(0, 'init --yes --json')).json;
    assert.deepEqual([changed, labels.sort()], [false, labelIds.toSorted()]);
  });

  it('warns when a service says no, and makes up for it later', async () => {
    const project = await makeProject({ online: true });
    const env = { TRELLO_TOKEN: 'a-wrong-token' };
    const first = (await project.expect(0, 'init --dispatch --yes --json', { env })).json;
    assert.match(first.warnings.join('\n'), /triageFrom.*TRELLO_TOKEN.*\n.*labels.*TRELLO_TOKEN/);
    assert.deepEqual(first.labels, labelIds.filter(isForPulls));
    assert.deepEqual(written(project).conductor, { dispatch: true, merge: false });

    project.trello.setReadOnly(true);
    assert.match((await project.expect(0, 'init --conductor --yes')).stdout, /Some labels may be missing/);
    assert.deepEqual(written(project).conductor, { dispatch: true, merge: false, triageFrom: 2 });
    project.trello.setReadOnly(false);
    assert.deepEqual(
      (await project.expect(0, 'init --yes --json')).json.labels,
      labelIds.filter(isForIssues),
    );
  });

  it('counts an unreadable ticket of the local board, which needs no labels', async () => {
    const project = await makeProject({
      files: { 'tickets/9.md': '---\n', 'tickets/notes.md': ticketFile() },
    });
    const { settings, labels, warnings } = (await project.expect(0, 'init --conductor --yes --json')).json;
    assert.deepEqual([settings.conductor.triageFrom, labels, warnings], [10, [], []]);
  });

  it("drops Trello's board when another tracker is chosen", async () => {
    const { dir, env } = await makeProject({ online: true });
    const project = await openProject(dir, { env, signal: new AbortController().signal });
    const { text, warnings } = await draftSetup(project, { tracker: { kind: 'github' } });
    assert.deepEqual([JSON.parse(text).tracker, warnings], [{ kind: 'github' }, []]);
  });

  describe('--actions', () => {
    it('takes GitHub Issues, which --yes alone never does', async () => {
      const project = await makeProject(withoutTracker);
      const planned = async (args) => JSON.parse((await project.expect(2, args)).json.preview.text);
      const { tracker, conductor, shared } = await planned('init --actions --json');
      assert.deepEqual(
        [tracker, conductor, shared],
        [{ kind: 'github' }, { dispatch: false, merge: false, triageFrom: 2 }, true],
      );
      assert.deepEqual([changes(project), gitHubWrites(project)], ['', []]);
      await project.expect(0, 'init --yes');
      assert.deepEqual((await planned('init --actions --json')).tracker, { kind: 'local' });
    });

    it("writes the workflow at the root, says what to set, and never writes over a person's", async () => {
      const project = await makeProject({
        online: true,
        subfolder: 'shop',
        settings: { agent: { kind: 'claude' } },
      });
      const file = path.join(project.dir, '../.github/workflows/tflo.yml');
      const { stdout } = await project.expect(0, 'init --actions --yes');
      assert.match(stdout, /variable +TFLO_PACKAGE.*secret +TFLO_TOKEN.*ANTHROPIC_API_KEY.*TRELLO_TOKEN/s);
      const text = readFileSync(file, 'utf8');
      assert.match(text, /working-directory: "shop"/);

      writeFileSync(file, text.replaceAll('\n', '\r\n'));
      assert.deepEqual((await project.expect(0, 'init --actions --json')).json.warnings, []);
      writeFileSync(file, 'name: Mine\n');
      assert.match((await project.expect(0, 'init --actions --yes')).stdout, /left as it is.*move it away/);
      assert.equal(readFileSync(file, 'utf8'), 'name: Mine\n');
      rmSync(file);
      await project.expect(2, 'init --actions');
      assert.ok(!existsSync(file));
    });
  });

  describe('in a terminal', () => {
    it('offers GitHub Issues and the conductor, and asks about each switch', async () => {
      const project = await makeProject(withoutTracker);
      const { code, printed } = await runInTerminal(project, 'init', [
        ['Where are the tickets?', keys.next],
        ['Set up the conductor', keys.next],
        ['start work on new issues', keys.enter],
        ['May it merge', keys.next],
        ['Go ahead?', keys.enter],
      ]);
      assert.equal(code, 0, printed);
      const { tracker, conductor } = written(project);
      assert.deepEqual(
        [tracker, conductor],
        [{ kind: 'github' }, { dispatch: false, merge: true, triageFrom: 2 }],
      );
      assert.ok(labelIds.every((id) => names(project.github.labels).includes(id)));
      assert.equal((await runInTerminal(project, 'init --conductor', [])).code, 0);
    });

    it('takes Enter for no, and offers no GitHub Issues without a token', async () => {
      const project = await makeProject(withoutTracker);
      delete project.env.GITHUB_TOKEN;
      await runInTerminal(project, 'init', [
        ['Set up the conductor', keys.enter],
        ['Go ahead?', keys.enter],
      ]);
      assert.deepEqual(
        [written(project).tracker, written(project).conductor],
        [{ kind: 'local' }, undefined],
      );
    });

    it('asks only what the options leave open, and changes nothing when it is cancelled', async () => {
      const project = await makeProject({ online: 'github', issues: [] });
      const { printed } = await runInTerminal(project, 'init --dispatch', [['May it merge', keys.cancel]]);
      assert.match(printed, /Nothing was changed/);
      assert.deepEqual([changes(project), gitHubWrites(project)], ['', []]);
    });
  });
});
