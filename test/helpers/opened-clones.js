// Makes clones of one remote, and opens each as a project in the test's process, to test the shared store
// directly.
import { openProject } from '../../src/api/project.ts';
import { adaptersFor } from '../../src/model/project.ts';
import { cloneOf } from './clones.js';
import { ok } from './git-fixture.js';
import { makeRepository, projectRoot } from './scratch.js';

export async function machine(remote) {
  const { dir, env } = cloneOf(remote);
  const host = {
    env,
    packageRoot: projectRoot,
    onProgress: () => undefined,
    signal: new AbortController().signal,
  };
  const project = ok(await openProject(dir, host));
  return { dir, project, services: ok(await adaptersFor(project).services()) };
}

export async function machines(settings = { shared: true }) {
  const remote = makeRepository({ 'tflo.json': JSON.stringify(settings) });
  return { remote, one: await machine(remote), two: await machine(remote) };
}
