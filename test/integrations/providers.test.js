// Adds a made-up tracker, whose ids look like ENG-12, to the list of providers, and takes tickets through it.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { commands } from '../../src/api/commands.ts';
import { openProject } from '../../src/api/project.ts';
import { providers, tokenVariables } from '../../src/integrations/providers.ts';
import { collaboratorProvenance } from '../../src/integrations/ticket-text/collaborators-only.ts';
import { bareTicket } from '../../src/model/ticket.ts';
import { detectSetup } from '../../src/onboarding/init.ts';
import { draftSetup } from '../../src/onboarding/setup/draft.ts';
import { parseSettings } from '../../src/settings/parse.ts';
import { findByFormat } from '../../src/support/credentials/formats.ts';
import { withoutSecrets } from '../../src/support/secrets.ts';
import { branchName } from '../../src/triage/branch-name.ts';
import { closeProjects, makeShortProject, title } from '../helpers/project.js';
import { git, projectRoot } from '../helpers/scratch.js';

const lists = ['To-Do', 'In-Progress', 'In Review', 'Done'].map((name) => ({
  id: name,
  name,
  archived: false,
}));

function createMemoryTracker(tickets) {
  const find = (key) => tickets.find((ticket) => ticket.key === key);
  const write =
    (change) =>
    async (key, ...args) =>
      void change(find(key), ...args);
  const me = { id: 'me', name: 'me' };
  return {
    board: async () =>
      structuredClone({
        source: 'memory:ENG',
        name: 'ENG',
        url: '',
        me,
        lists,
        cards: tickets,
        unreadable: [],
      }),
    ticket: async (key) => structuredClone(find(key)),
    move: write((ticket, list) => (ticket.listId = list.id)),
    assign: write((ticket, person, isOn) => (ticket.assignees = isOn ? [person] : [])),
    comment: write((ticket, marker, text) => {
      const others = ticket.comments.filter((comment) => comment.marker !== marker);
      ticket.comments = [...others, { author: 'me', at: '', marker, text }];
    }),
    link: write((ticket, url) => ticket.attachments.push({ id: url, name: url, url, isFile: false })),
    label: write((ticket, name, isOn) => {
      ticket.labels = [...ticket.labels.filter((label) => label !== name), ...(isOn ? [name] : [])];
    }),
    provenance: collaboratorProvenance,
    ensureLabels: async () => [],
  };
}

