// The sample project of most scenarios. It has a real bug, a real git repository with a bare remote, a ticket
// and the scripted agent, and its methods run tflo's commands.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { agentProgram } from '../doubles/agent-in-process.js';
import { startGitHub } from '../doubles/github.js';
import { issueOfCard } from '../doubles/github/cards.js';
import { startTrello } from '../doubles/trello.js';
import { cli, runCli, spawnCli } from './cli.js';
import {
  bareEnvironment,
  eventually,
  git,
  makeRepository,
  sandboxEnvironment,
  scratchFolder,
  withSharedCompileCache,
  writeFiles,
} from './scratch.js';

export { cli, runCli, spawnCli };

/** A node:test file with one test of add() for each `[a, b, sum]`. */
export function sumTests(...sums) {
  const tests = sums.map(
    ([a, b, sum]) => `test('${a} + ${b}', () => assert.strictEqual(add(${a}, ${b}), ${sum}));\n`,
  );
  return `const assert = require('node:assert');\nconst { test } = require('node:test');\nconst add = require('./add.js');\n${tests.join('')}`;
}

/** The sample's files. Its one test passes with the bug and with the fix, and fails with `wrongFix`. */
export const sample = {
  'add.js': 'module.exports = (a, b) => a - b;\n',
  'test.js': sumTests([2, 0, 2]),
  '.gitignore': 'node_modules\n.env\n',
};
export const wrongFix = (mark = '') => ({ 'add.js': `module.exports = (a, b) => a * b; // ${mark}\n` });
export const title = 'Sums are wrong';
export const branch = '1-sums-are-wrong';

