// Fields whose text the server must read first. What is typed counts even if Enter is never pressed.

import { askJson } from "./api.js";
import { Lane } from "./jobs.js";

const fields = [];

export class TypedField {
  #lane = new Lane();
  #unread = false;
  #value;

  /**
   * `given()` is what to send for the attribute `name`, and `apply` gets the server's reading of it.
   * `isPlain(value)` says that it needs no reading, and so is applied as it is typed.
   */
  constructor(input, name, { given, isPlain, apply }) {
    Object.assign(this, { input, name, given, apply });
    input.addEventListener("input", () => {
      this.#forget();
      if (isPlain(given())) apply(given());
      else this.#unread = true;
    });
    input.addEventListener("change", () => this.commit());
    input.addEventListener("blur", () => this.commit());
    fields.push(this);
  }

  /** Shows the attribute's value, unless that would disturb the typing. */
  show(value) {
    this.#value = value;
    if (!this.#unread && this.given() !== value) this.input.value = value ?? "";
  }

  /** Resolves to false if the text is refused. */
  commit() {
    if (!this.#unread || this.#lane.running) return this.#lane.settled();
    return this.#lane.run("", async signal => {
      const read = await askJson("lipstick", { body: { color: null, [this.name]: this.given() }, signal }).catch(error => {
        if (!signal.aborted) this.input.ariaInvalid = true;
        throw error;
      });
      this.#unread = false;
      this.input.ariaInvalid = null;
      this.apply(read[this.name]);
    });
  }

  drop() {
    this.#forget();
    this.show(this.#value);
  }

  #forget() {
    this.#lane.cancel();
    this.#unread = false;
    this.input.ariaInvalid = null;
  }
}

export const commitTyped = async () => (await Promise.all(fields.map(field => field.commit()))).every(Boolean);
export const dropTyped = () => fields.forEach(field => field.drop());