describe('a new provider whose ids are not numbers', function () {
  this.timeout(120_000);
  let tickets;
  const memory = {
    kind: 'memory',
    name: 'Memory',
    text: { maxCommentLength: 10_000 },
    credentials: {
      apiUrl: { variable: 'MEMORY_API_URL', editorSetting: 'memoryApiUrl' },
      secrets: [{ variable: 'MEMORY_KEY', noun: 'key', ask: () => ({ prompt: 'Paste the key.' }) }],
    },
    tracker: {
      choice: { label: 'Memory', description: 'tickets in an array', icon: 'beaker' },
      idPattern: /[A-Z]+-\d+/,
      board: { hint: 'In Memory, the team.', variable: { name: 'MEMORY_TEAM', holds: "the team's key" } },
      isAvailable: () => true,
      open: async () => createMemoryTracker(tickets),
    },
  };

  before(() => providers.push(memory));
  after(() => providers.splice(providers.indexOf(memory), 1));
  beforeEach(() => {
    tickets = ['ENG-12', 'ENG-9'].map((id) => ({
      ...bareTicket({ id, title, description: 'add() subtracts.' }),
      key: `key-of-${id}`,
      url: `https://memory.example/${id}`,
      listId: 'To-Do',
    }));
  });
  afterEach(closeProjects);

  async function open(settings, env) {
    const sample = await makeShortProject({ settings });
    const host = {
      env: { ...sample.env, ...env },
      packageRoot: projectRoot,
      onProgress: () => undefined,
      signal: new AbortController().signal,
    };
    return { sample, project: await openProject(sample.dir, host) };
  }
  const tracker = { kind: 'memory', board: 'ENG' };

  for (const shared of [false, true]) {
    it(`has a ticket claimed, shown by status and finished, with shared ${shared}`, async () => {
      const { sample, project } = await open({ tracker, shared });
      await commands.triage.run(project, { pick: 'eng-12', yes: true });
      assert.deepEqual(
        tickets.map(({ listId }) => listId),
        ['In-Progress', 'To-Do'],
      );
      const [active] = (await commands.status.run(project, {})).tickets;
      assert.deepEqual([active.id, active.branch], ['ENG-12', 'ENG-12-sums-are-wrong']);

      await commands.resume.run(project, { id: 'ENG-12' });
      assert.equal(sample.journal('ENG-12').at(-1).state.outcome.kind, 'pull-request');
      assert.equal(tickets[0].listId, 'In Review');
      assert.match(git(sample.bare, 'log', '-1', '--format=%s', active.branch), /^tflo\(ENG-12\): /);
    });
  }

  it('has the older of two tickets ranked first', async () => {
    const { project } = await open({ tracker });
    await commands.triage.run(project, { yes: true });
    assert.equal(tickets.find(({ listId }) => listId === 'In-Progress').id, 'ENG-9');
  });

  it("has a labelled ticket worked on by the conductor's job", async () => {
    tickets[0].labels = ['agent'];
    const { sample, project } = await open({ tracker, shared: true });
    const { dispatches } = await commands.sync.run(project, { plan: true });
    assert.deepEqual(
      dispatches.map(({ key }) => key),
      ['issue-ENG-12'],
    );
    await commands.sync.run(project, { run: 'issue-ENG-12' });
    assert.equal(sample.journal('ENG-12').at(-1).state.outcome.kind, 'pull-request');
  });

  it('is proposed by init, which gives its variables to the Actions workflow', async () => {
    const { project } = await open({}, { MEMORY_TEAM: 'ENG' });
    const { proposal } = await detectSetup(project);
    const { settings, workflow } = await draftSetup(project, { ...proposal, actions: true });
    assert.deepEqual([settings.tracker.kind, settings.tracker.board], ['memory', 'ENG']);
    assert.equal(settings.conductor.triageFrom, 13);
    assert.match(workflow.text, /MEMORY_KEY: \$\{\{ secrets\.MEMORY_KEY \}\}/);
  });

  it('has its ids understood in plain words', () => {
    // The phrases are built when the module loads, so the test needs a fresh copy of it.
    const require = createRequire(import.meta.url);
    const file = require.resolve('../../src/api/use-cases/say.ts');
    delete require.cache[file];
    const { routeWords } = require(file);
    delete require.cache[file];
    assert.deepEqual(routeWords('Please work on ENG-12'), { command: 'start', id: 'ENG-12' });
  });

  it('never takes over an existing branch of a ticket', () => {
    assert.equal(
      branchName('{id}-{title}', { id: 'ENG-12', title: 'Sums', type: 'bug' }, ['ENG-12-sums']),
      'ENG-12-sums-2',
    );
  });
});

describe('the list of providers', () => {
  it('decides which kinds tflo.json accepts', () => {
    const { cause, fix } = parseSettings('{ "tracker": { "kind": "memory" } }');
    assert.match(`${cause} ${fix}`, /tracker\.kind.*local.*trello.*github/);
  });

  it("keeps every provider's secrets from agents and checks", () => {
    const names = ['TRELLO_API_KEY', 'TRELLO_TOKEN', 'GITHUB_TOKEN', 'GH_TOKEN', 'GH_ENTERPRISE_TOKEN'];
    const env = Object.fromEntries([...names, 'KEPT'].map((name) => [name, 'short']));
    assert.deepEqual(withoutSecrets(env, tokenVariables), { KEPT: 'short' });
  });

  it("adds the providers' token formats to the secret scan", () => {
    const found = findByFormat(`see ATTA${'1a2b3c4d'.repeat(8)}`);
    assert.deepEqual(
      found.map(({ kind }) => kind),
      ['a Trello or Atlassian token'],
    );
  });
});
