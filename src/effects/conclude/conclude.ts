import { failed } from '../../model/failure.ts';
import type { EffectHandler } from '../context.ts';
import { isStillProven } from '../gate/proofs.ts';
import { passingProof } from '../stored-artifacts.ts';
import { writeSummary } from './summaries.ts';

/** Ends a run whose result stays on its local branch, and writes its summary. Nothing is pushed. */
export const conclude: EffectHandler<'conclude'> = async (context) => {
  const { services, state, artifacts } = context;
  const [isProven, proof] = await Promise.all([isStillProven(context), passingProof(state, artifacts)]);
  if (failed(isProven)) return isProven;
  if (!isProven || !proof) return { type: 'proof-voided' };
  const files = await services.repository.changedFiles(proof.base, proof.commit);
  if (failed(files)) return files;
  await writeSummary({ state, artifacts, files, proof });
  return { type: 'concluded' };
};
