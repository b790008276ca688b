// The extension host's longest task, with a small board and log and with large ones. Each size has an
// editor of its own, in which in-host.js does the measuring. The Trello double runs out here.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { startTrello } from '../../doubles/trello.js';
import { runInExtensionHost } from '../../helpers/editor/extension-host.js';
import { closeProjects, makeProject, ticketFile } from '../../helpers/project.js';
import { lengthenJournal } from '../../helpers/journals.js';
import { scratchFolder } from '../../helpers/scratch.js';

const sizes = { small: { cards: 500, lines: 10_000 }, large: { cards: 5000, lines: 100_000 } };
const limit = 10;

/** Seven in ten wait, as those are the ones that are ranked. */
function cardsOf(count) {
  const lists = [...Array(7).fill('To-Do'), 'In-Progress', 'In Review', 'Done'];
  const labels = [['bug', 'checkout'], ['urgent'], [], ['feature'], [], ['documentation'], ['blocked']];
  return Array.from({ length: count }, (_, index) => ({
    id: String(index + 1),
    title: `The total of basket ${index + 1} ignores its discount`,
    list: lists[index % lists.length],
    labels: labels[index % labels.length],
  }));
}

async function longestTasks(size) {
  const cards = cardsOf(size.cards);
  const files = cards
    .slice(1)
    .map(({ id, title, list, labels }) => [
      `tickets/${id}-total.md`,
      ticketFile({ title, front: `status: ${list}\nlabels: [${labels.join(', ')}]` }),
    ]);
  const project = await makeProject({ files: Object.fromEntries(files) });
  const trello = await startTrello({ cards });
  try {
    await project.expect(0, 'start --pick 1');
    lengthenJournal(project, '1', size.lines);
    const figures = path.join(scratchFolder('bench'), 'figures.json');
    const brief = JSON.stringify({ ...size, board: trello.shortLink, figures });
    const results = await runInExtensionHost({
      folder: project.dir,
      env: { ...project.env, ...trello.env, TFLO_BENCH: brief },
      testFiles: ['test/bench/editor/in-host.js'],
    });
    for (const { error } of results) if (error) throw error;
    return JSON.parse(readFileSync(figures, 'utf8'));
  } finally {
    await Promise.all([trello.close(), closeProjects()]);
  }
}

export async function measureHost() {
  const [small, large] = [await longestTasks(sizes.small), await longestTasks(sizes.large)];
  return Object.keys(small).map((name) => ({
    measure: `Host's longest task: ${name}`,
    small: small[name],
    large: large[name],
    unit: 'ms',
    limit,
  }));
}
