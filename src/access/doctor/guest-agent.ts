import type { Machine } from '../../dump/snapshot.js';
import type { Resource } from '../../gce/resources.js';
import { distinct, groupBy } from '../../support/collections.js';
import { DumpError } from '../../support/errors.js';
import { compareText, excerpt } from '../../support/text.js';
import { failed, ok, placeOf, unknown, word, type Check } from './verdict.js';

type Console = Resource<'serialPort'>;

/** The kernel's first words. */
const BOOT = 'Linux version ';
const FAILURE = /(?:error creating|failed to create) user\b.*/gi;

export const guestAgent: Check = (node, evidence) => {
  const { serial } = node;
  if (!serial) return undefined;
  const readConsole = `gcloud compute instances get-serial-port-output ${word(node.name)} ${placeOf(node, evidence)}`;
  if (serial instanceof DumpError) {
    const verdict = unknown('The serial console', serial, evidence);
    return { ...verdict, reason: verdict.reason.replace(node.name, 'the node') };
  }
  const { contents = '', start = '0' } = keepUserFailures(serial);
  const [failure] = contents.match(FAILURE) ?? [];
  if (failure) {
    return failed(
      `The serial console shows that the guest agent failed to create a user in the last boot: "${failure}"`,
      [
        '# Register the key for another user. To see all that the agent said:',
        `${readConsole} | grep -i -E 'guest.?agent|useradd'`,
      ],
    );
  }
  if (contents.includes(BOOT) || start === '0')
    return ok('The sampled serial consoles show no failure to create a user.');
  return {
    status: 'unknown',
    reason: 'The serial console no longer reaches back to the last boot.',
    remedy: [readConsole],
  };
};

/** Consoles echo boot scripts, which can hold secrets, so only what the check reads is kept and recorded. */
export function keepUserFailures({ contents = '', start }: Console): Console {
  const boot = contents.lastIndexOf(BOOT);
  const failures = distinct(contents.slice(Math.max(boot, 0)).match(FAILURE) ?? []).slice(0, 5);
  return { contents: [...(boot < 0 ? [] : [BOOT]), ...failures.map((line) => excerpt(line))].join('\n'), start };
}

/** The oldest and the newest running machine of each group, since a rolling update makes them differ. */
export function sampleForConsoles(machines: Machine[]): Machine[] {
  const running = machines.filter(({ instance }) => instance.status === 'RUNNING');
  return [...groupBy(running, ({ zone, group }) => `${zone}/${group}`).values()].flatMap((members) => {
    members.sort((a, b) => compareText(a.instance.creationTimestamp ?? '', b.instance.creationTimestamp ?? ''));
    return distinct([members[0], members.at(-1)]);
  });
}
