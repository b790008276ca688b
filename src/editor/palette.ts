// Advice for a person who has the palette, and no command line.
import type { Failure } from '../model/failure.ts';

/** The palette's title for each of the CLI's commands. */
export const paletteTitles: Record<string, string> = {
  init: 'Set Up',
  doctor: 'Doctor',
  'dry-run': 'Dry Run',
  start: 'Start',
  flow: 'Start a Flow',
  skill: 'Build a Skill',
  triage: 'Triage',
  implement: 'Implement',
  verify: 'Verify',
  'create-pr': 'Create Pull Request',
  resume: 'Resume',
  status: 'Show Status',
  log: 'Show Log',
  pause: 'Pause',
  abort: 'Abort',
  answer: 'Answer',
  sync: 'Sync',
  conduct: 'Conduct',
  rework: 'Rework',
  loop: 'Loop Over Tickets',
  prove: 'Prove This Branch',
  handoff: 'Write a Handoff',
  'handoff-receive': 'Receive a Handoff',
};

/** Advice names the CLI's commands, which a person who has only the extension cannot type. */
export function forPalette(advice: string): string {
  return advice.replace(/`tflo ([a-z-]+)[^`]*`/g, (whole, command: string) =>
    // The palette's Start would take the top card, its Set Up writes no workflow, and its Prove takes no base.
    Object.hasOwn(paletteTitles, command) && !/ --(pick|actions|base)\b/.test(whole)
      ? `"tflo: ${paletteTitles[command] ?? ''}"`
      : whole,
  );
}

export function failureText({ cause, fix }: Failure): string {
  return `${cause} ${forPalette(fix)}`;
}
