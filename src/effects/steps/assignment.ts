import type { Agent } from '../../model/ports/agent.ts';
import type { LiveStep } from '../../model/steps.ts';
import type { Ticket } from '../../model/ticket.ts';
import type { Role } from '../../playbooks/roles/role.ts';
import type { Input } from './inputs.ts';

/** One step, as an agent is to do it. */
export interface Assignment {
  agent: Agent;
  step: LiveStep;
  role: Role;
  ticket: Ticket;
  inputs: readonly Input[];
  /** What earlier tickets have taught. */
  memory: readonly Input[];
}
