import fc from 'fast-check';

export const seed = Number(process.env.TFLO_TEST_SEED ?? 1);

export const draw = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed, numRuns });
