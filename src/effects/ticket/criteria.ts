// The acceptance criteria that a change is held to. A person can edit them in the story, and add to them in a message.
import type { Criterion } from '../../gate/rules/criteria.ts';
import type { Facts } from '../../model/playbook.ts';
import type { Ticket } from '../../model/ticket.ts';
import { clarifier } from '../../playbooks/roles/clarifier.ts';
import { criteriaAnswer } from '../../playbooks/roles/developer.ts';
import { criteriaOf } from '../../playbooks/story.ts';
import { oneLine } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { readRoleAnswer } from '../stored-artifacts.ts';

type Stored = Pick<EffectContext, 'state' | 'artifacts'>;

const maxAddedCriteria = 20;
const maxCriterionLength = 500;

export async function readCriteria({ state, artifacts }: Stored, ticket: Ticket): Promise<string[]> {
  const { editedCriteria, addedCriteria = [] } = state.facts;
  const first = editedCriteria ?? criteriaOf(ticket, await readRoleAnswer(clarifier, state, artifacts));
  return [...first, ...addedCriteria];
}

/** Marks the criteria that the clarifier wrote, and that no person has edited since. */
export async function readCriteriaWithOrigin(stored: Stored, ticket: Ticket): Promise<Criterion[]> {
  const brief = await readRoleAnswer(clarifier, stored.state, stored.artifacts);
  const written = criteriaOf(ticket, undefined).length > 0 ? [] : (brief?.criteria ?? []);
  const all = await readCriteria(stored, ticket);
  return all.map((text) => (written.includes(text) ? { text, isByClarifier: true } : { text }));
}

/** Applies an answer's new and withdrawn criteria. An agent cannot withdraw one that the ticket itself has. */
export async function criteriaFacts(context: Stored, ticket: Ticket, answer: unknown): Promise<Facts> {
  const { newCriteria = [], withdrawnCriteria = [] } = criteriaAnswer.safeParse(answer).data ?? {};
  if (newCriteria.length + withdrawnCriteria.length === 0) return {};
  const { addedCriteria = [] } = context.state.facts;
  const all = await readCriteria(context, ticket);
  const firstAddedNumber = all.length - addedCriteria.length + 1;
  const kept = addedCriteria.filter((_text, index) => !withdrawnCriteria.includes(firstAddedNumber + index));
  const added = newCriteria
    .map((text) => oneLine(text, maxCriterionLength))
    .filter((text) => !all.includes(text));
  return { addedCriteria: [...new Set([...kept, ...added])].slice(-maxAddedCriteria) };
}
