import { serviceCases } from './service-cases.js';

const cases = await serviceCases();

describe('A service that fails once', () => {
  for (const { name, run } of cases) it(name, run);
});
