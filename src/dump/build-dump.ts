import type { Instance } from '../model/compute.js';
import { Deferred } from '../model/deferred.js';
import type { Dump, DumpedInstance, DumpFormat, DumpInstance } from '../model/dump.js';
import { formatDump } from '../model/format-dump.js';
import { addressesOf, type Machine } from '../model/node.js';
import { dumpedRoles } from '../model/roles.js';
import { yamlChunks } from '../model/yaml-writer.js';
import type { Snapshot } from './snapshot.js';
import { isLeftOut, withoutZeroValues } from './zero-values.js';

/** The document that kops would print, with its keys in kops' JSON order. */
export function buildDump(snapshot: Snapshot): Dump<DumpedInstance> {
  return documentOf(snapshot, (instance) => withoutZeroValues(instance) as DumpedInstance);
}

/** The text of `buildDump`, without a second copy of all the instances in memory. */
export function formatSnapshot(snapshot: Snapshot, format: DumpFormat): Iterable<string> {
  // YAML's writer leaves the zero values out as it goes, which spares even the copy of one.
  if (format === 'yaml')
    return yamlChunks(
      documentOf(snapshot, (instance) => instance),
      isLeftOut,
    );
  return formatDump(
    documentOf(snapshot, (instance) => new Deferred(() => withoutZeroValues(instance))),
    format,
  );
}

function documentOf<T>({ machines, subnets, vpc }: Snapshot, resourceOf: (instance: Instance) => T): Dump<T> {
  return withoutEmpty({
    resources: machines.map(({ instance }) => resourceOf(instance)),
    instances: machines.map(summarise),
    subnets: subnets.map((id) => ({ id })),
    vpc: vpc === undefined ? undefined : { id: vpc },
  });
}

export function summarise({ instance, sshUser }: Machine): DumpInstance {
  return withoutEmpty({
    name: instance.name,
    ...addressesOf(instance),
    roles: dumpedRoles(instance.labels),
    sshUser,
  });
}

function withoutEmpty<T extends object>(fields: T): T {
  const isEmpty = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as T;
}
