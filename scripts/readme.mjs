/**
 * Removes the README's pictures and relative links. The editor's details page loads pictures only over https,
 * never from the .vsix, and follows no relative link, so both would be broken there.
 */
export function withoutRelativeLinks(readme) {
  return readme
    .replace(/^!\[[^\]]*\]\((?!https:)[^)]*\)\n+/gm, '')
    .replace(/(?<!!)\[([^\]]*)\]\((?!https?:|#)([^)#]*)[^)]*\)/g, '$1 (`$2`)');
}
