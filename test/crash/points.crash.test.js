import { atPoint, listPoints, sweep } from './cases.js';

sweep('kill -9 at every fault point', (await listPoints()).map(atPoint));
