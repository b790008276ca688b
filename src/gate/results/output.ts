import { stripVTControlCharacters } from 'node:util';
import { combine } from './combine.ts';
import { createDiagnosticReader } from './diagnostics.ts';
import { type Budget, Lane, type Stream } from './lane.ts';
import { createPaths } from './paths.ts';
import { bannerOf, createPrefixSplitter, hintOf } from './prefixes.ts';
import { runners } from './runners/all.ts';
import { saysThresholdMissed } from './thresholds.ts';
import type { Diagnostic, Place, TestResults } from './types.ts';

export interface OutputReader {
  onLine(line: string, stream: Stream): void;
  finish(): { tests: TestResults; diagnostics: Diagnostic[]; missedThreshold: boolean };
}

const maxLineLength = 4000;
const maxDiagnostics = 100_000;

/** Reads a check's output as it comes, whichever runners and linters it is from. */
export function createOutputReader(place: Place): OutputReader {
  const paths = createPaths(place);
  const budget: Budget = { names: 60_000_000, messages: 8_000_000, drafts: 30_000_000 };
  const split = createPrefixSplitter();
  const lanes = new Map<string, ReturnType<typeof readLane>>();
  const diagnostics: Diagnostic[] = [];
  const report = (found: Diagnostic) => void (diagnostics.length < maxDiagnostics && diagnostics.push(found));
  let missedThreshold = false;

  return {
    onLine(line, stream) {
      const { prefix, text } = split(clean(line));
      let reader = lanes.get(prefix);
      if (!reader) {
        const hint = hintOf(prefix);
        reader = readLane(new Lane(paths, budget, hint.name ?? '', hint), report);
        lanes.set(prefix, reader);
      }
      reader.onLine(text, stream);
      missedThreshold ||= saysThresholdMissed(text);
    },
    finish: () => ({
      tests: combine([...lanes.values()].flatMap((reader) => reader.finish())),
      diagnostics,
      missedThreshold,
    }),
  };
}

function readLane(lane: Lane, report: (found: Diagnostic) => void) {
  const readers = runners.map((create) => create(lane));
  const linters = {
    stdout: createDiagnosticReader(lane, report),
    stderr: createDiagnosticReader(lane, report),
  };
  const fromPrefix = lane.hint;
  return {
    onLine(text: string, stream: Stream) {
      const banner = bannerOf(text);
      if (banner) {
        lane.hint = { ...fromPrefix, ...banner };
        lane.dropTentative();
      }
      for (const reader of readers) reader.onLine(text, stream);
      linters[stream](text);
    },
    finish() {
      for (const reader of readers) reader.finish?.();
      return lane.runs;
    },
  };
}

/** Returns the line as a terminal would show it. A long line keeps its end, where a test's status often is. */
function clean(line: string): string {
  const short = line.length > maxLineLength ? line.slice(0, maxLineLength - 200) + line.slice(-200) : line;
  const text = (short.includes('\x1b') ? stripVTControlCharacters(short) : short).trimEnd();
  return text.slice(text.lastIndexOf('\r') + 1).replace(/[\u2028\u2029]/g, ' ');
}
