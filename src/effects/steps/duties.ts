import type { Step } from '../../model/playbook.ts';
import { isBuiltIn, type RoleName } from '../../playbooks/shapes.ts';
import type { RoleHooks } from './duty.ts';
import { clarifying, planning } from './planning.ts';

const documents = () => import('./documents.ts');
const making = () => import('./skills/making.ts');
const testing = () => import('./skills/testing.ts');

const duties: Partial<Record<RoleName, () => RoleHooks | Promise<RoleHooks>>> = {
  clarifier: () => clarifying,
  architect: () => planning,
  designer: async () => (await documents()).designing,
  writer: async () => (await documents()).writing,
  'skill-ideator': async () => (await making()).ideating,
  'skill-researcher': async () => (await making()).researching,
  'skill-author': async () => (await making()).authoring,
  'skill-judge': async () => (await testing()).judging,
  'skill-checker': async () => (await testing()).checking,
  'skill-documenter': async () => (await making()).documenting,
};

export async function hooksForRole({ role = '' }: Pick<Step, 'role'>): Promise<RoleHooks> {
  return (isBuiltIn(role) ? duties[role]?.() : undefined) ?? {};
}
