// Steps through a study's questions, one at a time, to the last screen, which saves the answers.

const part = selector => document.querySelector(selector);
const answers = new Answers(header);
const form = part("form");
const questions = [...form.querySelectorAll("fieldset")];

function show(changes) {
  part("#forgetful").hidden = answers.keep(changes);
  const { place, picks } = answers.state;
  const asking = place < questions.length;
  questions.forEach((question, n) => {
    question.hidden = n !== place;
    for (const choice of question.elements) choice.checked = Number(choice.value) === picks[n];
  });
  part("section").hidden = asking;
  part("output").value = asking ? `${place + 1} of ${questions.length}` : "Done";
  part("#back").disabled = place === 0;
  part("#next").disabled = place >= picks.length;
  part("[role=status]").textContent = "";
}

function step(by) {
  show({ place: answers.state.place + by });
  const question = questions[answers.state.place];
  (question ? question.querySelector(":checked") ?? question.elements[0] : part("#save")).focus();
}

form.addEventListener("change", event => {
  const picks = [...answers.state.picks];
  picks[answers.state.place] = Number(event.target.value);
  show({ picks });
});
form.addEventListener("submit", event => event.preventDefault());
form.addEventListener("keydown", event => {
  if (event.key !== "Enter" || event.target.type !== "radio") return;
  event.preventDefault(); // or the same press would also click Save
  part("#next").click();
});
part("#back").addEventListener("click", () => step(-1));
part("#next").addEventListener("click", () => step(1));
part("#save").addEventListener("click", event => {
  if (event.detail > 1) return; // the second half of a double click
  part("[role=status]").textContent = `Saved as ${answers.download()}. Thank you.`;
});
part("#restart").addEventListener("click", () => {
  if (confirm("Clear these answers? Save them first, if you have not.")) show(Answers.blank());
});
new ResizeObserver(() => fitTiles(form, questions[0].children.length)).observe(form);
show({});
