// One rater's answers to a study's page: kept in the browser as they are given, and saved as a file.

class Answers {
  constructor(header) {
    this.header = header;
    this.key = `lipshade study ${header.study} ${header.page}`;
    let stored = null;
    try {
      stored = JSON.parse(localStorage.getItem(this.key));
    } catch {
      // Storage is blocked. The tab's history still outlasts a reload.
    }
    this.state = stored ?? history.state ?? Answers.blank();
  }

  /** `rater` is random. It tells the files of two people apart, and shows which are one person's. */
  static blank() {
    const rater = [...crypto.getRandomValues(new Uint8Array(5))].map(x => x.toString(16).padStart(2, "0")).join("");
    return { rater, picks: [], place: 0, saves: 0 };
  }

  /** Returns whether the answers will outlast this tab. */
  keep(changes) {
    this.state = { ...this.state, ...changes };
    history.replaceState(this.state, "");
    try {
      localStorage.setItem(this.key, JSON.stringify(this.state));
      return true;
    } catch {
      return false;
    }
  }

  /** Returns the file's name. Scoring takes each rater's file with the most `saves`. */
  download() {
    this.keep({ saves: this.state.saves + 1 });
    const { rater, saves, picks } = this.state;
    const file = new Blob([JSON.stringify({ ...this.header, rater, saves, answers: picks })], { type: "application/json" });
    const download = `${this.header.study}-answers-${rater}.json`;
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
    return download;
  }
}
