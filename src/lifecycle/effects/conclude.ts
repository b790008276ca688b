import { failed } from '../../model/failure.ts';
import { isStillProven } from '../proofs.ts';
import { passingProof } from '../stored.ts';
import { writeSummary } from '../summaries.ts';
import type { Performer } from '../world.ts';

/** Ends work whose playbook leaves it on its branch. Nothing is pushed. */
export const conclude: Performer<'conclude'> = async (context) => {
  const { world, state, artifacts } = context;
  const [isProven, proof] = await Promise.all([isStillProven(context), passingProof(state, artifacts)]);
  if (failed(isProven)) return isProven;
  if (!isProven || !proof) return { type: 'proof-voided' };
  const files = await world.repository.changedFiles(proof.base, proof.commit);
  if (failed(files)) return files;
  await writeSummary({ state, artifacts, files, proof });
  return { type: 'concluded' };
};
