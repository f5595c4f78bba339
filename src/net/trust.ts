// Node trusts only its own list of authorities. kops, kubectl and gcloud also trust the system's, and those that
// their variables name, which is how a company's proxy comes to work for them.
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import {
  createSecureContext,
  rootCertificates,
  TLSSocket,
  type SecureContext,
  type SecureContextOptions,
} from 'node:tls';
import type { Environment } from '../support/environment.js';

const FILE_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE',
];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Trusts `options.ca` alone if that is given. As in Go, an authority need not be a root. */
export function secureContextFor(env: Environment, options: SecureContextOptions = {}): SecureContext {
  const secureContext = createSecureContext({ ...options, allowPartialTrustChain: true });
  // The documented `ca` would replace Node's list, and parsing all of that again takes longer than a request.
  const store = secureContext.context as { addCACert: (pem: string) => void };
  if (!options.ca) for (const pem of authoritiesBeyondNodes(env)) store.addCACert(pem);
  return secureContext;
}

/** Whether a connection that failed had come as far as the server's certificate. */
export function hasMetCertificate(socket: unknown): boolean {
  return socket instanceof TLSSocket && Boolean(socket.authorizationError);
}

function authoritiesBeyondNodes(env: Environment): string[] {
  const folders = (env.SSL_CERT_DIR ?? '').split(delimiter);
  const paths = [
    ...FILE_VARIABLES.flatMap((name) => env[name] ?? []),
    ...folders.flatMap((folder) => orNone(() => readdirSync(folder).map((name) => join(folder, name)))),
    ...SYSTEM_BUNDLES,
  ];
  const withoutLayout = (pem: string): string => pem.split(/\s+/).join('');
  const known = new Set(rootCertificates.map(withoutLayout));
  return paths
    .flatMap((path) => orNone(() => readFileSync(path, 'latin1').match(CERTIFICATE) ?? []))
    .filter((pem) => known.size < known.add(withoutLayout(pem)).size);
}

/** Go passes over what it cannot read too. A certificate that then fails says what to check. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
