// For scenarios of playbooks: makes a project for each type of ticket, and checks the prompts that its agents
// got.
import path from 'node:path';
import { assertGolden } from './golden.js';
import { makeProject, sumTests, ticketFile } from './project.js';

export const fixWithTest = {
  'add.js': 'module.exports = (a, b) => a + b;\n',
  'test.js': sumTests([2, 0, 2], [2, 3, 5]),
};

export const clarifierSays = (complexity, areas = []) => ({
  role: 'clarifier',
  answer: { complexity, areas },
});

export function projectOfType(type, { files, ...options } = {}) {
  const ticket = ticketFile({ front: `status: To-Do\ntype: ${type}` });
  return makeProject({ ...options, files: { 'tickets/1-sums.md': ticket, ...files } });
}

/** Changes keys of the `agent` setting in tflo.json. */
export function setAgent(project, more) {
  const settings = JSON.parse(project.read('tflo.json'));
  project.write({ 'tflo.json': JSON.stringify({ ...settings, agent: { ...settings.agent, ...more } }) });
}

export const stepsCalled = (project) => project.calls().map(({ step }) => step);

/** Compares a prompt with its golden file, after replacing the paths that differ from run to run. */
export function assertGoldenPrompt(project, name, { prompt }) {
  const steady = prompt
    .replaceAll(path.join(project.env.TMPDIR), '/tmp')
    .replace(/tflo-skill-\w+/g, 'tflo-skill-0123456789abcdef');
  assertGolden(`${name}.prompt.md`, steady);
}
