// Random choices in tests come from one seed, so that a failure can be repeated. TFLO_TEST_SEED sets another.
import fc from 'fast-check';

export const seed = Number(process.env.TFLO_TEST_SEED ?? 1);

export const drawSeeded = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed, numRuns });
