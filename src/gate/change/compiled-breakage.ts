// Breaks the source of compiled languages so that it still compiles, and fails only when it runs. A test
// command therefore gets past its compiler, and shows whether its tests use what was compiled.
import { spanOfMatch } from '../lines.ts';
import { readSource, type Language } from './source.ts';

export const breakageMessage = 'tflo broke this file on purpose';
const message = `"${breakageMessage}"`;

/** A breaker leaves a file with no code to run unchanged. */
export type Breaker = [name: RegExp, breakText: (text: string) => string];

/**
 * Returns a function that inserts `lines` after each match, outside comments and strings. `$1` in `lines`
 * stands for the match's first group.
 */
export const insertAfter = (place: RegExp, language: Language, lines: string) => (text: string) => {
  let [result, start] = ['', 0];
  for (const match of readSource(text, language).code.matchAll(place)) {
    const { end } = spanOfMatch(match);
    result += text.slice(start, end) + lines.replaceAll('$1', match[1] ?? '');
    start = end;
  }
  return result + text.slice(start);
};

/** Matches parentheses with what they hold, up to four deep. */
const parentheses = [1, 2, 3].reduce((inner) => String.raw`\((?:[^()]|${inner})*\)`, String.raw`\([^()]*\)`);
/** Matches the rest of a declaration before its body, in a language where a line break may end it. */
const heading = String.raw`(?:[^\n(){}=;]|${parentheses}|\n(?<=[:,]\r?\n)|\n(?=\s*(?:[{:(]|(?:extends|with|where)\b)))*`;
const inBraces = (place: string, lines: string) => insertAfter(new RegExp(place, 'g'), 'braces', lines);

