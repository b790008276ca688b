// Builds and parses a handoff's file name, `ROLE-handoff-YYYY-MM-DD-HHmmss.md`.

export interface HandoffName {
  name: string;
  role: string;
  /** `YYYY-MM-DD-HHmmss`, which sorts as time does. */
  stamp: string;
}

const namePattern =
  /^(.+)[-_]handoff[-_](\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]))(?:[-_T]([01]\d|2[0-3])-?([0-5]\d)(?:-?([0-5]\d))?)?\.md$/i;

/** Turns any text into a role name that is safe in a file name. */
export function asRole(text: string): string {
  const words = text.toLowerCase().match(/[a-z\d]+/g) ?? ['agent'];
  return words.join('-').slice(0, 40).replace(/-$/, '');
}

export function nameOf(role: string, stamp: string): string {
  return `${asRole(role)}-handoff-${stamp}.md`;
}

export function parseName(name: string): HandoffName | undefined {
  const [, role, day, hours = '00', minutes = '00', seconds = '00'] = namePattern.exec(name) ?? [];
  // macOS leaves `._NAME` beside a file on some disks.
  if (role === undefined || day === undefined || name.startsWith('.')) return undefined;
  return { name, role: asRole(role), stamp: `${day}-${hours}${minutes}${seconds}` };
}

/**
 * Returns the newest handoffs. Among equally new ones it prefers the earliest of `roles`, and may still
 * return several.
 */
export function newest<T extends HandoffName>(handoffs: readonly T[], roles: readonly string[]): T[] {
  const last = handoffs.reduce((latest, { stamp }) => (stamp > latest ? stamp : latest), '');
  const tied = handoffs.filter(({ stamp }) => stamp === last);
  const fitting = roles.find((role) => tied.some((each) => each.role === role));
  return tied.filter(({ role }) => fitting === undefined || role === fitting);
}
