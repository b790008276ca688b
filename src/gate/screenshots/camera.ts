// A program of its own, built as dist/camera.cjs. It starts the project's preview and photographs its pages. It runs
// as a check does, because the preview and the pages are a ticket's code, and a sandbox's ports are closed from outside.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launch, type Browser, type Page } from 'puppeteer-core';
import { jobFile, stemOf, widths, type Job, type Width } from './job.ts';

const maxHeight = 4000;
const pollMs = 250;
const stillStyle =
  '*, ::before, ::after { animation: none !important; transition: none !important; caret-color: transparent !important }';

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect({ host: 'localhost', port, autoSelectFamily: true });
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** tflo stops the preview, like anything else that a check leaves running. */
async function startPreview({ run, startMs }: Job): Promise<string> {
  const port = await findFreePort();
  const env = { ...process.env, PORT: String(port), BROWSER: 'none', ELECTRON_RUN_AS_NODE: undefined };
  // Some development servers end when their standard input does, so it stays open.
  const preview = spawn(run.replaceAll('{port}', String(port)), { shell: true, env, stdio: ['pipe', 1, 2] });
  for (const deadline = Date.now() + startMs; !(await isListening(port)); await sleep(pollMs)) {
    if (preview.exitCode) throw new Error(`The preview exited with ${preview.exitCode} before it listened.`);
    if (Date.now() > deadline)
      throw new Error(`The preview did not listen on {port} within ${Math.round(startMs / 1000)} seconds.`);
  }
  return `http://localhost:${port}`;
}

/** A page has settled once three pictures in a row are the same. */
async function photograph(page: Page, url: string, width: Width, deadline: number) {
  await page.setViewport({ ...widths[width], isMobile: width === 'phone' });
  await page.emulateMediaFeatures([{ name: 'prefers-reduced-motion', value: 'reduce' }]);
  await page.setBypassCSP(true);
  page.on('dialog', (dialog) => void dialog.dismiss());
  const response = await page.goto(url, { timeout: 0 });
  if (response && response.status() >= 400) throw new Error(`answered with the status ${response.status()}`);
  // A page that polls its server is never idle, but may still stand still.
  await page.waitForNetworkIdle({ timeout: (deadline - Date.now()) / 3 }).catch(() => undefined);
  const pictures: Buffer[] = [];
  while (Date.now() < deadline) {
    // A development server may reload the page once it has bundled the dependencies.
    const picture = await takePicture(page, width).catch(() => undefined);
    if (picture && pictures.length >= 2 && pictures.slice(-2).every((each) => each.equals(picture))) {
      const text = await page.evaluate(
        '[document.body?.innerText, ...[...document.querySelectorAll("input, textarea")].map((each) => each.value)].join("\\n")',
      );
      return { picture, text: String(text) };
    }
    pictures.splice(0, pictures.length - 1);
    pictures.push(picture ?? Buffer.alloc(0));
    await sleep(pollMs);
  }
  throw new Error('never settled');
}

async function takePicture(page: Page, width: Width): Promise<Buffer> {
  await page.addStyleTag({ content: stillStyle });
  const height = Number(await page.evaluate('document.documentElement.scrollHeight'));
  const clip = { x: 0, y: 0, width: widths[width].width, height: Math.min(height, maxHeight) };
  return Buffer.from(await page.screenshot({ clip, captureBeyondViewport: true }));
}

async function savePage(browser: Browser, url: string, width: Width, stem: string, pageMs: number) {
  const context = await browser.createBrowserContext();
  try {
    const tooLate = sleep(pageMs + 1000).then(() => Promise.reject(new Error('never settled')));
    const taking = photograph(await context.newPage(), url, width, Date.now() + pageMs);
    const { picture, text } = await Promise.race([taking, tooLate]);
    await Promise.all([writeFile(`${stem}.png`, picture), writeFile(`${stem}.txt`, text)]);
  } catch (error) {
    const { message } = error as Error;
    await writeFile(`${stem}.problem`, /^[a-z]+ /.test(message) ? message : `did not load (${message})`);
  }
  await context.close();
}

async function main(folder: string): Promise<void> {
  const job = JSON.parse(await readFile(path.join(folder, jobFile), 'utf8')) as Job;
  const origin = await startPreview(job);
  const browser = await launch({
    executablePath: job.browser,
    pipe: true,
    userDataDir: await mkdtemp(path.join(folder, 'profile-')),
    args: [
      '--no-proxy-server',
      '--disable-quic',
      '--disable-component-update',
      ...(job.hasOwnSandbox ? [] : ['--no-sandbox']),
    ],
  });
  for (const [index, page] of job.pages.entries())
    for (const width of Object.keys(widths) as Width[])
      await savePage(browser, origin + page, width, path.join(folder, stemOf(index, width)), job.pageMs);
  await browser.close();
}

main(process.argv[2] ?? '').then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(`tflo: ${(error as Error).message}`);
    process.exit(1);
  },
);
