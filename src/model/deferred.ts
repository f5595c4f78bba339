/** An item of a JSON document's top-level list that is made when its turn comes to be written, and is garbage at once. */
export class Deferred {
  readonly make: () => unknown;

  constructor(make: () => unknown) {
    this.make = make;
  }
}

export function resolved(item: unknown): unknown {
  return item instanceof Deferred ? item.make() : item;
}
