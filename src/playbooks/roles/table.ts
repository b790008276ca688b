// Finds the role for a step. A new built-in role needs a line here and one in ../step-defaults.ts.
import * as z from 'zod';
import type { Step } from '../../model/playbook.ts';
import type { RunSpec } from '../../model/state.ts';
import type { TicketType } from '../../model/ticket.ts';
import { blocks, bullets } from '../../support/markdown.ts';
import { isBuiltInRole, type RoleName } from '../step-defaults.ts';
import { architect, discoveryArchitect } from './architect.ts';
import { clarifier } from './clarifier.ts';
import { enricher, planner as splitter, pullReviewer, security, triager } from './conductor.ts';
import { asMendingRole, developer, developerAnswer } from './developer.ts';
import { designer, tidier, writer } from './documents.ts';
import { researcher } from './researcher.ts';
import { documentReviewer, reviewer } from './reviewer.ts';
import { commonAnswer, nonEmptyText, type Role } from './role.ts';
import { skillResearcher, validator } from './skill/research.ts';
import { checker, judge, planner } from './skill/testing.ts';
import { ideator, author, documenter } from './skill/writing.ts';
import { tester } from './tester.ts';

const roles: Record<RoleName, Role> = {
  clarifier,
  researcher,
  architect,
  tester,
  developer,
  designer,
  writer,
  tidier,
  reviewer,
  'skill-ideator': ideator,
  'skill-researcher': skillResearcher,
  'skill-validator': validator,
  'skill-planner': planner,
  'skill-author': author,
  'skill-judge': judge,
  'skill-checker': checker,
  'skill-documenter': documenter,
};

/** For some types of ticket, a role is replaced by a different one. */
const rolesByType: Partial<Record<TicketType, Partial<Record<RoleName, Role>>>> = {
  discovery: { architect: discoveryArchitect, reviewer: documentReviewer },
  design: { reviewer: documentReviewer },
  doc: { reviewer: documentReviewer },
};

const commentRoles: Partial<Record<string, Role>> = {
  triager,
  enricher,
  planner: splitter,
  reviewer: pullReviewer,
  security,
};

export function roleFor(step: Step, type: TicketType): Role {
  const { role = '' } = step;
  const commentRole = step.posts ? commentRoles[role] : undefined;
  if (commentRole) return commentRole;
  return isBuiltInRole(role) ? (rolesByType[type]?.[role] ?? roles[role]) : customRole(step);
}

/** The role as the step's agent plays it, with the further fields that this run asks of its answer. */
export function playedRoleFor(step: Step, { type, kind, playbook }: RunSpec, replies: boolean): Role {
  const role = roleFor(step, type);
  const mendsChange = step.id === playbook.retryFrom && (kind === 'ticket' || kind === 'flow');
  return mendsChange ? asMendingRole(role, { replies }) : role;
}

const customFields = z.object({
  document: nonEmptyText.describe(
    'Your whole result, in Markdown. Later steps read this and nothing else of yours.',
  ),
  objections: z
    .array(nonEmptyText)
    .describe('What must change before the work goes on. Empty if nothing must.'),
});

/** A role that a project defines in tflo.json. The step's settings decide what its answer must contain. */
function customRole({ role = '', writes, produces, back }: Step): Role {
  const { document, objections } = customFields.shape;
  const extraFields: z.ZodRawShape = {
    ...(produces !== undefined && { document }),
    ...(back && { objections }),
  };
  const readCustomFields = (answer: unknown) => customFields.partial().parse(answer);
  return {
    instructions: blocks(
      `# You are the ${role}`,
      writes
        ? 'Edit the files and leave them uncommitted: tflo commits them, and proves that commit at its gate. Your `summary` is one line in the imperative.'
        : 'You may read files, and must change none.',
      back &&
        'Anything that you list under `objections` sends the work back, so keep that for what is wrong.',
    ),
    schema: z.object({ ...extraFields, ...(writes ? developerAnswer : commonAnswer).shape }),
    seesChecks: writes,
    headline: ({ summary }) => summary,
    artifact: (answer) => readCustomFields(answer).document ?? '',
    objection: (answer) => bullets(readCustomFields(answer).objections ?? []) || undefined,
    ...(writes && { describeChange: (answer) => developerAnswer.parse(answer) }),
  };
}
