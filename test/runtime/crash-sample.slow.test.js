// A few of the crashes that `npm run test:crash` tries.
import fc from 'fast-check';
import { atMoments, atPoint, listPoints, withCutLines } from '../crash/cases.js';
import { stories } from '../crash/stories.js';
import { closeProjects } from '../helpers/project.js';
import { drawSeeded } from '../helpers/seed.js';

const anyOf = (cases) => drawSeeded(fc.constantFrom(...cases), 1)[0];

describe('a seeded sample of crashes', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  const samples = {
    passing: (places) => [anyOf(withCutLines(places)), ...atMoments(places, 1)],
    other: (places) => [atPoint(anyOf(places))],
  };
  for (const name of Object.keys(stories)) {
    it(name, async () => {
      for (const sample of (samples[name] ?? samples.other)(await listPoints([name])))
        await sample.run().catch((cause) => Promise.reject(new Error(sample.name, { cause })));
    });
  }
});
