import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { findPersonas } from '../../src/onboarding/detect/personas.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const persona = 'You are careful, and you explain your choices.\n';
const dev = '_bmad/bmm/agents/dev.md';
const oldDev = '.bmad-core/agents/dev.md';

function projectWith(files) {
  const folder = scratchFolder('project');
  writeFiles(folder, Array.isArray(files) ? Object.fromEntries(files.map((file) => [file, persona])) : files);
  return folder;
}

describe('Finding BMAD personas', () => {
  const layouts = {
    'version 4': {
      researcher: '.bmad-core/agents/analyst.md',
      clarifier: '.bmad-core/agents/pm.md',
      architect: '.bmad-core/agents/architect.md',
      tester: '.bmad-core/agents/qa.md',
      developer: '.bmad-core/agents/dev.md',
      designer: '.bmad-core/agents/ux-expert.md',
    },
    'the first folders of version 6': {
      tester: 'bmad/bmm/agents/tea.md',
      designer: '.bmad/bmm/agents/ux-designer.md',
      writer: '.bmad/bmm/agents/tech-writer.md',
    },
    'version 6': {
      developer: dev,
      tester: '_bmad/tea/agents/tea.md',
      writer: '_bmad/bmm/agents/tech-writer/tech-writer.md',
    },
    'skills in BMAD’s own folder': {
      researcher: '_bmad/bmm/1-analysis/bmad-agent-analyst/SKILL.md',
      clarifier: '_bmad/bmm/2-plan-workflows/bmad-agent-pm/SKILL.md',
      architect: '_bmad/bmm/3-solutioning/bmad-agent-architect/SKILL.md',
      developer: '_bmad/bmm/4-implementation/bmad-agent-dev/SKILL.md',
      tester: '_bmad/tea/agents/bmad-tea/SKILL.md',
    },
    'skills in an agent’s folder': {
      tester: '.claude/skills/bmad-agent-qa/SKILL.md',
      designer: '.agents/skills/bmad-agent-ux-designer/SKILL.md',
      writer: '.github/skills/bmad-agent-tech-writer/SKILL.md',
    },
  };
  for (const [name, expected] of Object.entries(layouts)) {
    it(`finds ${name}`, async () => {
      assert.deepEqual(await findPersonas(projectWith(Object.values(expected))), expected);
    });
  }

  it('prefers the newest layout, and the test architect to QA', async () => {
    const expected = {
      developer: '.claude/skills/bmad-agent-dev/SKILL.md',
      tester: '_bmad/tea/agents/tea.md',
    };
    const folder = projectWith([oldDev, dev, '_bmad/bmm/agents/qa.md', ...Object.values(expected)]);
    assert.deepEqual(await findPersonas(folder), expected);
  });

  it('finds nothing in other places, for other agents, or in a folder that is not there', async () => {
    const folder = projectWith([`packages/shop/${dev}`, '.bmad-core/agents/sm.md', 'bmad']);
    assert.deepEqual([await findPersonas(folder), await findPersonas(path.join(folder, 'gone'))], [{}, {}]);
  });

  it('counts characters, not bytes', async () => {
    assert.deepEqual(await findPersonas(projectWith({ [dev]: '修'.repeat(20_000) })), { developer: dev });
  });

  for (const [name, files] of [
    ['a file that is too long', { [dev]: 'a'.repeat(20_001) }],
    ['an empty file', { [dev]: ' \n' }],
    ['a folder', { [`${dev}/notes.md`]: persona }],
    [
      'a skill that only starts a script',
      { '.claude/skills/bmad-agent-dev/SKILL.md': 'Start _bmad/scripts/render_skill.py.' },
    ],
  ]) {
    it(`ignores ${name}`, async () => {
      assert.deepEqual(await findPersonas(projectWith({ ...files, [oldDev]: persona })), {
        developer: oldDev,
      });
    });
  }

  it('ignores a link, and a file in a linked folder outside the project', async () => {
    const folder = projectWith([oldDev]);
    symlinkSync('dev.md', path.join(folder, '.bmad-core/agents/pm.md'));
    symlinkSync(path.join(projectWith([dev]), '_bmad'), path.join(folder, '_bmad'));
    assert.deepEqual(await findPersonas(folder), { developer: oldDev });
  });

  it('finds them in a project that is itself reached through a link', async () => {
    const link = path.join(scratchFolder(), 'project');
    symlinkSync(projectWith([dev]), link);
    assert.deepEqual(await findPersonas(link), { developer: dev });
  });
});
