// Lets tests import source that inlines Markdown files, as the bundler does.
import { register } from 'node:module';

register('./markdown-loader.mjs', import.meta.url);
