// `init` offers the BMAD personas that it finds, and adds them only on a person's yes.
import assert from 'node:assert/strict';
import { parse } from 'jsonc-parser';
import { openProject } from '../../src/api/project.ts';
import { detectSetup, draftSetup, writeSetup } from '../../src/api/onboarding.ts';
import { closeProjects, makeProject } from '../helpers/project.js';
import { projectRoot } from '../helpers/scratch.js';

const placeOf = (agent) => `.bmad-core/agents/${agent}.md`;
const offered = { clarifier: placeOf('pm'), architect: placeOf('architect') };
const settings = `{
  // Ours.
  "checks": { "test": "node test.js" },
  "roles": {
    // Worth the cost.
    "architect": { "tier": "deep" },
    "developer": { "instructions": "house-rules.md" }
  }
}
`;

function makeBmadProject() {
  const personas = ['pm', 'architect', 'dev'].map((agent) => [placeOf(agent), `You are the ${agent}.\n`]);
  return makeProject({
    files: { ...Object.fromEntries(personas), 'house-rules.md': 'Use tabs.\n', 'tflo.json': settings },
  });
}

describe('BMAD personas', () => {
  afterEach(closeProjects);

  it('are named by `init --yes`, for the roles without instructions, and not written', async () => {
    const project = await makeBmadProject();
    const { stdout } = await project.expect(0, 'init --yes');
    assert.match(stdout, /architect +\.bmad-core\/agents\/architect\.md\nThey were not added/);
    assert.ok(stdout.includes(`"roles": { "clarifier": { "instructions": "${offered.clarifier}" } }`));
    assert.deepEqual((await project.expect(0, 'init --yes --json')).json.personas, offered);
    assert.deepEqual(parse(project.read('tflo.json')).roles, parse(settings).roles);
  });

  it('are written once chosen, beside the comments, and are not offered again', async () => {
    const project = await makeBmadProject();
    const { signal } = new AbortController();
    const host = { env: project.env, packageRoot: projectRoot, onProgress: () => undefined, signal };
    const opened = await openProject(project.dir, host);
    const { proposal, personas } = await detectSetup(opened);
    const draft = () => draftSetup(opened, { ...proposal, personas });
    const stale = await draft();
    project.write({ 'tflo.json': `// Edited while it asked.\n${project.read('tflo.json')}` });
    assert.match((await writeSetup(opened, stale)).cause, /tflo\.json has changed meanwhile/);
    assert.equal(await writeSetup(opened, await draft()), undefined);

    const written = project.read('tflo.json');
    assert.match(written, /\/\/ Edited while[^]*\/\/ Ours\.[^]*\/\/ Worth the cost\.\n +"architect"/);
    assert.deepEqual(parse(written).roles, {
      architect: { tier: 'deep', instructions: offered.architect },
      developer: { instructions: 'house-rules.md' },
      clarifier: { instructions: offered.clarifier },
    });
    assert.doesNotMatch((await project.expect(0, 'init --yes')).stdout, /BMAD/);
  });
});
