import { Option } from 'commander';
import { integerFlag } from './flag-types.js';

export const JUMP_HOST = new Option(
  '--jump-host <host>',
  'reach every node through this instance, or through [USER@]HOST[:PORT]',
);
export const SSH_PORT = integerFlag('--ssh-port', "the nodes' SSH port (default: 22)", 1, 65_535);

/** Named as in `ConnectionOptions`. */
export const CONNECTION_FLAGS = [
  new Option('--ssh-user <user>', "try this user first (default: each node's own)"),
  SSH_PORT,
  JUMP_HOST,
  new Option(
    '--proxy-command <command>',
    'reach nodes through a command; it may use %h, %p, %r, {name}, {zone} and {project}',
  ),
  new Option('--iap', 'reach nodes through `gcloud compute start-iap-tunnel`'),
];
