/**
 * Converts a ticket from the form that the tracker contract and the Trello double take to the fields of
 * `addIssue`.
 */
export function issueOfCard({ title, description, list, labels = [], criteria = [], comments }) {
  const body = [description, criteria.map((text) => `- [ ] ${text}`).join('\n')].filter(Boolean).join('\n\n');
  return { title, body, comments, labels: list ? [...labels, list] : labels };
}
