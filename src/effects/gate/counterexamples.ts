// Keeps the reviewer's challenges that failed, since every later attempt of the run must pass them.
import path from 'node:path';
import * as z from 'zod';
import { counterexampleSchema, findingsOf, isCounterexample } from '../../model/proof.ts';
import type { Counterexample, Proof } from '../../model/proof.ts';
import type { Artifacts } from '../../store/artifacts.ts';
import { attachmentsFolder } from '../steps/attachments.ts';

const listFile = 'counterexamples.json';

/** Where an agent or a person can copy the test from. */
export const copyOf = ({ file }: Pick<Counterexample, 'file'>) =>
  `${attachmentsFolder}/counterexamples/${path.posix.normalize(file)}`;

export async function readCounterexamples(artifacts: Artifacts): Promise<Counterexample[]> {
  return z.array(counterexampleSchema).safeParse(await artifacts.readJson(listFile)).data ?? [];
}

/** Adds a reviewed proof's counterexamples, and marks those whose dispute its reviewer refused. */
export async function saveCounterexamples(artifacts: Artifacts, proof: Proof): Promise<void> {
  const found = (proof.challenges ?? []).filter(isCounterexample);
  const isUpheld = (file: string) =>
    findingsOf(proof).some((each) => each.rule === 'challenges' && each.file === file && each.blocking);
  const earlier = (await readCounterexamples(artifacts))
    .filter(({ file }) => !found.some((each) => each.file === file))
    .map((each) => (isUpheld(each.file) ? { ...each, wasUpheld: true } : each));
  const all = [...earlier, ...found.map(({ file, content, why }) => ({ file, content, why }))];
  for (const each of found) await artifacts.write(copyOf(each), each.content);
  if (all.length > 0) await artifacts.writeJson(listFile, all);
}
