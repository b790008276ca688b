/** The bundler inlines Markdown files, such as the prompts, as text. */
declare module '*.md' {
  const text: string;
  export default text;
}

/** The bundler puts the package's version here. */
declare const TFLO_VERSION: string;
