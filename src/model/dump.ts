/** The document that `kops toolbox dump` prints. Keys that would be empty are left out. */
export interface Dump {
  /** The cloud's own objects. On GCE, each instance's Compute `Instance`, in the order of `instances`. */
  resources?: unknown[];
  instances?: DumpInstance[];
  /** Never written for GCE. */
  loadBalancers?: { name?: string; dnsName?: string }[];
  subnets?: { id?: string; zone?: string }[];
  vpc?: { id?: string };
}

export interface DumpInstance {
  name: string;
  publicAddresses?: string[];
  privateAddresses?: string[];
  /** Clusters made by an older kops have `""` for each role. */
  roles?: string[];
  /** Absent when the boot disk's image is not known. */
  sshUser?: string;
}

export type DumpFormat = 'yaml' | 'json';
