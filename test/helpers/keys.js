import { generateKeyPairSync } from 'node:crypto';

const field = (bytes) => Buffer.concat([Buffer.from([0, 0, 0, bytes.length]), bytes]);

/** A fresh Ed25519 pair: the private key as PKCS#8, and the public key as an OpenSSH line. */
export function newKey() {
  const { privateKey } = generateKeyPairSync('ed25519');
  const point = Buffer.from(privateKey.export({ format: 'jwk' }).x, 'base64url');
  const blob = Buffer.concat([field(Buffer.from('ssh-ed25519')), field(point)]).toString('base64');
  return { private: privateKey.export({ type: 'pkcs8', format: 'pem' }), public: `ssh-ed25519 ${blob}` };
}

export const expiring = (key, date) => `${key} google-ssh {"userName":"ignored","expireOn":"${date}"}`;
