import assert from 'node:assert/strict';
import { commandLine, routeWords } from '../../src/api/use-cases/say.ts';

const routes = {
  start: [
    'start',
    'begin',
    'claim the next ticket',
    'Please start.',
    'could you take the next one?',
    "let's get started",
  ],
  'start --pick 42': ['start ticket 42', 'work on #042', 'claim ticket forty-two'],
  'dry-run': ['what should I work on', 'What should I work on next?', 'what’s next?', 'dry run'],
  resume: ['resume', 'where was I', 'Where was I?', 'carry on, please', 'pick up where we left off'],
  'resume flow-2': ['resume flow-2'],
  status: ['status', 'show state', 'STATUS?', "what's the status", 'can you show me the status?'],
  'status 7': ['status of ticket 7'],
  pause: ['stop', 'cancel', 'pause', 'stop the loop', 'Stop! Stop!', 'cancel this ticket', 'pause for now'],
  'pause 3': ['stop ticket 3'],
  abort: ['abort', 'release this ticket', 'give it back', 'I’d like to abort this one'],
  'abort 12': ['abort 12', 'release ticket #12', 'give ticket twelve back'],
  'loop 3': [
    'loop 3',
    'do three cycles',
    'loop three times',
    'start 3 tickets',
    'work through the next 3 tickets',
  ],
  'loop 1': ['do one cycle', 'loop once'],
  'loop 21': ['run twenty-one cycles'],
};

const questions = [
  [
    /what not to do/,
    ["don't abort", 'don’t stop', 'dont start', 'do not resume', 'never mind, no loop', 'no, stop'],
  ],
  [/Which one/, ['stop and abort', 'start, then loop 3', 'abort 1 and abort 2', 'loop 2; loop 3']],
  [/Do you want to run/, ['abort?', 'start?', 'loop 3?']],
  [/How many/, ['loop', 'please loop']],
  [/What should tflo do/, ['', 'please', 'make me a sandwich', 'release', 'start over', 'stop or abort']],
  [
    /What should tflo do/,
    ['what does abort do', 'should I start', 'how do I pause?', 'can I abort', 'why did it stop'],
  ],
  [
    /What should tflo do/,
    ['loop 0', 'loop -3', 'loop 2.5', 'loop 1,000', 'loop one hundred', 'loop constructor'],
  ],
  [
    /What should tflo do/,
    ['abort if the tests fail', 'start tomorrow', 'fix the stop button', 'start and delete main'],
  ],
];

describe('sentences for `tflo say`', () => {
  for (const [command, sentences] of Object.entries(routes)) {
    it(`map to ${command}`, () => {
      for (const words of sentences) assert.equal(commandLine(routeWords(words)), `tflo ${command}`, words);
    });
  }

  for (const [question, sentences] of questions) {
    it(`get one question back for "${sentences[0]}" and similar sentences`, () => {
      for (const words of sentences) {
        const routed = routeWords(words);
        assert.deepEqual(Object.keys(routed), ['question'], words);
        assert.match(routed.question, question, words);
        assert.equal(routed.question.match(/\?/g).length, 1);
      }
    });
  }

  it('get a question when there are too many to be a command', () => {
    assert.deepEqual(Object.keys(routeWords(`${'please '.repeat(300)}start`)), ['question']);
  });

  it('give a loop its count as a number', () => {
    assert.deepEqual(routeWords('do three cycles'), { command: 'loop', count: 3 });
  });
});
