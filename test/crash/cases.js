// Every crash to try, as `{ name, run }`. The fault points are found by running each story once.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { closeProjects } from '../helpers/project.js';
import { drawSeeded } from '../helpers/seed.js';
import { killAtMoment, killAtPoint, rehearse } from './kills.js';
import { stories } from './stories.js';

export async function listPoints(names = Object.keys(stories)) {
  const places = [];
  for (const name of names) {
    const points = await rehearse(stories[name]);
    assert.notEqual(points.length, 0);
    places.push(...points.map((point, count) => ({ name, point, count })));
  }
  return places;
}

export const atPoint = ({ name, point }) => ({
  name: `${name}: ${point}`,
  run: () => killAtPoint(stories[name], point),
});

/** A power cut in the middle of each write to the journal. */
export function withCutLines(places) {
  const writes = places.filter(({ point }) => point.startsWith('after-journal:'));
  const percents = drawSeeded(fc.nat(99), writes.length);
  return writes.map(({ name, point }, index) => ({
    name: `${name}: ${point}, with ${percents[index]}% of its line`,
    run: () => killAtPoint(stories[name], point, percents[index] / 100),
  }));
}

export function atMoments(places, howMany) {
  const moment = fc.record({ place: fc.constantFrom(...places), delayMs: fc.nat(150), whole: fc.boolean() });
  return drawSeeded(moment, howMany).map(({ place: { name, count }, delayMs, whole }) => ({
    name: `${name}: ${delayMs} ms after point ${count}, ${whole ? 'with its children' : 'alone'}`,
    run: () => killAtMoment(stories[name], { count, delayMs, whole }),
  }));
}

/** A run can end before it is killed, but a sweep proves little if many do. */
export function sweep(title, cases) {
  describe(title, function () {
    this.timeout(240_000);
    afterEach(closeProjects);
    let missed = 0;
    for (const { name, run } of cases) it(name, async () => void ((await run()) || missed++));
    it('killed nearly every run', () => assert.ok(missed <= cases.length / 10, `${missed} ended first`));
  });
}
