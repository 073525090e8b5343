import { expect, it } from 'vitest';
import { Workspace } from '../../../test/support/workspace.ts';
import { drainsBattery } from './battery.ts';

const battery = (status) => ({ 'BAT0/type': 'Battery\n', 'BAT0/status': `${status}\n` });
const mains = (online) => ({ 'AC/type': 'Mains\n', 'AC/online': `${online}\n` });

it.each([
  ['an unplugged laptop', { ...battery('Discharging'), ...mains(0) }, true],
  ['a charging one', { ...battery('Charging'), ...mains(1) }, false],
  ['one whose charger cannot keep up', { ...battery('Discharging'), ...mains(1) }, false],
  ['a desktop with a wireless mouse', { ...battery('Discharging'), 'BAT0/scope': 'Device\n' }, false],
  ['a server', {}, false],
])('reads %s', (_, files, expected) => {
  expect(drainsBattery(new Workspace().write(files).folder)).toBe(expected);
});
