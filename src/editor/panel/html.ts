import { randomBytes } from 'node:crypto';

/**
 * Builds the panel's empty HTML page. A ticket's text arrives only in messages, and becomes only text nodes.
 * `source` is the origin from which the webview serves the extension's files.
 */
export function pageHtml({ source, script, style }: Record<'source' | 'script' | 'style', string>): string {
  const nonce = randomBytes(16).toString('hex');
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${source}`,
    `font-src ${source}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>tflo</title>
    <link rel="stylesheet" href="${style}" />
  </head>
  <body>
    <main></main>
    <script nonce="${nonce}" src="${script}"></script>
  </body>
</html>`;
}
