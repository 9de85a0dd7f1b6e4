/**
 * Keeps a value for each property name, for objects that mostly have the same properties in the
 * same order. Comparing a name with the one last seen at its position is quicker than looking it
 * up.
 */
export class ByName<T> {
  readonly #all = new Map<string, T>();
  readonly #names: string[] = [];
  readonly #items: T[] = [];
  readonly #create: (name: string) => T;

  constructor(create: (name: string) => T) {
    this.#create = create;
  }

  get(name: string, position: number): T {
    const isKnown = position < this.#names.length && this.#names[position] === name;
    return isKnown ? this.#items[position]! : this.#lookUp(name, position);
  }

  #lookUp(name: string, position: number): T {
    const item = this.#all.get(name) ?? this.#create(name);
    this.#all.set(name, item);
    this.#names[position] = name;
    this.#items[position] = item;
    return item;
  }
}
