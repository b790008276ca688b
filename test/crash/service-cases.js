// Every fault of a service at every request of a ticket, as `{ name, run }`.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { serviceFaults } from '../doubles/service-faults.js';
import { assertPublishedOnce, closeProjects, makeProject } from '../helpers/project.js';

/** For each tracker, the `online` of its project and the doubles that it talks to. */
const trackers = {
  Trello: { online: true, services: ['trello', 'github'] },
  'GitHub Issues': { online: 'github', services: ['github'] },
};
const settings = { pullRequest: { labels: ['agent'] } };
const preload = fileURLToPath(new URL('time-out.cjs', import.meta.url));
const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };

/** One fault may cost one more command: `start` again if nothing was claimed, or else `resume`. */
const maxCommands = 2;

async function withProject(online, work) {
  try {
    return await work(await makeProject({ online, settings }));
  } finally {
    await closeProjects();
  }
}

function assertDone(project, printed = '') {
  const { trello, github } = project;
  assertPublishedOnce(project);
  // A rate limit does not hold the ticket for the sake of a label.
  const isLeftOut = /could not add the labels agent: GitHub's rate limit/.test(printed);
  assert.deepEqual(github.pulls[0].labels, isLeftOut ? [] : ['agent']);
  assert.deepEqual(
    project.calls().map(({ role }) => role),
    ['clarifier', 'architect', 'developer', 'reviewer'],
  );
  if (trello) {
    const { members, checkItems } = trello.card('1');
    assert.deepEqual([members, checkItems[0].state], [[trello.me.username], 'complete']);
  } else {
    const { labels, assignees, body } = github.issue(1);
    assert.deepEqual([labels, assignees, body.includes('- [x]')], [['In Review'], [github.login], true]);
  }
}

/** False if the ticket ended before that request. */
async function survive(project, service, number, name) {
  let running;
  const timeOut = () => running.child.kill('SIGUSR2');
  const fault = project[service].faultAt(number, name, name === 'hang' ? timeOut : undefined);
  const story = [];
  try {
    for (let isOver = false; !isOver;) {
      assert.ok(story.length < maxCommands, 'The ticket has not ended.');
      const command = project.has('tickets/1/transitions.jsonl') ? 'resume' : 'start';
      const { code, all } = await (running = project.run(command, name === 'hang' ? { env } : {}));
      story.push(`tflo ${command} ended with ${code}:\n${all}`);
      assert.doesNotMatch(all, /^\s+at .*:\d+|<!doctype|<html/im);
      isOver = code === 0 && project.journal().at(-1).state.pending.length === 0;
    }
    assertDone(project, story.join('\n'));
    return fault.met !== undefined;
  } catch (error) {
    error.message += `\nThe fault met ${fault.met}.\n${story.join('\n')}`;
    throw error;
  }
}

/** Status updates can overtake each other and save a request. The fault then moves forward until it is met. */
async function runCase(online, service, number, fault) {
  assert.ok(number > 0, `No request to ${service} met the fault.`);
  const isMet = await withProject(online, (project) => survive(project, service, number, fault));
  if (!isMet) await runCase(online, service, number - 1, fault);
}

/** Runs a clean ticket on each tracker, to count its requests. */
export async function serviceCases() {
  const cases = [];
  for (const [tracker, { online, services }] of Object.entries(trackers)) {
    const counts = await withProject(online, async (project) => {
      await project.expect(0, 'start');
      assertDone(project);
      return services.map((service) => [service, project[service].requests.length]);
    });
    for (const [service, count] of counts) {
      for (let number = 1; number <= count; number++) {
        for (const fault of serviceFaults) {
          cases.push({
            name: `${tracker}: ${fault} at request ${number} to ${service}`,
            run: () => runCase(online, service, number, fault),
          });
        }
      }
    }
  }
  return cases;
}
