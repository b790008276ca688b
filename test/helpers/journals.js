// Makes long or numerous journals by copying entries that tflo wrote, because running that many steps would
// be slow.
import { appendFileSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { writeFiles } from './scratch.js';

const journalOf = (project, id) => path.join(project.memory, 'tickets', id, 'transitions.jsonl');
const asLines = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');

/**
 * The state makes an entry several kilobytes long. Views read it from the end, so only the last entries get
 * one.
 */
const linesWithState = 300;

/** Makes a journal `count` lines long. Line N says "Note N", and each thousandth is a failed step. */
export function lengthenJournal(project, id, count) {
  const file = journalOf(project, id);
  const text = readFileSync(file, 'utf8');
  const { state, ...last } = JSON.parse(text.trimEnd().split('\n').at(-1));
  const added = [];
  for (let seq = last.seq + 1; seq <= count; seq++) {
    const event = seq % 1000 === 0 ? 'step-failed' : 'step-done';
    const line = { ...last, seq, event, from: last.to, message: `Note ${seq}` };
    added.push(seq > count - linesWithState ? { ...line, state } : line);
  }
  writeFileSync(`${file}.new`, text + asLines(added));
  renameSync(`${file}.new`, file);
}

export function appendToJournal(project, id, message) {
  const file = journalOf(project, id);
  const last = JSON.parse(readFileSync(file, 'utf8').trimEnd().split('\n').at(-1));
  appendFileSync(file, asLines([{ ...last, seq: last.seq + 1, event: 'step-done', message }]));
}

/**
 * Adds a ticket that ended long ago. It gets one copy of the `model` entry for each of `rounds`, with that
 * round's changes to the state.
 */
export function addFinished(project, model, id, ...rounds) {
  const entries = rounds.map(({ usage = {}, unreported, work, ...changes }, index) => {
    const steps = { developer: { ...model.state.steps.developer, usage, unreported } };
    const state = { ...model.state, steps, round: index + 1, ...changes };
    return { ...model, seq: index + 1, state: { ...state, work: { ...state.work, id, ...work } } };
  });
  writeFiles(project.memory, { [`tickets/${id}/transitions.jsonl`]: asLines(entries) });
  utimesSync(journalOf(project, id), Number(id), Number(id));
}
