// What `init` and the editor's Set Up need from onboarding/. Import it lazily: it loads most of tflo.
export { addAgentSkills, missingAgentSkills } from '../onboarding/agent-skills.ts';
export { readLists, tryForge, tryTracker } from '../onboarding/connections.ts';
export { trySandbox } from '../onboarding/try-proposal.ts';
export { addFirstTicket, hasLocalTickets } from '../onboarding/first-ticket.ts';
export { detectSetup, type Findings } from '../onboarding/init.ts';
export type { WorkflowDraft } from '../onboarding/setup/actions.ts';
export { conductorSwitches, type ConductorChoice } from '../onboarding/setup/draft.ts';
export { draftSetup, readSettingsText, writeSetup, type Choices } from '../onboarding/setup/draft.ts';
export { createLabels } from '../onboarding/setup/labels.ts';
