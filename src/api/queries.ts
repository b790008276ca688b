// What the editor needs from the lower layers besides the commands and the files in use-cases/. Each function loads
// its code on first use, so importing this file adds nothing to the extension's activation.
import type { Host } from '../model/host.ts';
import type { Project } from '../model/project.ts';

export type { Prerequisite } from './prerequisites.ts';

/** Finds the first missing prerequisite, such as git or the agent. */
export async function findMissingPrerequisite(project: Project) {
  return (await import('./prerequisites.ts')).findMissing(project);
}

export async function hasForge(project: Project) {
  return (await import('../onboarding/connections.ts')).hasForge(project);
}

/** Reads the pull requests with a conductor pass that changes nothing. */
export async function readPulls(project: Project) {
  return (await import('../conductor/sync.ts')).refreshPassView(project);
}

/** Reads what the conductor last saved. Returns undefined if that has not changed since `knownStamp`. */
export async function readSavedConductor(project: Project, knownStamp: string) {
  const { conductorStamp, readConductorView } = await import('../conductor/last-pass.ts');
  const stamp = await conductorStamp(project);
  return stamp === knownStamp ? undefined : { stamp, saved: await readConductorView(project) };
}

/** Loads what the editor needs to check the user's input while they type it. */
export async function loadInputRules() {
  const { maxCount, maxParallel, nextTimeOfDay } = await import('../loop/loop.ts');
  const { isWebhookAddress } = await import('../onboarding/connections.ts');
  return { maxCount, maxParallel, nextTimeOfDay, isWebhookAddress };
}

/** Runs `work` with a `node` on the PATH, which the demo needs and a machine with only the editor may lack. */
export async function withNode<T>(host: Host, work: (host: Host) => Promise<T>) {
  return (await import('../onboarding/demo.ts')).withNode(host, work);
}
