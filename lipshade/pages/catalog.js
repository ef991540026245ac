// The catalogue's filter. It is kept in the address, so that it survives Back and a reload, and can be linked to.

const box = document.querySelector("search input");
const shades = [...document.querySelectorAll("section")].map(section => [section, section.firstChild.textContent]);

function filter() {
  let found = 0;
  for (const [section, text] of shades) {
    section.hidden = !matches(text, box.value);
    found += !section.hidden;
  }
  const query = box.value.trim();
  const count = found ? `${found} of ${shades.length}` : `No shade matches “${query}”.`;
  document.querySelector("search p").textContent = query ? count : "";
}

function restore() {
  box.value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
  filter();
}

box.addEventListener("input", () => {
  filter();
  history.replaceState(null, "", `#${new URLSearchParams({ filter: box.value })}`);
  scrollTo(0, 0);
});
addEventListener("hashchange", restore);
addEventListener("pageshow", restore);
restore(); // at once too, so that the browser returns to the same place in the filtered list
