import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { addAgentSkills, missingAgentSkills } from '../../src/onboarding/agent-skills.ts';
import { openProject } from '../../src/api/project.ts';
import { handoff, receiveHandoff } from '../../src/api/use-cases/handoff.ts';
import { structureFaults } from '../../src/gate/skill/structure.ts';
import { saveHandoff } from '../../src/handoffs/store.ts';
import { git, makeRepository, scratchFolder, writeFiles } from '../helpers/scratch.js';

const own = '_bmad/memory/tflo/handoffs';
const status = 'PROJECT_NAME: Shop\nCURRENT_PHASE: 2\nNEXT_COMMAND: *prd\nNEXT_AGENT: PM\n';
const read = (file) => readFileSync(file, 'utf8');

function projectWith(files) {
  const folder = scratchFolder();
  writeFiles(folder, { '.git/HEAD': '', ...files });
  return openProject(folder, { env: {}, onProgress: () => undefined }, { exact: true });
}

describe('writing a handoff', () => {
  it('never overwrites another of the same second', async () => {
    const folder = scratchFolder();
    const texts = ['a', 'b', 'c', 'd'];
    const files = await Promise.all(texts.map((text) => saveHandoff([folder], { role: 'dev', text }, 0)));
    assert.deepEqual(files.map(read), texts);
    for (const file of files) assert.match(path.basename(file), /^dev-handoff-\d{4}-\d\d-\d\d-\d{6}\.md$/);
  });

  it("uses BMAD's status file when no ticket is active, and gives Serena a copy", async () => {
    const project = await projectWith({
      'bmad/bmm/config.yaml': "output_folder: '{project-root}/plans' # ours\n",
      'plans/bmm-workflow-status.md': Buffer.from(`\uFEFF${status.replaceAll('\n', '\r\n')}`, 'utf16le'),
      'plans/brief.md': '',
      '.serena/project.yml': '',
    });
    const { name, file, prompt } = await handoff(project);
    assert.match(name, /^pm-handoff-/);
    assert.ok(prompt.includes(file));
    assert.equal(read(path.join(project.folder, '.serena/memories', name)), read(file));
    const { task, warnings, files } = await receiveHandoff(project);
    assert.deepEqual([task, warnings], ['As the PM agent of Shop, run `*prd`.', []]);
    assert.deepEqual(
      files.map((each) => path.basename(each)),
      ['bmm-workflow-status.md', 'brief.md'],
    );
  });

  it("keeps Serena's copy out of the person's next commit", async () => {
    const { dir } = makeRepository({ 'docs/bmm-workflow-status.md': status, '.serena/project.yml': '' });
    const { copies } = await handoff(await openProject(dir, { env: {}, onProgress: () => undefined }));
    writeFiles(dir, { '.serena/memories/mine.md': '' });
    assert.deepEqual(
      [copies.length, git(dir, 'status', '--porcelain', '-uall')],
      [1, '?? .serena/memories/mine.md'],
    );
  });

  it('names a missing status file, and each missing field', async () => {
    assert.match((await handoff(await projectWith({}))).cause, /no bmm-workflow-status\.md/);
    const project = await projectWith({
      'docs/bmm-workflow-status.md': 'PROJECT_NAME: Shop\nNEXT_AGENT: pm',
    });
    assert.match((await handoff(project)).cause, /no value for CURRENT_PHASE, NEXT_COMMAND\.$/);
  });
});

describe('receiving a handoff', () => {
  const tied = { [`${own}/pm-handoff-2030-01-02.md`]: '', [`${own}/qa-handoff-2030-01-02-000000.md`]: '' };

  it("takes the newest, from Serena's memories too, as it was saved", async () => {
    const text =
      '\uFEFF# your task\r\nShip it.\r\n# FILES TO REVIEW\r\n- a.js: new\r\n- `gone.js`\r\n- ../b.js\r\n';
    const project = await projectWith({
      ...tied,
      '.serena/memories/dev-handoff-2030-01-02-000001.md': Buffer.from(text, 'utf16le'),
      'a.js': '',
      '../b.js': '',
    });
    const { role, task, warnings, files } = await receiveHandoff(project);
    assert.deepEqual([role, task, files], ['dev', 'Ship it.', [path.join(project.folder, 'a.js')]]);
    assert.equal(warnings.length, 5);
    assert.match(warnings.at(-1), /"Next Steps" is missing/);
  });

  it('settles a tie by the role that fits, then by asking', async () => {
    const fitting = await projectWith({ ...tied, 'docs/bmm-workflow-status.md': status });
    assert.equal((await receiveHandoff(fitting, { choose: assert.fail })).role, 'pm');
    const project = await projectWith(tied);
    assert.equal((await receiveHandoff(project, { choose: async (names) => names[1] })).role, 'qa');
    assert.equal(await receiveHandoff(project, { choose: async () => undefined }), undefined);
    assert.match((await receiveHandoff(project)).cause, /equally new:\n {2}pm-.*\n {2}qa-/);
  });

  it('takes one by its name, its path or its role, and says when there is none', async () => {
    const project = await projectWith(tied);
    for (const name of ['PM-handoff-2030-01-02', `${own}/pm-handoff-2030-01-02.md`, 'pm'])
      assert.equal((await receiveHandoff(project, { name })).name, 'pm-handoff-2030-01-02.md');
    assert.match(
      (await receiveHandoff(project, { name: 'pm-handof-2030-01-02' })).fix,
      /pm-handoff-2030-01-02\.md/,
    );
    assert.match((await receiveHandoff(await projectWith({}))).cause, /There is no handoff in/);
  });
});

describe('the agent skills', () => {
  const withClaude = { 'tflo.json': '{ "agent": { "kind": "claude" } }' };

  it("are well formed, go to Claude Code's folder too, and overwrite nothing", async () => {
    const project = await projectWith({ ...withClaude, '.claude/skills/handoff/SKILL.md': 'Mine.' });
    const wanted = (await missingAgentSkills(project)).map(({ file }) => file);
    assert.equal(wanted.length, 5);
    assert.deepEqual(await addAgentSkills(project), wanted);
    for (const file of wanted) assert.deepEqual(await structureFaults(path.dirname(file)), []);
    assert.equal(read(path.join(project.folder, '.claude/skills/handoff/SKILL.md')), 'Mine.');
    assert.deepEqual([await missingAgentSkills(project), await addAgentSkills(project)], [[], []]);
  });

  it('go only to skills.dir for another agent', async () => {
    const project = await projectWith({ 'tflo.json': '{ "skills": { "dir": "skills" } }' });
    assert.equal((await addAgentSkills(project)).length, 3);
    assert.deepEqual(readdirSync(path.join(project.folder, 'skills')), [
      'handoff',
      'handoff-receive',
      'tflo',
    ]);
  });

  it('follow no link out of the repository', async () => {
    const [project, outside] = [await projectWith(withClaude), scratchFolder()];
    mkdirSync(path.join(project.folder, '.claude'));
    symlinkSync(outside, path.join(project.folder, '.claude/skills'), 'junction');
    assert.match((await addAgentSkills(project)).cause, /out of the repository/);
    assert.deepEqual(readdirSync(outside), []);
  });
});