const cFailingCode = `
#ifndef TFLO_BROKEN
#define TFLO_BROKEN
__attribute__((constructor)) static void tflo_broken(void) { __builtin_puts(${message}); __builtin_exit(1); }
#endif
`;
const definesFunctions = (header: string) =>
  /\)[^;{]*\{|#\s*define \w+\(/.test(readSource(header, 'braces').code);

const rustFunction = /(?<!\bconst (?:unsafe )?)\bfn \w+(?:[^;{[]|\[[^\]]*\])*\{(?:\s*#!\[.*\])*/g;
const javaClass = String.raw`(?<![.\w])(?:class \w+|record \w+ *[(<])[^;{]*\{`;

const kotlinError = `throw kotlin.Error(${message})`;
const breakKotlinClasses = inBraces(
  String.raw`\b(?<!(?:enum|annotation|expect) |::)(?:class|object)\b${heading}\{`,
  ` init { if (true) ${kotlinError} };`,
);
/** An enum or an interface can have no such `init` block, but its functions can fail. */
const breakKotlinFunctions = inBraces(
  String.raw`\bfun\b(?! interface)${heading}\{(?!\s*contract\b)`,
  ` if (true) ${kotlinError};`,
);
/** A file's properties are set when one of its top-level functions is first called. */
const breakKotlin = (text: string) =>
  `${breakKotlinFunctions(breakKotlinClasses(text))}\nprivate val tfloBroken: Any = run { if (true) ${kotlinError} }\n`;

const scalaError = `if (true) throw new _root_.java.lang.Error(${message})`;
const scalaClass = String.raw`(?<![.\w])(?:class|object|trait) (?!.*\bextends Any)${heading}`;
const breakScalaBraces = inBraces(String.raw`${scalaClass}\{(?:\s*\w+(?::[^=\n]*)? *=>)?`, ` ${scalaError};`);
const breakScalaIndented = inBraces(
  String.raw`${scalaClass.replace('[:,]', ',')}:\s*\n( +)(?:\w+(?::[^=\n]*)? *=>\s*\n +)?`,
  `${scalaError}\n$1`,
);
/** Only Scala 3 allows functions and values outside classes. Two files may not give such a value one name. */
const breakScala = (text: string) =>
  breakScalaIndented(breakScalaBraces(text)) +
  (/^(def|extension) /m.test(text) ? `\nprivate val tfloBroken${text.length} = ${scalaError}\n` : '');

const cSharpError = `throw new global::System.Exception(${message});`;
/** A class has only one static constructor, and another part of a partial class may hold it. */
const breakCSharpClasses = inBraces(
  String.raw`\b(?<!partial (?:record )?)(?:class|struct|record) (?!where\b|class\b|struct\b|in\b)(\w+)\b(?![^]*\bstatic \1\s*\()[^;{=]*\{`,
  ` static $1() { ${cSharpError} }`,
);
const breakCSharpMethods = inBraces(
  String.raw`\b(?:public|internal|protected|private|static) (?![^(]*\b(?:class|struct|record) )[^;{}=(]*${parentheses}\s*\{`,
  ` if (global::System.DateTime.Now.Year > 0) ${cSharpError}`,
);

const dartError = `if (DateTime.now().year > 0) throw ${message};`;
const breakDartBlocks = inBraces(
  String.raw`(?<!\s)(?<!\b(?:switch|if|for))\s*(?<=[\w>]\s*)(?:${parentheses}|\bget \w+)\s*(?:a?sync\*?\s*)?\{`,
  ` ${dartError}`,
);
const breakDartArrows = inBraces('=>', ` DateTime.now().year > 0 ? throw ${message} :`);

/** Matches a function's clause or guard up to its `=`. What follows must keep its column. */
const haskellClause =
  /^(?!(?:data|type|newtype|class|instance|deriving|pattern)\b)(?:[a-z_]| +\| )(?:(?!--|::)[^\n"{])*?\s=(?=\s)/gm;
const breakHaskell = (text: string) =>
  text.replace(
    haskellClause,
    (head) => `${head} if True then error ${message} else\n${' '.repeat(head.length)}`,
  );

/** Elixir's compiler calls some of a project's functions and macros, so they work until the tests start. */
const elixirError = `((Code.can_await_module_compilation?() && !Process.whereis(ExUnit.Server)) || raise(${message}))`;
const elixirHead = String.raw`^ *def(?:macro)? [\w?!]+(?:${parentheses}|(?=[ ,]))[^\n#]*?`;
const breakElixir = (text: string) =>
  text
    .replace(new RegExp(`${elixirHead} do$`, 'gm'), `$&\n${elixirError}`)
    .replace(new RegExp(String.raw`${elixirHead},\s+do:`, 'gm'), `$& ${elixirError} &&`);

const erlangClause = new RegExp(String.raw`^[a-z]\w*${parentheses}(?:\s+when\b[^%]*?)?\s*->`, 'gm');

export const compiledBreakers: Breaker[] = [
  [/\.go$/, (text) => `${text}\nfunc init() { panic(${message}) }\n`],
  [/\.rs$/, insertAfter(rustFunction, 'rust', ` if true { panic!(${message}); }`)],
  [/\.(c|cc|cpp|cxx|mm)$/, (text) => text + cFailingCode],
  // A header that only declares things may be used with a library that was built from another copy.
  [/\.(h|hpp)$/, (text) => (definesFunctions(text) ? text + cFailingCode : text)],
  [/\.(java|groovy)$/, inBraces(javaClass, ` static { if (true) throw new java.lang.Error(${message}); }`)],
  [/\.kt$/, breakKotlin],
  [/\.scala$/, breakScala],
  [/\.cs$/, (text) => breakCSharpClasses(breakCSharpMethods(text))],
  [/\.dart$/, (text) => breakDartArrows(breakDartBlocks(text))],
  [/\.swift$/, inBraces(String.raw`(?<![.\w])(?:func|init)\b${heading}\{`, ` fatalError(${message});`)],
  [/\.hs$/, breakHaskell],
  [/\.ex$/, breakElixir],
  [/\.erl$/, (text) => text.replace(erlangClause, `$& erlang:halt(${message}),`)],
  [/\.ml$/, (text) => `${text}\nlet () = Stdlib.prerr_endline ${message}; Stdlib.exit 1\n`],
];
