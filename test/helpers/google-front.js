// Google's hosts on one loopback server with TLS, which a command can reach only through a loopback proxy.
import assert from 'node:assert/strict';
import { createVerify, generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { temporaryFolder } from './files.js';
import { listen, selfSigned, sendJson, startProxy } from './servers.js';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
export const ACCOUNT = {
  type: 'service_account',
  client_email: 'ci@example.com',
  private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
};
export const HOSTS = ['compute', 'oauth2', 'storage'].map((service) => `${service}.googleapis.com`);
const tls = await selfSigned([...HOSTS, 'iamcredentials.googleapis.com', 'localhost']);
export const SECRET = 'a secret & more';

function checkGrant(form) {
  if (!form.has('assertion')) return assert.equal(form.get('refresh_token') ?? form.get('subject_token'), SECRET);
  const [header, claims, signature] = form.get('assertion').split('.');
  assert.ok(createVerify('sha256').update(`${header}.${claims}`).verify(publicKey, signature, 'base64url'));
}

/** It issues tokens to `ACCOUNT` and for `SECRET`, unless `tokenFault(response)` gives true. `handle` answers all else. */
export async function startFront(t, handle, { tokenFault, keyFile = `\ufeff${JSON.stringify(ACCOUNT)}` } = {}) {
  const front = { tokens: 0 };
  const server = createServer(tls, async (request, response) => {
    if (request.url !== '/token') return handle(request, response);
    assert.match(request.headers['content-type'], /^application\/x-www-form-urlencoded/);
    checkGrant(new URLSearchParams(await text(request)));
    if (!(await tokenFault?.(response)))
      sendJson(response, 200, { access_token: `issued-${++front.tokens}`, expires_in: 3600 });
  });
  const port = await listen(t, server);
  const proxy = await startProxy(t, port);
  const folder = temporaryFolder(t, { 'key.json': keyFile, 'ca.pem': tls.cert });
  const env = {
    HTTPS_PROXY: proxy.url,
    NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem'),
    GOOGLE_APPLICATION_CREDENTIALS: join(folder, 'key.json'),
  };
  return Object.assign(front, { env, proxy, port, folder, server });
}
