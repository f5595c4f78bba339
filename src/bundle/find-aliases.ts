// Finds the names that say whose cluster it is. A folder that kops wrote tells them only in passing.
import { blocksOf } from '../logs/blocks.js';
import { parseLine } from '../logs/record.js';
import { apiBalancerName, networkName } from '../cluster/names.js';
import { readFolderFile } from '../folder/read-file.js';
import type { LogFolder } from '../folder/reader.js';
import { isAddress } from '../model/node.js';
import { Aliases } from '../redact/aliases.js';
import { expectedFailure } from '../support/errors.js';

/** Public images and licences name Google's projects, and not the user's. */
const SIGNS = {
  project: [
    String.raw`\bprojects/([a-z\d][a-z\d-]{5,29})(?![\w-]|/global/(?:images|licenses))`,
    String.raw`\bgce://([a-z][a-z\d-]{5,29})/`,
    String.raw`\.c\.([a-z][a-z\d-]{5,29})\.internal`,
    String.raw`@([a-z][a-z\d-]{5,29})\.iam\.gserviceaccount`,
    String.raw`"project": "([\w.:-]+)"`,
  ],
  cluster: [
    String.raw`\b(?:api|kops-controller)\.internal\.([a-z\d-]+(?:\.[a-z\d-]+)+)`,
    String.raw`(?:--cluster-name=\\?"?|\b[Cc]lusterName: |kops\.k8s\.io/cluster"?: "?)([a-z\d-]+(?:\.[a-z\d-]+)+)`,
    String.raw`"cluster": \{\s+"name": "([\w.-]+)"`,
  ],
  machine: [
    String.raw`/zones/[a-z\d-]+/instances/([a-z][a-z\d-]+)`,
    String.raw`\bgce://[\w.:-]+/[a-z\d-]+/([a-z][a-z\d-]+)`,
    String.raw`kubernetes\.io/hostname"?: "?([a-z][a-z\d-]+)`,
  ],
  address: [String.raw`natIP"?: "?([\d.]+)`],
};
/** A long name is cut to fit in the names of its resources. A start of it this long still gives it away. */
const SHORTEST_TELLING_START = 20;
const NO_MACHINE = ['localhost', 'ubuntu', 'debian'];

export async function findAliases(folder: LogFolder, paths: string[], signal: AbortSignal): Promise<Aliases> {
  const found = {
    project: new Set<string>(),
    cluster: new Set<string>(),
    machine: new Set<string>(),
    address: new Set<string>(),
  };
  const patterns = Object.entries(SIGNS).flatMap(([kind, sources]) =>
    sources.map((source) => ({ names: found[kind as keyof typeof found], pattern: new RegExp(source, 'g') })),
  );
  for (const path of paths) {
    try {
      for await (const block of blocksOf(readFolderFile(folder.dir, path))) {
        signal.throwIfAborted();
        const text = block.bytes.toString('latin1');
        for (const { names, pattern } of patterns) for (const [, name = ''] of text.matchAll(pattern)) names.add(name);
        const [last, lastButOne] = block.linesBefore(block.bytes.length);
        for (const line of [last, lastButOne]) found.machine.add(parseLine(line?.text ?? '').host ?? '');
      }
    } catch (error) {
      // The copy leaves out a file that cannot be read, and says so.
      expectedFailure(error);
    }
  }
  for (const { name } of [...folder.nodes, ...(folder.manifest?.neverCreated ?? [])]) found.machine.add(name);

  const machines = [...found.machine].filter((name) => !isAddress(name)).map((name) => name.replace(/\..*/s, ''));
  const names = [
    ...numbered([...found.project], () => 'project'),
    ...numbered([...found.cluster], () => 'cluster').flatMap(([real, alias]) => spellings(real, `${alias}.example`)),
    ...numbered(
      machines.filter((name) => !NO_MACHINE.includes(name)),
      roleIn,
    ),
  ];
  return new Aliases(names, [...found.address].sort());
}

function numbered(names: string[], prefixOf: (name: string) => string): [string, string][] {
  return [...new Set(names)]
    .filter(Boolean)
    .sort()
    .map((name, index) => [name, `${prefixOf(name)}-${index + 1}`]);
}

/** Where there are no labels, the analysis tells a machine's role by its name. */
function roleIn(name: string): string {
  return /^(control-plane|master|bastion)/.exec(name)?.[0].concat('-machine') ?? 'machine';
}

function spellings(real: string, alias: string): [string, string][] {
  const [dashed = '', dashedAlias = ''] = [real, alias].map((name) => name.replaceAll('.', '-'));
  const starts = Array.from({ length: Math.max(dashed.length - SHORTEST_TELLING_START, 0) }, (_, index) =>
    dashed.slice(0, -1 - index),
  );
  return [
    ...[dashed, ...starts].map((start): [string, string] => [start, dashedAlias]),
    [networkName(real), networkName(alias)],
    [apiBalancerName(real), apiBalancerName(alias)],
    [real, alias],
  ];
}
