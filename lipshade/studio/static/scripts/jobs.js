// Work that takes time, arranged so that the latest action wins.

import { say, showWork } from "./notices.js";

/** One job at a time. A new one cancels the one before, whose result and error are then never shown. */
export class Lane {
  #job = null;

  /** `work` gets an AbortSignal, which it must pass to its requests. Resolves to false if it fails. */
  run(label, work) {
    this.cancel();
    const job = (this.#job = { controller: new AbortController() }), { signal } = job.controller;
    showWork(this, label);
    job.done = new Promise(resolve => {
      signal.onabort = () => resolve(true);
      work(signal).then(() => resolve(true), error => {
        if (!signal.aborted) say(this, error.message);
        resolve(false);
      });
    }).finally(() => {
      if (this.#job !== job) return;
      this.#job = null;
      showWork(this);
    });
    return job.done;
  }

  /** Also takes this lane's message away. */
  cancel() {
    this.#job?.controller.abort();
    this.#job = null;
    showWork(this);
    say(this);
  }

  get running() {
    return this.#job !== null;
  }

  /** Waits for the running job and any that replace it. False if the last of those fails. */
  async settled() {
    let succeeded = true;
    while (this.#job) succeeded = await this.#job.done;
    return succeeded;
  }
}

const PATIENCE = 250; // milliseconds before a repaint shows a sign of work

/** Runs one call at a time, and once more if asked meanwhile, so that a dragged slider builds no queue. */
export function coalesced(label, work) {
  let running = null, stale = false;
  async function run() {
    while (stale) {
      stale = false;
      const timer = setTimeout(showWork, PATIENCE, run, label);
      await work().then(() => say(run), error => stale || say(run, error.message));
      clearTimeout(timer);
    }
    running = null;
    showWork(run);
  }
  return () => {
    stale = true;
    return (running ??= run());
  };
}
