// Finds BMAD Method personas (instruction files for agent roles) where BMAD's installers put them. A file that
// cannot be read counts as absent.
import { lstat } from 'node:fs/promises';
import path from 'node:path';
import { readInstructionsFile } from '../../settings/instructions-file.ts';
import { staysInside } from '../../support/paths.ts';

/** BMAD's names for each role, the closest first. */
const agentsByRole = {
  clarifier: ['pm'],
  researcher: ['analyst'],
  architect: ['architect'],
  tester: ['tea', 'qa'],
  developer: ['dev'],
  designer: ['ux-designer', 'ux-expert'],
  writer: ['tech-writer'],
};

const skillFolders = [
  ...['.agents', '.claude', '.github', '.cursor', '.agent'].map((tool) => `${tool}/skills`),
  ...['1-analysis', '2-plan-workflows', '3-solutioning', '4-implementation'].map(
    (phase) => `_bmad/bmm/${phase}`,
  ),
  '_bmad/tea/agents',
];
const agentFolders = ['_bmad/tea', '_bmad/bmm', '.bmad/bmm', 'bmad/bmm', '.bmad-core'].map(
  (top) => `${top}/agents`,
);

/** Maps each role that has a persona to its file, relative to `folder` and with forward slashes. */
export async function findPersonas(folder: string): Promise<Record<string, string>> {
  const personas: Record<string, string> = {};
  for (const [role, agents] of Object.entries(agentsByRole)) {
    const files = candidatePaths(agents);
    const fits = await Promise.all(files.map((file) => isPersona(folder, file).catch(() => false)));
    const found = files.find((_, index) => fits[index]);
    if (found) personas[role] = found;
  }
  return personas;
}

/** The newest layout comes first, as an upgrade can leave an older one behind. */
function candidatePaths(agents: readonly string[]): string[] {
  const asSkill = (agent: string) => {
    const skill = agent === 'tea' ? 'bmad-tea' : `bmad-agent-${agent}`;
    return skillFolders.map((folder) => `${folder}/${skill}/SKILL.md`);
  };
  const asFilesIn = (folder: string) =>
    agents.flatMap((agent) => [`${folder}/${agent}.md`, `${folder}/${agent}/${agent}.md`]);
  return [...agents.flatMap(asSkill), ...agentFolders.flatMap(asFilesIn)];
}

async function isPersona(folder: string, name: string): Promise<boolean> {
  const file = path.join(folder, name);
  const stats = await lstat(file);
  // A parent folder may be a symbolic link that leads out of the project.
  if (!stats.isFile() || !(await staysInside(folder, file))) return false;
  const text = (await readInstructionsFile(file, stats.size)) ?? '';
  // Some skills only start a script that renders the persona, and hold none themselves.
  return text.trim() !== '' && !text.includes('_bmad/scripts/render_skill.py');
}
