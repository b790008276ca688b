// Creates a board's labels, and adds them to cards or removes them.
import { createBoardLabel, getBoardLabels } from 'trello.js/boards';
import { addCardLabel, removeCardLabel } from 'trello.js/cards';
import * as z from 'zod';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isSameLabel, type EnsureLabelsOptions, type LabelSpec } from '../../model/labels.ts';
import { oneLine } from '../../support/text.ts';
import type { TrackerCall } from './http.ts';
import { fetchCard } from './reads.ts';
import { keepReadable, labelSchema, type TrelloLabel } from './schemas.ts';
import { requestJson } from './transport.ts';
import { applyWrites, changeCard } from './writes.ts';

type WantedLabel = Pick<LabelSpec, 'name' | 'colour'>;

/** The most labels that a board can have. */
const maxLabels = 1000;

const hasName = (name: string) => (label: { name: string }) => isSameLabel(label.name, name);

async function fetchLabels(call: TrackerCall, id: string): Promise<Result<TrelloLabel[]>> {
  const values = await requestJson(call, {
    resource: 'board',
    endpoint: (client) => getBoardLabels(client, { id, limit: maxLabels }),
    schema: z.array(z.unknown()),
  });
  return failed(values) ? values : keepReadable(labelSchema, values);
}

/** Trello allows two labels of one name, so the existing ones are read first. Its labels have no description. */
export async function ensureLabels(
  call: TrackerCall,
  id: string,
  wanted: readonly WantedLabel[],
  { isPreview }: EnsureLabelsOptions = {},
): Promise<Result<string[]>> {
  const distinct = wanted.filter(({ name }, index) => wanted.findIndex(hasName(name)) === index);
  const created = new Set<string>();
  const problem = await applyWrites(call, async () => {
    const labels = await fetchLabels(call, id);
    if (failed(labels)) return labels;
    const missing = distinct.filter(({ name }) => !labels.some(hasName(name)));
    for (const { name } of missing) created.add(name);
    if (isPreview) return [];
    return missing.map(
      ({ name, colour: color }) =>
        (client) =>
          createBoardLabel(client, { id, name, color }),
    );
  });
  return problem ?? [...created];
}

export async function addLabel(
  call: TrackerCall,
  boardId: string,
  id: string,
  name: string,
): Promise<Result> {
  const card = await fetchCard(call, id);
  if (failed(card)) return card;
  if (card.labels.some(hasName(name))) return undefined;
  const label = await findOrCreate(call, boardId, name);
  if (failed(label)) return label;
  return changeCard(call, id, ({ labels }) =>
    labels.some(hasName(name)) ? [] : [(client) => addCardLabel(client, { id, value: label.id })],
  );
}

async function findOrCreate(call: TrackerCall, boardId: string, name: string): Promise<Result<TrelloLabel>> {
  const find = async () => {
    const labels = await fetchLabels(call, boardId);
    return failed(labels) ? labels : labels.find(hasName(name));
  };
  const known = await find();
  if (known) return known;
  const created = await ensureLabels(call, boardId, [{ name, colour: 'sky' }]);
  if (failed(created)) return created;
  const cause = `Trello does not show the new label "${oneLine(name)}".`;
  return (await find()) ?? failure('network', cause, 'Try again, or create the label on the board.');
}

/** Removes every label of that name. */
export function removeLabel(call: TrackerCall, id: string, name: string): Promise<Result> {
  return changeCard(call, id, ({ labels }) =>
    labels
      .filter(hasName(name))
      .map((label) => (client) => removeCardLabel(client, { id, idLabel: label.id })),
  );
}
