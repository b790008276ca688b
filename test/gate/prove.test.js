import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, isRunning, makeProject, sumTests } from '../helpers/project.js';
import { git, scratchFolder } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const blocking = ({ findings }) =>
  findings
    .filter((finding) => finding.blocking)
    .map(({ rule, message }) => `${rule}: ${message}`)
    .join('\n');

/** A project with the branch `change`, whose checkout is back on main. */
async function withChange(edits, options) {
  const project = await makeProject(options);
  git(project.dir, 'switch', '-q', '-c', 'change');
  project.write(edits);
  git(project.dir, 'add', '-A');
  git(project.dir, 'commit', '-q', '-m', 'A change');
  git(project.dir, 'switch', '-q', 'main');
  const prove = async (code, ...flags) =>
    (await project.expect(code, ['prove', 'change', '--no-review', '--json', ...flags])).json;
  return { ...project, prove };
}

function tally() {
  const file = path.join(scratchFolder(), 'runs');
  writeFileSync(file, '');
  const take = () => [readFileSync(file, 'utf8').split('\n').filter(Boolean), writeFileSync(file, '')][0];
  return { note: (words) => `echo ${words} >> ${file}`, take };
}

describe('prove', () => {
  afterEach(closeProjects);

  it('needs no ticket, tracker or agent, and leaves the checkout alone', async () => {
    const settings = { tracker: { kind: 'trello' }, agent: { kind: 'claude' } };
    const project = await withChange({ ...fix, 'test.js': sumTests([2, 0, 2], [2, 3, 5]) }, { settings });
    const { pass, commit, base, findings, rules } = await project.prove(0, '--type', 'bug');
    assert.deepEqual(
      [pass, commit, base, findings],
      [true, git(project.dir, 'rev-parse', 'change'), git(project.dir, 'rev-parse', 'main'), []],
    );
    assert.deepEqual(
      rules.slice(-2).map(({ status, summary }) => [status, summary.includes('--no-review')]),
      [
        ['not-shown', true],
        ['not-shown', true],
      ],
    );
    assert.deepEqual(
      [git(project.dir, 'status', '--porcelain'), project.branches()],
      ['', ['change', 'main']],
    );
    assert.match((await project.expect(1, 'prove change')).stderr, /--no-review/);
  });

  it('asks the reviewer, unless it is told not to', async () => {
    const project = await withChange(fix, {
      script: [
        {
          role: 'reviewer',
          answer: { findings: [{ severity: 'critical', problem: 'Strings are joined.' }] },
        },
      ],
    });
    assert.match(
      (await project.expect(1, 'prove change')).stdout,
      /✘ review .*judged by a model\)\n +critical: Strings are joined[^]*Not proven/,
    );
    assert.deepEqual([(await project.prove(0)).pass, project.calls().length], [true, 1]);
  });

  it('wants a failing test for a bug, or an exception', async () => {
    const project = await withChange(fix);
    assert.match(
      (await project.expect(1, 'prove change --no-review --type bug')).stdout,
      /✘ red-green.*\n +No test fails on the base[^]*--except "red-green/,
    );
    assert.equal(
      (await project.prove(0, '--type', 'bug', '--except', 'red-green=Only a person can see it')).exceptions
        .length,
      1,
    );
  });

  it('says what is wrong with its arguments', async () => {
    const project = await withChange(fix);
    const cases = [
      ['prove nowhere', /"nowhere" is not a commit/],
      ['prove change --base nowhere', /"nowhere" is not a commit/],
      ['prove', /already part of main[^]*--base HEAD~1/],
      ['prove change --except red-green', /gives no reason/],
    ];
    for (const [args, says] of cases) assert.match((await project.expect(2, args)).stderr, says);
  });

  it('runs each check once if no test changed, the base and the broken source only once, and the suite three times at most', async () => {
    const { note, take } = tally();
    const checks = {
      test: `${note('test')} && node test.js`,
      lint: note('lint'),
      docs: { run: note('docs'), paths: ['docs'] },
    };
    const plain = await withChange(fix, { settings: { checks } });
    await plain.prove(0);
    assert.deepEqual(take(), ['test', 'lint', 'test', 'test']);
    await plain.prove(0);
    assert.deepEqual(take(), ['test', 'lint']);

    const tested = await withChange(
      { ...fix, 'test.js': sumTests([2, 3, 5], [2, 0, 2]) },
      { settings: { checks } },
    );
    await tested.prove(0, '--type', 'bug');
    assert.equal(take().filter((name) => name === 'test').length, 2 + 3);
  });

  it("reads a check's paths from the project's folder, whatever that is called", async () => {
    const { note, take } = tally();
    const scoped = { named: ['add.js'], rest: ['!docs'], excluded: ['*.js', '!add.js'] };
    const checks = Object.entries(scoped).map(([name, paths]) => [name, { run: note(name), paths }]);
    const settings = { checks: { test: 'node test.js', ...Object.fromEntries(checks) } };
    await (await withChange(fix, { settings, subfolder: 'apps/(shop)' })).prove(0);
    assert.deepEqual(take(), ['named', 'rest']);
  });

  it("does not take the checkout's head for that of a ticket's worktree", async () => {
    const project = await withChange(fix);
    await project.expect(0, 'triage --yes');
    const { worktree } = (await project.expect(0, 'implement --json')).json.ticket;
    git(project.dir, 'switch', '-q', 'change');
    const { stderr } = await project.expect(2, 'prove --no-review', { cwd: worktree });
    assert.match(stderr, /HEAD would be taken from the checkout/);
  });

  it('runs only the files concerned in its extra runs, whatever they are called', async () => {
    const { note, take } = tally();
    const name = "it's $(a) test.test.js";
    const test = { run: `${note('all')} && node --test`, files: `${note('{files}')} && node --test {files}` };
    const project = await withChange(
      { ...fix, [name]: sumTests([2, 3, 5]) },
      { settings: { checks: { test } } },
    );
    await project.prove(0);
    assert.deepEqual(take(), ['all', 'all', 'all', name]);
  });

  it('builds before the checks, inside the services, and leaves none of them running', async () => {
    const { note, take } = tally();
    const server = `node -e "setInterval(() => console.log('alive'), 20); setTimeout(process.exit, 90000)" & ${note('$!')} && echo $! > server.pid`;
    const settings = {
      services: { up: server, down: note('down') },
      build: note('build'),
      checks: { test: `sleep 0.3 && kill -0 $(cat server.pid) && ${note('test')} && node test.js` },
    };
    await (await withChange(fix, { settings })).prove(0);
    const runs = take();
    assert.deepEqual(runs.map((run) => run.replace(/\d+/, 'up')).slice(0, 4), [
      'up',
      'build',
      'test',
      'down',
    ]);
    assert.deepEqual(
      runs
        .filter((run) => /\d/.test(run))
        .map(Number)
        .filter(isRunning),
      [],
    );
  });

  it('does not blame the change for a service that died after the base passed', async () => {
    const folder = scratchFolder();
    const project = await withChange(fix, { settings: { services: { up: `test ! -e ${folder}/down` } } });
    await project.prove(0);
    writeFileSync(path.join(folder, 'down'), '');
    assert.deepEqual(
      (await project.prove(1)).findings.map(({ isUndecided }) => isUndecided),
      [true],
    );
  });

  it('does not take code that works only the second time for a flaky test', async () => {
    const once =
      "const fs = require('node:fs'); const warm = fs.existsSync('.env'); fs.writeFileSync('.env', ''); module.exports = (a, b) => (warm ? a + b : 0);";
    assert.match(
      blocking(await (await withChange({ 'add.js': once })).prove(1)),
      /^checks: In "test", 1 test failed/,
    );
  });

  it("runs the base's tests without a new file that cannot load beside them", async () => {
    const files = {
      'test/cases.json': '{ "old": [1] }',
      'test/a.js': "require('node:test')('old', () => {});",
      'test/index.js': "for (const name of require('node:fs').readdirSync(__dirname)) require(`./${name}`);",
    };
    const edits = {
      'test/cases.json': '{ "old": [1], "more": [2] }',
      'test/b.test.js':
        "for (const n of require('./cases.json').more) require('node:test')(`more ${n}`, () => {});",
    };
    const project = await withChange(edits, {
      files,
      settings: { checks: { test: 'node --test test/index.js' } },
    });
    assert.equal((await project.prove(0)).rules.find(({ rule }) => rule === 'base-tests').status, 'passed');
  });

  it("protects hooks that are set in package.json, but not a manual's page about agents", async () => {
    const edits = {
      'package.json': '{ "simple-git-hooks": { "pre-commit": "true" } }',
      'docs/agents.md': 'About agents.',
    };
    assert.match(
      blocking(await (await withChange(edits, { files: { 'package.json': '{}' } })).prove(1)),
      /^protected: package\.json was modified[^\n]*$/,
    );
  });

  const report = {
    run: 'node --test --test-reporter=junit --test-reporter-destination=out.xml test.js && node after.js',
    report: 'out.xml',
  };
  const good = '<testsuites><testcase name="a"/></testsuites>';
  const misbehaviours = {
    hangs: ['setInterval(() => {}, 1000);', /timed out/, { limits: { checkMinutes: 0.1 } }],
    'prints without end': [
      "const text = 'x'.repeat(1e6); const more = () => process.stdout.write(text, more); more();",
      /printed without end/,
    ],
    'leaves a server running': [
      "require('node:child_process').spawn('sleep', ['90'], { detached: true, stdio: 'ignore' }).unref();",
      /left 1 process running/,
    ],
    'changes a tracked file': [
      "require('node:fs').appendFileSync('add.js', '//');",
      /changed tracked files.*add\.js/,
    ],
    'leaves no report': ["require('node:fs').rmSync('out.xml');", /wrote no report at out\.xml/],
    'leaves a malformed report': [
      "require('node:fs').truncateSync('out.xml', 60);",
      /malformed report.*out\.xml/,
    ],
  };
  for (const [name, [after, finding, more]] of Object.entries(misbehaviours)) {
    it(`never passes a check that ${name}`, async () => {
      const project = await withChange(
        { 'after.js': after },
        { files: { 'after.js': '' }, settings: { checks: { test: report }, ...more } },
      );
      const proof = await project.prove(1);
      assert.match(blocking(proof), finding);
      assert.deepEqual(
        proof.findings.filter(({ isUndecided }) => isUndecided),
        [],
      );
    });
  }

  it('blames a changed file on the one check that changed it', async () => {
    const checks = { before: 'node -e 0', edit: 'echo // >> add.js', test: 'node test.js' };
    const proof = await (await withChange(fix, { settings: { checks } })).prove(1);
    const blamed = blocking(proof).match(/^.*changed tracked files.*$/gm);
    assert.equal(blamed.length, 1);
    assert.match(blamed[0], /\bedit\b.*add\.js/);
  });

  it('never reads a report that the run did not write', async () => {
    const project = await withChange(
      { ...fix, 'out.xml': good },
      { settings: { checks: { test: { run: 'node test.js', report: 'out.xml' } } } },
    );
    assert.match(blocking(await project.prove(1)), /stale/);
  });
});
