// The browser's storage holds the answers, and every tab of the survey shows and changes that one copy.
const study = document.querySelector("main").dataset.study;
const inputs = [...document.querySelectorAll("input")];
const newRater = () => ({ rater: crypto.getRandomValues(new Uint32Array(2)).join("-"), chosen: {} });
let state = newRater();
let hasStorage = true;

// A browser may refuse storage to a file. The answers then last as long as the page, which says so.
function withStorage(use) {
  try {
    if (hasStorage) use(localStorage);
  } catch {
    hasStorage = false;
    document.querySelector("#forgetful").hidden = false;
  }
}

// Starts from what is stored, since another tab may have added to it.
function update(change) {
  withStorage((storage) => { state = JSON.parse(storage.getItem(study)) ?? state; });
  if (change) {
    change();
    withStorage((storage) => storage.setItem(study, JSON.stringify(state)));
  }
  for (const input of inputs) input.checked = state.chosen[input.name] === Number(input.value);
  document.querySelector("output").value = `${Object.keys(state.chosen).length} of ${inputs.length / 5} rated`;
}

// These are checkboxes, since a radio button cannot be cleared, and an arrow key meant to scroll would move it.
document.addEventListener("change", ({ target }) => update(() => {
  if (target.checked) state.chosen[target.name] = Number(target.value);
  else delete state.chosen[target.name];
}));

document.querySelector("#save").addEventListener("click", () => {
  update();
  const ratings = Object.entries(state.chosen).map(([name, rating]) => {
    const [playlist, caption, criterion] = name.split(" ");
    return { playlist: Number(playlist), caption: Number(caption), criterion, rating };
  });
  const answers = { study, rater: state.rater, saved_at: new Date(), ratings };
  const file = new Blob([JSON.stringify(answers)], { type: "application/json" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `answers-${state.rater}.json` });
  link.click();
});

document.querySelector("#restart").addEventListener("click", () => {
  if (confirm("Clear these answers, in every tab, for another rater? Save them first.")) update(() => { state = newRater(); });
});

for (const event of ["storage", "pageshow"]) addEventListener(event, () => update());
update();
