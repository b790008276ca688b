// `node --import=tsx test/stored/record.js NAME` records what this build stores, as fixtures/NAME.json. Tests
// then check that every later build can open it.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects, makeProject, ticketFile, wrongFix } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';
import { fixtures, placeholdersOf, replaceEach } from './placeholders.js';

/** Makes a project with one ticket in each state that a user can find it in. */
async function overnight() {
  const titles = ['Finished', 'Aborted', 'Escalated', 'Proven', 'Killed'];
  const project = await makeProject({
    files: {
      'tflo.json': null,
      'tickets/1-sums.md': null,
      ...Object.fromEntries(titles.map((title, at) => [`tickets/${at + 1}-sums.md`, ticketFile({ title })])),
    },
    script: [
      { role: 'developer', ticket: '1', attempt: 1, write: wrongFix() },
      ...[1, 2, 3].map((attempt) => ({ role: 'developer', ticket: '3', attempt, write: wrongFix(attempt) })),
    ],
  });
  project.setSettings();
  await project.expect(0, 'loop 1');
  for (const command of ['triage --yes --pick 2', 'implement', 'abort --yes'])
    await project.expect(0, command);
  for (const command of ['triage --yes --pick 4', 'implement 4', 'verify 4'])
    await project.expect(0, command);
  await project.run('start --pick 5', { env: { TFLO_FAULT: 'after-journal:step-done' } });
  await project.expect(3, 'start --pick 3');
  return project;
}

/** Makes a project with a ticket that the conductor took through a rework, and whose approval it has seen. */
async function conducted() {
  const project = await makeConductorProject({
    conductor: { dispatch: true },
    files: { 'tflo.json': null },
    issues: [{ title: 'A name', labels: ['To-Do'] }],
    script: [writesName(1, 'first try', { call: 1 }), writesName(1)],
  });
  project.setConductor();
  await project.expect(0, 'start');
  project.github.review(2, { state: 'CHANGES_REQUESTED', body: 'Another name.' });
  await project.settle();
  project.approve(2);
  await project.settle();
  return project;
}

/**
 * Of git's own files, a fixture keeps only the reflogs, which show who made a branch. `current-ticket.md` is
 * left out because its checksum covers absolute paths.
 */
const leftOut = /^\.git\/(?!logs\/refs\/heads\/)|\/tickets\/\d+\/logs\/|\/\.state\/|current-ticket\.md$/;

function toFixture(project) {
  const { dir, env } = project;
  const names = readdirSync(dir, { recursive: true }).filter(
    (name) => !leftOut.test(name) && statSync(path.join(dir, name)).isFile(),
  );
  const places = Object.entries(placeholdersOf(project)).map(([mark, place]) => [place, mark]);
  return {
    main: git(dir, 'rev-parse', 'main'),
    commits: execFileSync('git', ['fast-export', '--branches'], { cwd: dir, env, encoding: 'utf8' }),
    files: Object.fromEntries(
      names.toSorted().map((name) => [name, replaceEach(readFileSync(path.join(dir, name), 'utf8'), places)]),
    ),
  };
}

try {
  const kept = { overnight: toFixture(await overnight()), conducted: toFixture(await conducted()) };
  const file = path.join(fixtures, `${process.argv[2]}.json`);
  writeFileSync(file, `${JSON.stringify(kept, null, 1)}\n`, { flag: 'wx' });
} finally {
  await closeProjects();
}
