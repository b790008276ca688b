// A seeded sample of test/crash/services.crash.test.js.
import fc from 'fast-check';
import { serviceCases } from '../crash/service-cases.js';
import { serviceFaults } from '../doubles/service-faults.js';
import { drawSeeded, seed } from '../helpers/seed.js';

describe(`A service that fails once (seed ${seed})`, () => {
  let cases;
  before(async () => (cases = await serviceCases()));

  const faults = [...serviceFaults, 'drop'];
  const draws = drawSeeded(fc.nat(), faults.length);
  faults.forEach((fault, index) => {
    const tracker = index % 2 === 0 ? 'Trello' : 'GitHub Issues';
    it(`${tracker}: ${fault}`, async function () {
      const among = cases.filter(({ name }) => name.startsWith(`${tracker}: ${fault} `));
      const { name, run } = among[draws[index] % among.length];
      this.test.title = name;
      await run();
    });
  });
});
