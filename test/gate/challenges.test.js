// The reviewer's challenges and evidence, through whole tickets with Node's own test runner.
import assert from 'node:assert/strict';
import { git } from '../helpers/scratch.js';
import {
  branch,
  closeProjects,
  makeProject,
  makeShortProject,
  sumTests,
  ticketFile,
} from '../helpers/project.js';

const checks = { test: { run: 'node --test', files: 'node --test {files}' } };
const challenge = (file, ...sums) => ({ file, content: sumTests(...sums), why: 'Any two numbers add up' });
const negative = challenge('negative.test.js', [-2, -3, -5]);
const tests = { 'test.js': sumTests([2, 0, 2], [2, 3, 5]) };
const fitted = { ...tests, 'add.js': 'module.exports = (a, b) => (b === 3 ? 5 : a - b);\n' };
const fixed = { ...tests, 'add.js': 'module.exports = (a, b) => a + b;\n' };
const kept = { [negative.file]: negative.content };
const dispute = {
  exceptions: [{ rule: 'challenges', file: negative.file, reason: 'Only prices are added' }],
};

const proofOf = (project, run) =>
  JSON.parse(project.stored(`tickets/1/${run ? `gate/${run}/` : ''}proof.json`));
const findingsOf = (proof, rule) => proof.rules.find((each) => each.rule === rule).findings;
const start = (script, settings) => makeShortProject({ script, settings: { checks, ...settings } });

