import { loadFailure, looksLikeTestFile } from '../cases.ts';
import { Excerpt, type Lane, Recent, type Run, type RunnerReader, type Stream } from '../lane.ts';
import { bannerOf } from '../prefixes.ts';

/** Before 10.5, mocha prints no heading for a crash. Only the stack frames that load files show it. */
const loadingFrame =
  /^ +at .*(?:loadFiles|formattedImport|requireOrImport|handleRequires).*[\\/]mocha[\\/]lib[\\/]/;

/** mocha stops at the first file that does not load, and prints the error without any totals. */
export function readMochaCrash(lane: Lane): RunnerReader {
  const recent = new Recent();
  const error = new Excerpt();
  let crash: { run: Run; stream: Stream } | undefined;

  function close(): void {
    if (!crash) return;
    const text = error.take();
    // A module may log a stack as it loads. If the tests then ran, nothing crashed.
    crash.run.isTentative = lane.runs.at(-1) !== crash.run && lane.runs.at(-1)?.state === 'ended';
    const files = lane.paths.mentioned(text, lane.hint).map(({ file }) => file);
    const failure = loadFailure('The test files', files.findLast(looksLikeTestFile));
    lane.explain(lane.add(crash.run, failure), text);
    crash = undefined;
  }

  return {
    onLine(text, stream) {
      if (crash && (crash.run.state === 'dropped' || bannerOf(text))) close();
      if (crash) return void (stream === crash.stream && error.add(text));
      const heading = /^.{0,3}Exception during run: (.*)$/.exec(text);
      if (heading || (stream === 'stderr' && loadingFrame.test(text))) {
        crash = { run: lane.begin(), stream };
        error.add(heading?.[1] ?? recent.take());
      } else if (stream === 'stderr') recent.add(text);
    },
    finish: close,
  };
}
