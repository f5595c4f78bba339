import { Option } from 'commander';
import { integerFlag } from './flag-types.js';

export const PRIVATE_KEY = new Option(
  '--private-key <file>',
  'the SSH key (default: $KUBE_SSH_KEY_PATH, else those in ~/.ssh and ssh-agent)',
);

export const KNOWN_HOSTS = new Option('--known-hosts <file>', 'refuse any host whose key is not in this file');

/** Named as in `ConnectionOptions`. */
export const CONNECTION_FLAGS = [
  new Option('--ssh-user <user>', "try this user first (default: each node's own)"),
  integerFlag('--ssh-port', "the nodes' SSH port (default: 22)", 1, 65_535),
  new Option('--jump-host <host>', 'reach every node through this instance, or through [USER@]HOST[:PORT]'),
  new Option(
    '--proxy-command <command>',
    'reach nodes through a command; it may use %h, %p, %r, {name}, {zone} and {project}',
  ),
  new Option('--iap', 'reach nodes through Identity-Aware Proxy'),
];
