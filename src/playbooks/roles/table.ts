// Finds the role for a step. A new built-in role needs a line here and one in ../step-defaults.ts.
import type { Step } from '../../model/playbook.ts';
import type { TicketType } from '../../model/ticket.ts';
import { isBuiltInRole, type RoleName } from '../step-defaults.ts';
import { architect } from './architect.ts';
import { clarifier } from './clarifier.ts';
import { enricher, planner as splitter, pullReviewer, security, triager } from './conductor.ts';
import { developer } from './developer.ts';
import { designer, tidier, writer } from './documents.ts';
import { ownRole } from './own.ts';
import { researcher } from './researcher.ts';
import { documentReviewer, reviewer } from './reviewer.ts';
import type { Role } from './role.ts';
import { ideator } from './skill/ideator.ts';
import { skillResearcher, validator } from './skill/research.ts';
import { checker, judge, planner } from './skill/testing.ts';
import { author, documenter } from './skill/writing.ts';
import { synthesis } from './synthesis.ts';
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
  discovery: { architect: synthesis, reviewer: documentReviewer },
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
  return isBuiltInRole(role) ? (rolesByType[type]?.[role] ?? roles[role]) : ownRole(step);
}
