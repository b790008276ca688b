// Recognises files that a tool generated.

const generatedComment =
  /^[ \t]*(\/\/|\/?\*|#|<!--|""").*(@generated\b|\bgenerated\b.*\bdo not (edit|modify)|\b(auto-?|automatically )generated\b|\b(file|code|module)( (is|was|has been))? generated\b|(?<=^\W*)generated (by|using|with) )/im;
const standardComment = /^\W*(Code generated .*DO NOT EDIT|@generated\b)/;
const generatedPath =
  /\.min\.(js|css)$|\.(js|css|ts)\.map$|\.pb(\.gw)?\.go$|_pb2(_grpc)?\.pyi?$|(^|\/)node_modules\//;

function firstLines(text: string, count: number): string[] {
  return text.slice(0, 2000).split('\n', count);
}

export function hasGeneratedMark(text: string): boolean {
  return generatedComment.test(firstLines(text, 10).join('\n'));
}

/** A stricter test, for leaving a file out of a diff. People also write the looser marks by hand. */
export function isSurelyGenerated(path: string, text: string): boolean {
  return (
    generatedPath.test(path) ||
    firstLines(text, 5).some((line) => standardComment.test(line) && hasGeneratedMark(line))
  );
}
