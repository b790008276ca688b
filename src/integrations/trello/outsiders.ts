import type { TrelloAccess, TrelloAction } from './schemas.ts';

export function authorOf({ data, idMemberCreator, memberCreator }: TrelloAction): string {
  return data.idOriginalCommenter ?? (idMemberCreator || (memberCreator?.id ?? ''));
}

/**
 * Whether a comment's author may have had no right to change the board. Where only those with that right
 * can comment, an author who is no longer a member had it at the time.
 */
export function isByOutsider(action: TrelloAction, access: TrelloAccess | undefined): boolean {
  const { prefs, memberships = [] } = access ?? {};
  const membership = memberships.find(({ idMember }) => idMember === authorOf(action));
  if (membership && !membership.deactivated && ['admin', 'normal'].includes(membership.memberType))
    return false;
  // What strangers wrote on a public board is still there after it is closed to their comments.
  if (!prefs || prefs.permissionLevel === 'public') return true;
  if (['disabled', 'members'].includes(prefs.comments)) return false;
  if (membership?.memberType === 'observer') return true;
  if (prefs.permissionLevel === 'private' || prefs.comments === 'observers') return false;
  // With `selfJoin`, everybody in the workspace may edit the board without being a member of it.
  return !(prefs.permissionLevel === 'org' && prefs.selfJoin);
}
