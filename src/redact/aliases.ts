// Stable aliases for the names that say whose cluster it is.
import ipaddr from 'ipaddr.js';
import { escapeRegExp } from '../support/text.js';
import { REDACTED } from './secret.js';

const EMAIL = String.raw`(?:(?<![\w.+\\-])|(?<=\\[nrt]|\\u00\w\w))[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,8}\.[a-z]{2,12}(?![\w-]|\.\w)`;
const IPV4 = String.raw`(?:(?<![\d.])|(?<=\\u00\w\w|%[23]\w|\D\.))\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}(?!\d|\.\d)`;
const IPV6 = String.raw`(?<![\da-f:])2[\da-f]{3}:[\da-f]{0,4}(?::[\da-f]{0,4}){1,6}(?![\da-f])`;
/** systemd's units and OpenSSH's ciphers only look like addresses. */
const NO_EMAIL = new RegExp(
  String.raw`\.(service|socket|slice|scope|target|timer|mount|device|path)$|@(openssh\.com|libssh\.org)$|^${REDACTED}@`,
);
/** Google's health checks, IAP and DNS are the same for everyone, and explain much. */
const EVERYONES = /^(35\.191\.|130\.211\.[0-3]\.|35\.235\.2(4\d|5[0-5])\.|8\.8\.(8\.8|4\.4)$)/;

export class Aliases {
  /** From each real name to its alias. Addresses are added as they are met. */
  readonly mapping: Map<string, string>;
  readonly #pattern: RegExp;
  readonly #counts = { email: 0, ipv4: 0, ipv6: 0 };

  /** `addresses` are replaced even if they do not look public. */
  constructor(names: Iterable<[real: string, alias: string]>, addresses: Iterable<string>) {
    this.mapping = new Map(names);
    const longestFirst = [...this.mapping.keys()].sort((a, b) => b.length - a.length);
    // A name that could be a part of an ordinary word must stand by itself.
    const [plain, marked] = [true, false].map((isPlain) =>
      longestFirst
        .filter((name) => (name.length < 8 || /^(?:[a-z]+|\d+)$/.test(name)) === isPlain)
        .map(escapeRegExp)
        .join('|'),
    );
    const alone = plain && String.raw`(?:(?<![A-Za-z\d\\])|(?<=\\[nrt]|%2F))(?:${plain})(?![A-Za-z\d])`;
    this.#pattern = new RegExp(
      [`(${EMAIL})`, `(${IPV4}|${IPV6})`, marked && `(?<!\\\\)(?:${marked})`, alone].filter(Boolean).join('|'),
      'g',
    );
    for (const address of addresses) this.#aliasOfAddress(address);
  }

  readonly apply = (text: string): string =>
    text.replace(this.#pattern, (found, email?: string, address?: string) => {
      const known = this.mapping.get(found);
      if (known) return known;
      if (address) return isPublic(address) ? this.#aliasOfAddress(address) : found;
      if (email && NO_EMAIL.test(email)) return email.split('@').map(this.apply).join('@');
      return this.#add(found, `person-${++this.#counts.email}@example.com`);
    });

  /** The aliases are from ranges that are kept for tests and examples, so they are still addresses. */
  #aliasOfAddress(address: string): string {
    const known = this.mapping.get(address);
    if (known) return known;
    if (address.includes(':')) return this.#add(address, `2001:db8::${(++this.#counts.ipv6 % 65_536).toString(16)}`);
    const number = ++this.#counts.ipv4;
    return this.#add(address, `198.${18 + ((number >> 16) % 2)}.${(number >> 8) & 255}.${number & 255}`);
  }

  #add(real: string, alias: string): string {
    this.mapping.set(real, alias);
    return alias;
  }
}

function isPublic(address: string): boolean {
  return ipaddr.isValid(address) && ipaddr.parse(address).range() === 'unicast' && !EVERYONES.test(address);
}
