const study = document.querySelector("main").dataset.study;
const inputs = [...document.querySelectorAll("input")];
const newRater = () => ({ rater: crypto.getRandomValues(new Uint32Array(2)).join("-"), chosen: {} });
let state = newRater();

// A browser may refuse storage to a file. The answers then last as long as the page.
function withStorage(use) {
  try { use(localStorage); } catch {}
}

function show() {
  for (const input of inputs) input.checked = state.chosen[input.name] === Number(input.value);
  document.querySelector("output").value = `${Object.keys(state.chosen).length} of ${inputs.length / 5} rated`;
  withStorage((storage) => storage.setItem(study, JSON.stringify(state)));
}

document.addEventListener("change", ({ target }) => {
  state.chosen[target.name] = Number(target.value);
  show();
});

document.querySelector("#save").addEventListener("click", () => {
  const ratings = Object.entries(state.chosen).map(([name, rating]) => {
    const [playlist, caption, criterion] = name.split(" ");
    return { playlist: Number(playlist), caption: Number(caption), criterion, rating };
  });
  const file = new Blob([JSON.stringify({ study, rater: state.rater, ratings })], { type: "application/json" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `answers-${state.rater}.json` });
  link.click();
});

document.querySelector("#restart").addEventListener("click", () => {
  if (confirm("Clear these answers for another rater? Save them first.")) {
    state = newRater();
    show();
  }
});

withStorage((storage) => { state = JSON.parse(storage.getItem(study)) ?? state; });
show();
