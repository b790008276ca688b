// Reads the findings of a gate run, so that the editor can show each one at its place in the code.
import { proofFile, readProof } from '../../effects/stored-artifacts.ts';
import { findingsOf, type Finding, type Proof } from '../../model/proof.ts';
import type { TicketView } from '../../model/views.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { isRepositoryPath } from '../../support/paths.ts';

export type FindingView = Pick<Finding, 'rule' | 'blocking' | 'message' | 'file' | 'line'>;

export interface GateReport {
  /** The proof's path. */
  proof: string;
  /** How long its commands took, not counting cached ones. */
  spentMs: number;
  findings: FindingView[];
}

const maxFindings = 200;

/** Lists blocking findings first, and leaves out those that an exception covers. */
export function unexcusedFindings(proof: Proof): FindingView[] {
  return findingsOf(proof)
    .filter(({ blocking, excusedBy }) => blocking || excusedBy === undefined)
    .sort((a, b) => Number(b.blocking) - Number(a.blocking))
    .slice(0, maxFindings)
    .map(({ rule, blocking, message, file, line }) => ({
      ...{ rule, blocking, message },
      // A reviewer or a test's output can name any path, so one outside the repository is dropped.
      ...(file !== undefined && isRepositoryPath(file) && { file, line }),
    }));
}

/** Returns undefined if the run's proof is gone or belongs to another commit. */
export async function gateReport(
  folder: TicketView['folder'],
  { run: gateRunNumber, commit }: TicketView['gateRuns'][number],
): Promise<GateReport | undefined> {
  const artifacts = artifactsIn(folder);
  const proof = await readProof(artifacts, proofFile(gateRunNumber), commit);
  if (!proof) return undefined;
  const uncachedRuns = proof.rules.flatMap(({ runs }) => runs).filter(({ isCached }) => !isCached);
  return {
    proof: artifacts.pathOf(proofFile(gateRunNumber)),
    spentMs: uncachedRuns.reduce((sum, { durationMs }) => sum + durationMs, 0),
    findings: unexcusedFindings(proof),
  };
}