export function ticketFile({
  title: heading = title,
  front = 'status: To-Do',
  body = '- [ ] 2 + 3 gives 5',
} = {}) {
  return `---\n${front}\n---\n# ${heading}\n\nadd() subtracts.\n\n${body}\n`;
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Adds the scripted agent's program and folder to a `sandbox` setting. */
function withScriptedAgent({ agent = {}, ...openings }, agentFolder) {
  const doubles = path.dirname(agentProgram);
  const read = [...(agent.read ?? []), doubles, path.join(doubles, '../../package.json')];
  return { ...openings, agent: { ...agent, read, write: [...(agent.write ?? []), agentFolder] } };
}

const closers = [];

/** Stops every project's commands and servers. Call this in `afterEach`. */
export async function closeProjects() {
  for (const close of closers.splice(0)) await close();
}

/**
 * Makes a project. By default it uses the local tracker and no forge. `online: true` starts the Trello and
 * GitHub doubles, and `online: 'github'` makes GitHub the tracker too. The tickets are then `issues` (as for
 * `github.addIssue`) or `cards` (as for the Trello double, and numbered from 1). `script` holds the scripted
 * agent's rules, which test/doubles/agent-script.js describes. A file that `files` sets to null is left out.
 * `sandbox` turns the sandbox on. It is `true`, or the openings to have besides those for the scripted agent.
 */
export async function makeProject({
  online = false,
  cards,
  issues,
  lists,
  files,
  settings,
  script = [],
  repository,
  subfolder = '',
  apiPrefix,
  sandbox = false,
} = {}) {
  const agentFolder = scratchFolder('agent');
  writeFiles(agentFolder, { 'calls.jsonl': '', 'script.json': JSON.stringify(script) });
  const seeds = cards ?? [{ id: '1', title, list: 'To-Do', criteria: ['2 + 3 gives 5'] }];
  const trello = online && online !== 'github' && (await startTrello({ lists, cards: seeds }));
  const allSettings = {
    agent: {
      kind: 'command',
      command: [process.execPath, agentProgram, agentFolder],
    },
    checks: { test: 'node test.js' },
    ...(online && {
      tracker: trello ? { kind: 'trello', board: trello.shortLink } : { kind: 'github' },
      forge: { kind: 'github', repo: 'acme/shop' },
    }),
    ...(sandbox && { sandbox: withScriptedAgent(sandbox === true ? {} : sandbox, agentFolder) }),
    ...settings,
  };
  const allFiles = {
    ...sample,
    ...(!online && { 'tickets/1-sums.md': ticketFile() }),
    'tflo.json': JSON.stringify(allSettings, null, 2),
    ...files,
  };
  const placed = Object.entries(allFiles)
    .filter(([, content]) => content !== null)
    .map(([name, content]) => [path.join(subfolder, name), content]);
  const { dir: root, bare } = makeRepository(Object.fromEntries(placed), repository);
  const dir = path.join(root, subfolder);
  const github = online && (await startGitHub({ bare, prefix: apiPrefix }));
  if (online === 'github') for (const issue of issues ?? seeds.map(issueOfCard)) github.addIssue(issue);
  const env = withSharedCompileCache(bareEnvironment(online ? { ...trello.env, ...github.env } : {}));
  if (sandbox) Object.assign(env, sandboxEnvironment());
  const memory = path.join(dir, '_bmad/memory/tflo');
  // A last line without its line break is still being written.
  const jsonLines = (file) =>
    readFileSync(file, 'utf8').split('\n').slice(0, -1).filter(Boolean).map(JSON.parse);
  const commands = [];
  const starter =
    (start) =>
    (args, { env: extra, cwd = dir } = {}) => {
      commands.push(
        start(typeof args === 'string' ? args.split(' ') : args, { cwd, env: { ...env, ...extra } }),
      );
      return commands.at(-1);
    };

  const project = {
    dir,
    bare,
    env,
    memory,
    agentFolder,
    trello,
    github,
    /** Runs a command, in this process where possible. `args` is a list, or a string that is split at spaces. */
    run: starter(runCli),
    /** Starts the built CLI. The returned promise has `child`, for a test that sends it signals. */
    spawn: starter(spawnCli),
    /** Runs a command that must end with this exit code. */
    async expect(code, args, options) {
      const result = await project.run(args, options);
      assert.equal(
        result.code,
        code,
        `tflo ${args} ended with ${result.code ?? result.signal}:\n${result.all}`,
      );
      return result;
    },
    status: async (id = '1') => (await project.expect(0, ['status', '--json', id])).json.tickets[0],
    read: (name) => readFileSync(path.join(dir, name), 'utf8'),
    write: (changed) => writeFiles(dir, changed),
    stored: (name) => readFileSync(path.join(memory, name), 'utf8'),
    has: (name) => existsSync(path.join(memory, name)),
    journal: (id = '1') => jsonLines(path.join(memory, 'tickets', id, 'transitions.jsonl')),
    setSettings: (changes) =>
      writeFiles(dir, { 'tflo.json': JSON.stringify({ ...allSettings, ...changes }, null, 2) }),
    setScript: (rules) => writeFiles(agentFolder, { 'script.json': JSON.stringify(rules) }),
    calls: (role) =>
      jsonLines(path.join(agentFolder, 'calls.jsonl')).filter((call) => !role || call.role === role),
    called: (role, count = 1) => eventually(`the ${role}`, () => project.calls(role)[count - 1]),
    /** Lets every agent whose rule has `holds` continue. */
    release: () => writeFileSync(path.join(agentFolder, 'go'), ''),
    branches: (where = dir) =>
      git(where, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n'),
    statusComments: (id = '1') =>
      trello
        ? trello.card(id).comments.filter((text) => /tflo · status/.test(text))
        : github
            .issue(id)
            .comments.map(({ body }) => body)
            .filter((text) => text.endsWith('<!-- tflo:status -->')),
  };
  closers.push(async () => {
    project.release();
    await Promise.all(commands.map((command) => command.stop()));
    if (online) await Promise.all([trello && trello.close(), github.close()]);
  });
  return project;
}

/** Makes a project whose ticket has no criteria, and which runs only the developer and the reviewer. */
export function makeShortProject({ online, files, settings, ...options } = {}) {
  return makeProject({
    online,
    cards: [{ id: '1', title, list: 'To-Do' }],
    files: { ...(!online && { 'tickets/1-sums.md': ticketFile({ body: '' }) }), ...files },
    settings: { playbooks: { code: { steps: [{ role: 'developer' }] } }, ...settings },
    ...options,
  });
}

/** Asserts that an online project's ticket has exactly one branch, pull request and status comment. */
export function assertPublishedOnce(project) {
  const { trello, github, bare } = project;
  assert.deepEqual(project.branches(bare), [branch, 'main']);
  assert.deepEqual(project.branches(), [branch, 'main']);
  assert.equal(git(bare, 'show', `${branch}:add.js`), 'module.exports = (a, b) => a + b;');
  assert.deepEqual(
    github.pulls.map(({ head, base }) => [head, base]),
    [[branch, 'main']],
  );
  assert.equal(github.pulls[0].sha, JSON.parse(project.stored('tickets/1/proof.json')).commit);
  assert.equal(project.statusComments().length, 1);
  assert.ok(project.statusComments()[0].includes(github.pulls[0].html_url));
  if (!trello) assert.ok(github.issue(1).labels.includes('In Review'));
  else assert.deepEqual([trello.card('1').list, trello.card('1').attachments.length], ['In Review', 1]);
  assert.deepEqual(project.journal().at(-1).state.pending, []);
  // A process in the sandbox knows only its id in there.
  if (project.env.TFLO_SANDBOX !== 'off') return;
  assert.deepEqual(
    project
      .calls()
      .flatMap(({ pids }) => pids)
      .filter(isRunning),
    [],
  );
}
