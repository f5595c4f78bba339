import { reviveMachine } from '../../model/remedies.js';
import { excerpt } from '../../support/text.js';
import { failed, forEachMachine, ok } from './check.js';

export const notRunning = forEachMachine('not-running', (machine, { cluster }) => {
  if (machine.running) return ok('The machine is running.');
  const status = excerpt(machine.instance.status ?? 'unknown');
  return failed(`The machine is not running: its status is ${status}.`, reviveMachine(machine, cluster));
});
