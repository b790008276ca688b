// Adds a warning to a pull request's description when its head is not the commit that was proven.
import type { Result } from '../../model/failure.ts';
import type { Pull, Pulls } from '../../model/ports/pulls.ts';
import { shortId } from '../../support/text.ts';

/** Matches the first words of `proofSummary`, and those in the descriptions that release 0.1.0 published. */
const proofLine = /^(?:\*\*Proof\*\* of|tflo ran these itself on commit) \[?`([0-9a-f]+)`/gm;

const unprovenWarning = (head: string, proven: string) =>
  `⚠️ **Commit \`${head}\` is not proven.** This description and the results below are for commit \`${proven}\`. They do not cover what the branch has gained or lost since.`;

const anyUnprovenWarning = new RegExp(
  `${unprovenWarning('ID', 'ID').replace(/[.*]/g, '\\$&').replaceAll('ID', '[0-9a-f]+')} *(\\r?\\n){0,2}`,
  'g',
);

export const hasProof = (body: string) => body.search(proofLine) >= 0;

export function withoutUnprovenWarning(body: string): string {
  return body.replace(anyUnprovenWarning, '');
}

/**
 * The description with the warning above its proof if the proof is not for the head, and otherwise without
 * it. The proven commit is read from the description itself, so this needs no journal and no ledger.
 */
export function bodyForHead({ body, head }: Pick<Pull, 'body' | 'head'>): string {
  const bareBody = withoutUnprovenWarning(body);
  const proofs = [...bareBody.matchAll(proofLine)];
  const [first] = proofs;
  if (!first || proofs.some(([, commit]) => commit === shortId(head))) return bareBody;
  const wanted = unprovenWarning(shortId(head), first[1] ?? '');
  return body.includes(wanted)
    ? body
    : `${bareBody.slice(0, first.index)}${wanted}\n\n${bareBody.slice(first.index)}`;
}

/** Adds or removes the warning. It writes nothing if the description is already right. */
export function updateOutdatedProofWarning(pulls: Pulls, number: number): Promise<Result> {
  return pulls.edit(number, (pull) => ({
    title: pull.title,
    body: pull.state === 'open' ? bodyForHead(pull) : pull.body,
  }));
}
