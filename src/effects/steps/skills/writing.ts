// The hooks of the roles that design, research, write and document a skill.
import path from 'node:path';
import { skillNameFault } from '../../../gate/skill/name.ts';
import { failed, type Result } from '../../../model/failure.ts';
import { researchBrief, researchModes, type Research } from '../../../playbooks/roles/skill/research.ts';
import { ideaBrief, readIdeaBrief, type Idea } from '../../../playbooks/roles/skill/writing.ts';
import { pathsWhere } from '../../../support/path-list.ts';
import { oneLine } from '../../../support/text.ts';
import type { EffectContext } from '../../context.ts';
import { readyWorktree } from '../../worktree/acquire.ts';
import { pathsChanged } from '../join.ts';
import type { Inspection, RoleHooks } from '../role-hooks.ts';
import { readSkillTests } from './results.ts';

/** Only a model can count its own tokens, so this is the usual estimate. */
const charactersPerToken = 4;

export const skillFolderBriefing = ({ state }: EffectContext) =>
  `The skill's folder is \`${state.facts.skill ?? ''}\`.`;

export const ideatorHooks: RoleHooks<Idea> = {
  briefing: ({ services }) => [
    `Any skills that this repository has are in \`${services.settings.skills.dir}\`, and the name must be new there.`,
  ],
  async inspect(context, { ticket }, idea) {
    const inspection = await checkIdea(context, idea);
    return failed(inspection) || 'problem' in inspection
      ? inspection
      : { ...inspection, artifact: ideaBrief(idea, ticket.description) };
  },
  afterApproval: (context, brief) => checkIdea(context, readIdeaBrief(brief)),
};

async function checkIdea(
  { services: { settings, repository }, state }: EffectContext,
  { name, researchMode }: { name: string; researchMode: string },
): Promise<Result<Inspection>> {
  const fault = name === '' ? 'It has no line "Name: …".' : skillNameFault(name);
  if (fault !== undefined) return { problem: fault };
  if (researchMode !== 'base' && researchMode !== 'deep')
    return { problem: 'Its line "Research mode: …" must say base or deep.' };
  const skill = path.posix.join(settings.skills.dir, name);
  const files = await repository.listFiles(state.work.baseCommit);
  if (failed(files)) return files;
  const folderPrefix = `${path.posix.join(repository.prefix, skill)}/`.toLowerCase();
  return pathsWhere(files, (file) => `${file.toLowerCase()}/`.startsWith(folderPrefix)).length > 0
    ? { problem: `${skill} exists already, and tflo overwrites no skill. Choose another name.` }
    : { facts: { skill, researchMode } };
}

export const researcherHooks: RoleHooks<Research> = {
  briefing({ state: { facts } }) {
    const { researchMode = 'base' } = facts;
    const { depth, breadth, tokens } = researchModes[researchMode];
    const rounds =
      depth === 1
        ? 'one round of searches'
        : `${depth} rounds of searches, each following up what the last left open`;
    return [
      `The research mode is ${researchMode}: ${rounds}, with up to ${breadth} lines of inquiry in a round.`,
      `Your answer must stay under ${tokens} tokens, which tflo takes as ${tokens * charactersPerToken} characters.`,
    ];
  },
  inspect({ state: { facts } }, _task, research) {
    const { researchMode = 'base' } = facts;
    const artifact = researchBrief(research, researchMode);
    const maxLength = researchModes[researchMode].tokens * charactersPerToken;
    const problem = `The research takes ${artifact.length} characters, and mode ${researchMode} allows ${maxLength}.`;
    return Promise.resolve(artifact.length > maxLength ? { problem } : { artifact });
  },
};

export const authorHooks: RoleHooks = {
  briefing: (context) => [
    skillFolderBriefing(context),
    `For files that are no part of it, use \`${context.state.work.scratch?.dir ?? ''}\`.`,
  ],
};

/** The skill has already been tested and approved, so any change outside its README is undone. */
export const documenterHooks: RoleHooks = {
  ...authorHooks,
  async inspect(context) {
    const { services, state, artifacts, notify } = context;
    const { commit: testedCommit } = await readSkillTests(artifacts);
    if (testedCommit === undefined) return {};
    const worktree = await readyWorktree(context);
    if (failed(worktree)) return worktree;
    const snapshot = await worktree.snapshotAsCommit();
    if (failed(snapshot)) return snapshot;
    const changed = await pathsChanged(services.repository, testedCommit, snapshot.commit);
    if (failed(changed)) return changed;
    const readme = path.posix.join(services.repository.prefix, state.facts.skill ?? '', 'README.md');
    const otherFiles = changed.filter((file) => file !== readme);
    const edits = otherFiles.map((file) => ({ path: file, from: testedCommit }));
    const tree = await services.repository.compose(snapshot.commit, edits);
    if (failed(tree) || tree === undefined) return tree ?? {};
    const branch = await worktree.saveAside();
    if (failed(branch)) return branch;
    notify(
      `Only README.md may change once a skill is approved. Edits to ${oneLine(otherFiles.join(', '))} are set aside on the branch ${branch}.`,
    );
    return (await worktree.restore({ head: snapshot.head, tree })) ?? {};
  },
};
