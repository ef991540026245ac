// Search that ignores case, accents and punctuation, so that "loreal" finds "L’Oréal" and "elf" finds "e.l.f.".

/** Whether `text` holds every word of `query`, in any order. An empty query matches everything. */
function matches(text, query) {
  const own = plainWords(text);
  // A word may run over spaces if it starts where one of the text's does: "semi-matte" finds "Semi Matte".
  const runsOn = (wanted, n) => wanted.startsWith(own[n]) && own.slice(n).join("").startsWith(wanted);
  return plainWords(query).every(wanted => own.some((word, n) => word.includes(wanted) || runsOn(wanted, n)));
}

// Letters that Unicode does not split into a base and an accent.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };

function plainWords(text) {
  return text
    .replace(/[^\p{L}\p{N}\p{M}\s]|[\u02b9-\u02bf]/gu, "") // the last are apostrophes that Unicode counts as letters
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/[^\0-\x7f]/g, letter => PLAIN_LETTERS[letter] ?? letter)
    .split(/\s+/)
    .filter(Boolean);
}