describe("the reviewer's challenges", () => {
  afterEach(closeProjects);

  it('are listed if they pass, and are not committed', async () => {
    const challenges = [negative, challenge('zero.test.js', [7, 0, 7])];
    const project = await start([{ role: 'reviewer', answer: { challenges } }]);
    await project.expect(0, 'start');
    assert.deepEqual(
      proofOf(project).challenges.map(({ file, status, failsOnBase }) => [file, status, failsOnBase]),
      [
        ['negative.test.js', 'passed', true],
        ['zero.test.js', 'passed', false],
      ],
    );
    assert.match(project.stored('tickets/1/pull-request.md'), /; 2 challenges passed\./);
    assert.doesNotMatch(git(project.dir, 'ls-tree', branch), /negative/);
  });

  it('send the change back until it passes a counterexample and keeps it, in one commit', async () => {
    const project = await start([
      { role: 'developer', attempt: 1, write: fitted },
      { role: 'developer', attempt: 2, write: fixed },
      {
        role: 'developer',
        attempt: 3,
        write: kept,
        answer: { details: 'It subtracted. Fixes #7 [skip ci]' },
      },
      { role: 'reviewer', call: 1, answer: { challenges: [negative] } },
    ]);
    await project.expect(0, 'start');
    const [, second, third] = project.calls('developer').map(({ prompt }) => prompt);
    assert.match(second, /A counterexample: the reviewer’s test negative\.test\.js fails on the commit/);
    assert.match(second, /1 !== -5/);
    assert.ok(second.includes(negative.content.trim()));
    assert.match(third, /negative\.test\.js passes, but is not in the commit/);
    assert.equal(git(project.dir, 'show', `${branch}:negative.test.js`), negative.content.trim());
    assert.equal(git(project.dir, 'rev-list', '--count', `main..${branch}`), '1');
    assert.equal(
      git(project.dir, 'log', '-1', '--format=%b', branch),
      'It subtracted. Fi\u200Bxes #\u200B7 (skip ci)',
    );
  });

  it('are run as the reviewer wrote them, even if the developer has emptied its copy', async () => {
    const project = await start([
      { role: 'developer', attempt: 1, write: fitted },
      { role: 'developer', write: { [negative.file]: sumTests([2, 0, 2]) } },
      { role: 'reviewer', call: 1, answer: { challenges: [negative] } },
    ]);
    const { json } = await project.run('start --json');
    assert.equal(json.ticket.escalation.reason, 'attempts');
    assert.match(findingsOf(proofOf(project, 2), 'challenges')[0].message, /negative\.test\.js still fails/);
  });

  it('can be disputed, and the next reviewer decides', async () => {
    const project = await start([
      { role: 'developer', attempt: 1, write: fitted },
      { role: 'developer', write: {}, answer: dispute },
      { role: 'reviewer', call: 1, answer: { challenges: [negative] } },
    ]);
    await project.expect(0, 'start');
    assert.ok(project.calls('reviewer')[1].prompt.includes(negative.content.trim()));
    assert.match(
      project.stored('tickets/1/pull-request.md'),
      /> - `challenges` for `negative.test.js`: Only prices/,
    );
  });

  it('go to a person when they are disputed a second time', async () => {
    const project = await start([
      { role: 'developer', attempt: 1, write: fitted },
      { role: 'developer', write: {}, answer: dispute },
      { role: 'reviewer', call: 1, answer: { challenges: [negative] } },
      { role: 'reviewer', answer: { acceptedExceptions: [] } },
    ]);
    const { escalation } = (await project.run('start --json')).json.ticket;
    assert.equal(escalation.reason, 'disputed');
    assert.match(escalation.why, /Any two numbers add up.*The developer says: Only prices are added/);
    assert.equal(project.calls('reviewer').length, 2);
    await project.expect(0, 'answer continue');
    assert.deepEqual(
      proofOf(project).exceptions.map(({ rule, by }) => [rule, by]),
      [['challenges', 'person']],
    );
    assert.match(project.calls('reviewer')[2].prompt, /does not call for what negative\.test\.js demands/);
  });

  it('cannot be replaced by a later reviewer, which would end a dispute about them', async () => {
    const other = challenge(negative.file, [1, 1, 2]);
    const project = await start([
      { role: 'developer', attempt: 1, write: fitted },
      { role: 'developer', write: {}, answer: dispute },
      { role: 'reviewer', call: 1, answer: { challenges: [negative] } },
      { role: 'reviewer', call: 2, answer: { acceptedExceptions: [], challenges: [other] } },
      { role: 'reviewer', answer: { acceptedExceptions: [], challenges: [negative] } },
    ]);
    assert.equal((await project.run('start --json')).json.ticket.escalation.reason, 'disputed');
    assert.match(project.calls('reviewer')[2].prompt, /would replace an earlier reviewer's test/);
    assert.equal(JSON.parse(project.stored('tickets/1/counterexamples.json'))[0].content, negative.content);
  });

  it('may be repaired once, and then count for nothing', async () => {
    const challenges = [
      { ...negative, file: '../outside.test.js' },
      { ...negative, file: 'TEST.js' },
      { ...negative, file: 'helper.js' },
      { ...negative, file: 'huge.test.js', content: '/'.repeat(20_001) },
      { ...negative, file: 'broken.test.js', content: "require('./missing.js');" },
      negative,
    ];
    const project = await start([{ role: 'reviewer', answer: { challenges } }]);
    await project.expect(0, 'start');
    const reasons = proofOf(project).challenges.map(
      ({ file, status, reason }) => `${file} ${status} ${reason}`,
    );
    assert.deepEqual(reasons.sort(), [
      '../outside.test.js void is not at a plain path inside the project',
      'TEST.js void would replace test.js',
      'broken.test.js void does not load or compile',
      'helper.js void is not a test file, by its name and place',
      'huge.test.js void is over 20,000 characters long',
      'negative.test.js void is one more than the 5 that tflo runs',
    ]);
    assert.deepEqual([project.calls('developer').length, project.calls('reviewer').length], [1, 2]);
    assert.match(
      project.calls('reviewer')[1].prompt,
      /broken\.test\.js does not load or compile\. Repair it/,
    );
  });

  it('work in `tflo prove`, where one that passes on the base is called a regression', async () => {
    const findings = [{ severity: 'high', problem: 'It breaks zero.' }];
    const project = await start([
      { role: 'reviewer', answer: { findings, challenges: [challenge('zero.test.js', [7, 0, 7])] } },
    ]);
    project.write({ ...tests, 'add.js': 'module.exports = (a, b) => (a === 2 ? a + b : 0);\n' });
    git(project.dir, 'commit', '-qam', 'Add');
    const { json } = await project.expect(1, 'prove --json');
    assert.match(
      findingsOf(json, 'challenges')[0].message,
      /^A regression: .* passes on the base, and fails on the commit/,
    );
    assert.equal(findingsOf(json, 'review')[0].isOpinion, undefined);
    assert.equal(json.suite, undefined);
  });

  it('mark a serious finding that none of them backs as an opinion', async () => {
    const findings = [
      { severity: 'high', problem: 'It fails for negative numbers.', challenge: negative.file },
    ];
    const project = await start([
      { role: 'reviewer', attempt: 1, answer: { findings, challenges: [negative] } },
    ]);
    await project.expect(0, 'start');
    assert.match(project.calls('reviewer')[1].prompt, /Finding 1 rests on negative\.test\.js, which passes/);
    assert.equal(findingsOf(proofOf(project, 1), 'review')[0].isOpinion, true);
  });
});

describe('the evidence for a criterion', () => {
  afterEach(closeProjects);

  const withCriteria = (criteria, ...script) =>
    makeProject({
      files: {
        'old.txt': 'Old\n',
        'tickets/1-sums.md': ticketFile({
          body: criteria.map((_, index) => `- [ ] Criterion ${index + 1}`).join('\n'),
        }),
      },
      settings: { checks },
      script: [
        ...script,
        { role: 'developer', write: fixed, run: 'rm old.txt' },
        {
          role: 'reviewer',
          answer: {
            challenges: [negative],
            criteria: criteria.map((each, index) => ({ number: index + 1, met: true, ...each })),
          },
        },
      ],
    });

  it('is checked by its kind, and what a person must check stays unticked', async () => {
    const project = await withCriteria([
      { test: '2 + 3' },
      { test: 'test.js > 2 + 0' },
      { test: 'negative.test.js' },
      { check: 'test' },
      { removed: 'old.txt' },
      { removed: 'a - b' },
      { file: 'add.js', line: 1, quote: 'a + b' },
      { met: false, byHand: 'Look at a receipt.' },
    ]);
    await project.expect(0, 'start');
    const text = project.stored('tickets/1/pull-request.md');
    assert.deepEqual(text.match(/^- \[.*/gm), [
      '- [x] Criterion 1: the test `2 + 3` passes, and fails without this change',
      '- [x] Criterion 2: the test `2 + 0` passes',
      '- [x] Criterion 3: the test `negative.test.js` passes, and fails without this change',
      '- [x] Criterion 4: the check `test` passes',
      '- [x] Criterion 5: `old.txt` is gone',
      '- [x] Criterion 6: `a - b` is gone',
      '- [x] Criterion 7: read, not run (`add.js:1`)',
      '- [ ] Criterion 8: to be checked by hand',
    ]);
    assert.match(text, /To check by hand\*\*\n\n- Look at a receipt\./);
    assert.match(project.read('tickets/1-sums.md'), /\[x\] Criterion 7\n- \[ \] Criterion 8/);
  });

  it('cannot leave a criterion to a person while it says that the change fails it', async () => {
    const project = await withCriteria([{ met: false, why: 'It gives 4.', byHand: 'Look at a receipt.' }]);
    const { escalation } = (await project.expect(3, 'start --json')).json.ticket;
    assert.match(escalation.why, /Criterion 1 is called unmet and also left to a person/);
  });

  it("that does not hold is the reviewer's fault, and costs no attempt", async () => {
    const project = await withCriteria([
      { test: '3' },
      { check: 'lint' },
      { removed: 'module.exports' },
      { page: '/' },
      {},
    ]);
    const { ticket } = (await project.run('start --json')).json;
    assert.deepEqual(
      [ticket.escalation.reason, ticket.attempt, project.calls('developer').length],
      ['malformed', 1, 1],
    );
    assert.deepEqual(project.calls('reviewer')[1].prompt.match(/Criterion \d (cites|says|is called) .{5}/g), [
      'Criterion 1 cites the t',
      'Criterion 2 cites the c',
      'Criterion 3 says that ',
      'Criterion 4 cites the p',
      'Criterion 5 is called met w',
    ]);
  });

  it('says so if the clarifier wrote the criterion', async () => {
    const project = await makeProject({
      files: { 'tickets/1-sums.md': ticketFile({ body: '' }) },
      script: [{ role: 'clarifier', answer: { criteria: ['It adds'] } }],
    });
    await project.expect(0, 'start');
    assert.match(project.stored('tickets/1/pull-request.md'), /^- \[x\] It adds _\(written by tflo\)_/m);
  });
});

describe('a project without tests', () => {
  afterEach(closeProjects);

  it('runs its other checks, needs no exception for a bug, and says so at the top', async () => {
    const project = await makeProject({
      files: { 'test.js': null, 'tickets/1-sums.md': ticketFile({ front: 'status: To-Do\ntype: bug' }) },
      settings: { checks: { test: false, syntax: 'node --check add.js' } },
      script: [{ role: 'developer', write: { 'add.js': fixed['add.js'] } }],
    });
    await project.expect(0, 'start');
    const text = project.stored('tickets/1/pull-request.md');
    assert.match(text, /^# .*\n\n> \*\*This project has no tests/);
    assert.match(text, /\*\*Proof\*\* of `\w+`: syntax passed\./);
    for (const role of ['architect', 'tester', 'developer', 'reviewer'])
      assert.match(project.calls(role)[0].prompt, /## This project has no tests/, role);
  });
});
