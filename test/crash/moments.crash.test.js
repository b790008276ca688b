import { atMoments, listPoints, sweep, withCutLines } from './cases.js';

const places = await listPoints();

sweep('kill -9 at random moments', atMoments(places, 200));
sweep('a journal line that is cut short', withCutLines(places.filter(({ name }) => name === 'passing')));
