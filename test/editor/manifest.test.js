import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { commandTable } from '../../src/editor/commands/table.ts';
import { conductorContextKeys } from '../../src/editor/conductor-wording.ts';
import { editorCommands } from '../../src/editor/advice.ts';
import { allActions } from '../../src/editor/ticket-actions.ts';
import { selectionTags } from '../../src/editor/views/board-rows.ts';

const root = path.resolve(import.meta.dirname, '../..');
const manifest = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
const { commands, menus, viewsWelcome, views, viewsContainers, configuration } = manifest.contributes;
const ids = commands.map(({ command }) => command);
const menuItems = Object.values(menus).flat();
const notAmong = (known, used) => used.filter((each) => !known.includes(each));

describe("the extension's manifest", () => {
  it('lists exactly the commands that are registered, all under tflo', () => {
    assert.deepEqual(
      ids.toSorted(),
      Object.keys(commandTable)
        .map((name) => `tflo.${name}`)
        .sort(),
    );
    assert.deepEqual(
      commands.filter(({ category }) => category !== 'tflo'),
      [],
    );
  });

  it('has a palette condition for every command', () => {
    const ruled = menus.commandPalette.filter(({ when }) => when).map(({ command }) => command);
    assert.deepEqual(ruled.sort(), ids.toSorted());
  });

  it('has every command that a menu, a welcome button or the panel runs', () => {
    const linked = viewsWelcome.flatMap(({ contents }) => contents.match(/(?<=command:)tflo\.\w+/g) ?? []);
    const used = [
      ...menuItems.map(({ command }) => command),
      ...linked,
      ...allActions.map((name) => `tflo.${name}`),
    ];
    assert.deepEqual(notAmong(ids, used), []);
  });

  it('has every command that advice points to, under the title that advice uses', () => {
    const listed = commands.map(({ command, title }) => `${command} ${title}`);
    const used = Object.values(editorCommands).map(([name, title]) => `tflo.${name} ${title}`);
    assert.deepEqual(notAmong(listed, used), []);
  });

  it('uses only context keys that are set', () => {
    const keys = [
      'isLoaded',
      'isSetUp',
      'hasTickets',
      'hasLoopToResume',
      ...Object.keys(conductorContextKeys([])),
      ...selectionTags.map((tag) => `selection.${tag}`),
      ...allActions.map((action) => `can.${action}`),
    ];
    const known = [...keys.map((key) => `tflo.${key}`), ...views.tflo.map(({ id }) => id)];
    const used = [...menuItems, ...viewsWelcome].flatMap(({ when }) => when.match(/tflo\.[\w.]+/g) ?? []);
    assert.deepEqual(notAmong(known, used), []);
  });

  it('lets no workspace say where a token is sent', () => {
    const scopes = ['trelloApiUrl', 'githubApiUrl'].map(
      (name) => configuration.properties[`tflo.${name}`].scope,
    );
    assert.deepEqual(scopes, ['machine', 'machine']);
  });

  it('activates only where tflo is used, and searches no folder to find out', () => {
    assert.deepEqual(
      manifest.activationEvents.filter((event) => /\*|onStartupFinished/.test(event)),
      [],
    );
  });

  it('names pictures that exist', () => {
    const icons = [manifest, ...views.tflo, ...viewsContainers.activitybar].map(({ icon }) => icon);
    assert.deepEqual(
      icons.filter((icon) => !existsSync(path.join(root, icon))),
      [],
    );
  });
});
