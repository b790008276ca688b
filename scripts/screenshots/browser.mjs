import { chromium } from 'playwright-core';
import { findChromium } from '../../test/helpers/editor/ensure.js';

/** Opens a Chromium that cannot reach any host. */
export function openBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
}
