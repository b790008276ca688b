// Reads and changes the sandbox's openings for a project: those in its tflo.json, and those that the person has accepted.
import path from 'node:path';
import {
  findUnaccepted,
  recordAccepted,
  unacceptedFailure,
  type ExposingOpening,
} from '../isolation/sandbox/acceptance.ts';
import { findExposure, listOpenings } from '../isolation/sandbox/openings.ts';
import { findPlaces } from '../isolation/sandbox/places.ts';
import type { Opening } from '../model/denials.ts';
import { failed, type Result } from '../model/failure.ts';
import { isSandboxOn, settingsFile, type Project } from '../model/project.ts';
import { sandboxSetting, type SandboxSetting } from '../model/sandbox.ts';
import { withOpenings } from '../settings/add-openings.ts';
import { parseSettings } from '../settings/parse.ts';
import { diskFailure, megabyte, readBytes, writeAtomically } from '../support/files.ts';
import { withLock } from '../support/lock.ts';
import { decodeText, encodeText } from '../support/text-file.ts';

export function placesOf({ host, folder, root, layout }: Project) {
  return findPlaces(host.env, { folder, root, commonDir: layout.dataFolder?.commonDir });
}

async function readSettingsFile({ folder }: Project) {
  return decodeText((await readBytes(path.join(folder, settingsFile), megabyte)) ?? Buffer.alloc(0));
}

/**
 * The project's setting, with the openings that tflo.json has gained since the command began. So an answer reaches
 * a loop or a conductor that is already running. Nothing turns the sandbox off while a command runs.
 */
export async function currentSandboxSetting(project: Project): Promise<SandboxSetting> {
  if (!isSandboxOn(project)) return false;
  const { sandbox } = project.settings;
  const latest = await readSettingsFile(project).then(({ text }) => parseSettings(text), diskFailure);
  if (failed(latest)) return sandbox;
  const merged = withOpenings(JSON.stringify({ sandbox }), listOpenings(latest.sandbox));
  return sandboxSetting.parse((JSON.parse(merged) as { sandbox: unknown }).sandbox);
}

export function exposesCredentialsHere(project: Project, opening: Opening): boolean {
  return findExposure(opening, placesOf(project), project.host.env) !== undefined;
}

/** The openings that expose credentials on this machine, and that wait for the person to accept them. */
export async function unacceptedOpenings(
  project: Project,
  setting?: SandboxSetting,
): Promise<ExposingOpening[]> {
  const openings = listOpenings(setting ?? (await currentSandboxSetting(project)));
  return openings.length > 0 ? findUnaccepted(openings, placesOf(project), project.host.env) : [];
}

/** Fails while an opening waits to be accepted, so that nothing runs with it. */
export async function acceptedSandboxSetting(project: Project): Promise<Result<SandboxSetting>> {
  const setting = await currentSandboxSetting(project);
  const unaccepted = await unacceptedOpenings(project, setting);
  return unaccepted.length > 0 ? unacceptedFailure(unaccepted) : setting;
}

/** Call this only for openings that the person has just seen and agreed to, on this machine. */
export function acceptOpenings(project: Project, openings: readonly Opening[]): Promise<void> {
  const exposing = openings.filter((opening) => exposesCredentialsHere(project, opening));
  return recordAccepted(exposing, placesOf(project));
}

/** Writes the openings into the checkout's tflo.json. It is safe to repeat, and accepts nothing. */
export function addOpenings(project: Project, openings: readonly Opening[]): Promise<Result> {
  const write = async () => {
    const { text: before, format } = await readSettingsFile(project);
    const current = parseSettings(before);
    if (failed(current)) return current;
    const text = withOpenings(before, openings);
    const changed = parseSettings(text);
    if (failed(changed)) return changed;
    if (text !== before)
      await writeAtomically(path.join(project.folder, settingsFile), encodeText(text, format));
    return undefined;
  };
  return withLock(project.layout.lock('settings'), write).catch(diskFailure);
}
