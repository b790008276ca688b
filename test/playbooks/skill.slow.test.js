import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { skillFiles, skillFolder } from '../doubles/agent-roles.js';
import { closeProjects, makeProject } from '../helpers/project.js';
import { assertGoldenPrompt, setAgent, stepsCalled } from '../helpers/playbooks.js';
import { git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const idea = ['skill', 'Check sums'];
const branch = 'skill-1-check-sums';
const briefFile = 'tickets/skill-1/idea-brief.md';
const stored = (project, name) => project.stored(`tickets/skill-1/${name}`);
const count = (project, step) => stepsCalled(project).filter((each) => each === step).length;
const misnamed = {
  ...skillFiles,
  [`${skillFolder}/SKILL.md`]: '---\nname: Sums\ndescription: Checks sums.\n---\n',
};
const failing = { ...skillFiles, [`${skillFolder}/scripts/sum.test.sh`]: 'echo "got 6"; exit 7\n' };

async function awaitingApproval(script, { flags = [], ...options } = {}) {
  const project = await makeProject({ script, settings: { checks: {} }, ...options });
  setAgent(project, { web: true });
  const asked = await project.expect(3, [...idea, ...flags]);
  return Object.assign(project, { asked });
}

/** Kills tflo each time that a step sends the work back, and resumes, until it comes to rest. */
async function approveWithRestarts(project) {
  const env = { TFLO_FAULT: 'after-journal:step-objected' };
  let result = await project.run('answer approve --json', { env });
  while (result.signal) result = await project.run('resume --json', { env });
  return result;
}

describe('tflo skill', () => {
  afterEach(closeProjects);

  it('stops once, for the brief, and then takes the idea to a tested skill on a branch', async () => {
    const project = await awaitingApproval([]);
    assert.match(
      project.asked.stdout,
      /Name: sum-checker[^]*> Check sums[^]*approve .*recommended.*\n +edit .*\n +reject /,
    );
    assert.deepEqual(stepsCalled(project), ['idea']);
    const { stdout } = await project.expect(0, 'answer approve');

    assert.equal(
      stepsCalled(project).join(' '),
      'idea research validate test-plan create scenarios check document',
    );
    for (const call of project.calls()) assertGoldenPrompt(project, call.role, call);
    assert.deepEqual(
      project
        .calls()
        .filter(({ env }) => env.TFLO_WEB === '1')
        .map(({ step }) => step),
      ['research', 'validate'],
    );
    assert.match(stored(project, 'research-brief.md'), /Mode: base[^]*adds\. \[1\][^]*1\. A manual: https:/);
    assert.match(stored(project, 'validation-report.md'), /Verdict: proceed/);
    assert.match(
      stored(project, 'test-results.md'),
      /Structure: sound[^]*Scripts: 1 of 1 passed[^]*Scenarios: 3 of 3 passed[^]*`SKILL\.md:3`/,
    );
    assert.match(stored(project, 'review-verdict.md'), /Verdict: approved/);
    assert.match(
      stored(project, 'run-summary.md'),
      /## Goal[^]*## Rounds used[^]*## Test outcome[^]*skill, passed[^]*Create 1: Wrote the skill[^]*## Artifacts/,
    );
    assert.match(stdout, /Rounds used[^]*Proven, on the branch skill-1-check-sums/);
    assert.deepEqual(git(project.dir, 'diff', '--name-only', 'main', branch).split('\n'), [
      `${skillFolder}/README.md`,
      ...Object.keys(skillFiles),
    ]);
    assert.deepEqual([project.branches(project.bare), readdirSync(project.env.TMPDIR)], [['main'], []]);
  });

  it('says before it starts that the agent cannot open web sources', async () => {
    const project = await makeProject();
    assert.match((await project.expect(2, idea)).stderr, /cannot open web sources[^]*"web": true/);
    assert.deepEqual([project.calls(), project.has('tickets')], [[], false]);
  });

  it('has the brief rewritten on `edit`, and ends on `reject` with its artifacts kept', async () => {
    const project = await awaitingApproval([]);
    assert.match((await project.expect(2, 'answer edit')).stderr, /needs a note/);
    await project.expect(3, ['answer', 'edit', '--note', 'Products too.']);
    assert.match(project.calls()[1].prompt, /earlier-answer[^]*# Idea brief[^]*owner-note.*\nProducts too\./);
    await project.expect(0, 'answer reject');
    assert.deepEqual(
      [stepsCalled(project), project.branches(), project.has(briefFile)],
      [['idea', 'idea'], ['main'], true],
    );
  });

  it("takes a person's own edits to the brief, however they are saved, and asks again if they cannot be used", async () => {
    const renamed = Object.entries(skillFiles).map((pair) =>
      pair.map((text) => text.replace('sum-checker', 'adder')),
    );
    const script = [
      { step: 'create', write: Object.fromEntries(renamed) },
      { step: 'document', write: {} },
    ];
    const project = await awaitingApproval(script, {
      files: { '.agents/skills/taken/SKILL.md': 'Theirs.\n' },
    });
    const text = project
      .stored(briefFile)
      .replace('mode: base', 'mode: deep')
      .replace('A script.', 'My way.')
      .replace('\nCheck sums.', '\nAdd things.');
    const save = (name) =>
      writeFiles(project.memory, {
        [briefFile]: Buffer.from(
          `\uFEFF${text.replace('sum-checker', name).replaceAll('\n', '\r\n')}`,
          'utf16le',
        ),
      });
    for (const [name, problem] of [
      ['../Up', /must be fixed first/],
      ['taken', /exists already/],
    ]) {
      save(name);
      assert.match((await project.expect(3, 'answer approve')).stdout, problem);
    }
    save('adder');
    await project.expect(0, 'answer approve');
    assert.match(
      project.calls('skill-researcher')[0].prompt,
      /mode is deep: 2 rounds[^]*16000 tokens[^]*My way\./,
    );
    assert.match(git(project.dir, 'show', `${branch}:.agents/skills/adder/SKILL.md`), /name: adder/);
    assert.match(stored(project, 'run-summary.md'), /## Goal\n\nAdd things\./);
  });

  it('halts after two more rounds of research, across restarts, and reports', async () => {
    const doubt = { step: 'validate', answer: { verdict: 're-research', gaps: ['Does dash add?'] } };
    const project = await awaitingApproval([doubt]);
    const { code, json } = await approveWithRestarts(project);
    assert.deepEqual(
      [code, count(project, 'research'), count(project, 'validate'), count(project, 'create')],
      [3, 3, 3, 0],
    );
    assert.match(json.ticket.escalation.why, /inconclusive\. - Does dash add\?/);
    assert.deepEqual(json.ticket.escalation.artifacts, [
      'idea-brief.md',
      'research-brief.md',
      'validation-report.md',
    ]);
    assert.match(project.calls('skill-researcher')[1].prompt, /name="objection"[^]*Does dash add\?/);
  });

  it('halts after three rounds from Create, across restarts, whatever the checker says of a failing script', async () => {
    const project = await awaitingApproval([{ step: 'create', write: failing }]);
    assert.equal((await approveWithRestarts(project)).code, 3);
    assert.deepEqual(
      ['create', 'check', 'document'].map((step) => count(project, step)),
      [3, 3, 0],
    );
    assert.match(
      stored(project, 'review-verdict.md'),
      /needs-improvement[^]*- scripts\/sum\.test\.sh: Make it pass/,
    );
    assert.match(
      stored(project, 'escalation.md'),
      /sum\.test\.sh` exited with 7\.\n\n```text\ngot 6[^]*Artifacts so far[^]*review-verdict\.md[^]*## Options/,
    );

    project.setScript([]);
    await project.expect(0, ['answer', 'retry', '--note', 'Mend the test.']);
    assert.match(
      stored(project, 'run-summary.md'),
      /Create to Check: 4 rounds[^]*Create 4, sent back by Check/,
    );
  });

  it('sends structure faults straight back twice, and then does not reach the other layers', async () => {
    const script = [...[1, 2, 3].map((call) => ({ step: 'create', call, write: misnamed }))];
    const project = await awaitingApproval(script);
    assert.equal((await approveWithRestarts(project)).code, 0);
    assert.equal(
      stepsCalled(project).slice(4).join(' '),
      'create create create check create scenarios check document',
    );
    assert.match(project.calls('skill-author')[1].prompt, /name="objection".*\n- .*name/);
    assert.match(
      project.calls('skill-checker')[0].prompt,
      /Structure: \d faults?[^]*Scripts: not reached[^]*Scenarios: not reached/,
    );
  });

  it('sends the author straight back for a file that it moved into the skill', async () => {
    const text = 'How to add.\n';
    const script = [
      {
        step: 'create',
        call: 1,
        write: { ...skillFiles, [`${skillFolder}/notes.txt`]: text },
        run: 'rm notes.txt',
      },
      { step: 'create', call: 2, write: { 'notes.txt': text } },
    ];
    const project = await awaitingApproval(script, { files: { 'notes.txt': text } });
    await project.expect(0, 'answer approve');
    assert.equal(stepsCalled(project).slice(4).join(' '), 'create create scenarios check document');
    assert.match(project.calls('skill-author')[1].prompt, /notes\.txt is outside the skill's folder/);
  });

  it("checks the judge's citations, and the documenter's work", async () => {
    const scenarios = [1, 2].map((number) => ({
      number,
      passed: true,
      why: 'So.',
      file: 'SKILL.md',
      line: 1,
      quote: 'Checks',
    }));
    const script = [
      { step: 'scenarios', call: 1, answer: { scenarios } },
      { step: 'document', call: 1, write: { [`${skillFolder}/README.md`]: '[Gone](gone.md)\n' } },
    ];
    const project = await awaitingApproval(script);
    await project.expect(0, 'answer approve');
    assert.equal(
      stepsCalled(project).slice(4).join(' '),
      'create scenarios scenarios check document document',
    );
    assert.match(
      project.calls('skill-judge')[1].prompt,
      /Scenario 1 quotes "Checks", which is not at SKILL\.md:1\.[^\n]*Scenario 3 is missing/,
    );
    assert.match(project.calls('skill-documenter')[1].prompt, /name="objection".*\n[^\n]*gone\.md/);
  });

  it('halts when a step fails, with the command, its status, its output and the artifacts', async () => {
    const project = await awaitingApproval([{ step: 'test-plan', print: 'Out of ink', exit: 9 }]);
    const { stdout } = await project.expect(3, 'answer approve');
    assert.match(
      stdout,
      /agent\.js.*` exited with 9\.\n +Out of ink\n\nSo far, in .*: idea-brief\.md, research-brief\.md, validation-report\.md\.\n\n +retry/,
    );
  });

  for (const keep of [false, true]) {
    it(`${keep ? 'keeps' : 'removes'} its scratch files, and never the folder that it is given`, async () => {
      const scratch = scratchFolder('given');
      writeFiles(scratch, { 'mine.txt': 'Mine.' });
      const project = await awaitingApproval([], {
        flags: ['--scratch', scratch, ...(keep ? ['--keep'] : [])],
      });
      await project.expect(0, 'answer approve');
      const own = path.basename(project.calls('skill-author')[0].env.TFLO_SCRATCH);
      assert.deepEqual(readdirSync(scratch).sort(), ['mine.txt', ...(keep ? [own] : [])]);
    });
  }

  it('keeps the skill as it was tested, whatever the documenter does', async () => {
    const write = { [`${skillFolder}/README.md`]: '# Sums\n', [`${skillFolder}/scripts/sum.sh`]: 'exit 1\n' };
    const project = await awaitingApproval([
      { step: 'document', write, run: `rm ${skillFolder}/scripts/sum.test.sh` },
    ]);
    assert.match(
      (await project.expect(0, 'answer approve')).stdout,
      /sum\.sh, .*sum\.test\.sh are set aside/,
    );
    for (const [file, text] of Object.entries({ ...skillFiles, [`${skillFolder}/README.md`]: '# Sums\n' }))
      assert.equal(`${git(project.dir, 'show', `${branch}:${file}`)}\n`, text);
  });

  it('sends a skill back that lacks the script tests of its plan', async () => {
    const project = await awaitingApproval([
      { step: 'create', call: 1, write: skillFiles, run: `rm ${skillFolder}/scripts/sum.test.sh` },
    ]);
    await project.expect(0, 'answer approve');
    assert.match(
      project.calls('skill-author')[1].prompt,
      /name="objection".*\n- scripts\/: Add \*\.test\.sh/,
    );
  });

  it('says before it starts that git ignores the folder for skills', async () => {
    const project = await makeProject({ files: { '.gitignore': '.agents\n' } });
    assert.match((await project.expect(2, idea)).stderr, /git ignores \.agents\/skills[^]*"skills\.dir"/);
  });
});
