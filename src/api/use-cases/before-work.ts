// What a person is told, or asked, about the sandbox before a command starts work.
import { notify } from '../../model/host.ts';
import { isSandboxOn, type Project } from '../../model/project.ts';

/** If the openings stay unaccepted, the command goes on, and fails where it first needs the sandbox. */
export async function reviewSandbox(project: Project): Promise<void> {
  const { host, settings } = project;
  if (!isSandboxOn(project)) {
    const reason = settings.sandbox === false ? 'tflo.json' : 'TFLO_SANDBOX';
    return notify(host, `The sandbox is off, as ${reason} says. Agents and checks can do all that you can.`);
  }
  if (!host.confirm || typeof settings.sandbox === 'boolean') return;
  const { acceptOpenings, unacceptedOpenings } = await import('../../runtime/openings.ts');
  const openings = await unacceptedOpenings(project);
  const question =
    'tflo.json opens these to agents, and to the code that they write. Accept that on this machine?';
  if (
    openings.length > 0 &&
    (await host.confirm(
      question,
      openings.map(({ description }) => description),
    ))
  )
    await acceptOpenings(project, openings);
}
