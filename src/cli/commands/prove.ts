import * as useCases from '../../api/use-cases/prove.ts';
import { proofText } from '../../api/views/proof-text.ts';
import { failed } from '../../model/failure.ts';
import { blockingFindings, findingsOf } from '../../model/proof.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { exceptionHint } from '../render/exception-hint.ts';
import { exitCodes } from '../reply.ts';
import { green, lines, red } from '../style.ts';

export async function prove({ project }: ProjectContext, options: useCases.ProveOptions): Handled {
  const proof = await useCases.prove(project, options);
  if (failed(proof)) return proof;
  return {
    exitCode: proof.pass ? exitCodes.done : exitCodes.failed,
    json: { ...proof, findings: findingsOf(proof) },
    text: lines(
      proofText(proof),
      '',
      `${proof.pass ? green('Proven.') : red('Not proven.')} The proof and the logs are in ${proof.folder}.`,
      exceptionHint(blockingFindings(proof).map(({ rule }) => rule)),
    ),
  };
}
