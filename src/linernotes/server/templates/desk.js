const $ = id => document.getElementById(id);
const STATES = {undescribed: "No description", stale: "Stale", moved: "Moved on since approval", approved: "Approved", described: "Described"};
const OPEN = ["undescribed", "stale", "moved"], ROWS_SHOWN = 150;
let queue, item, page, chosen = 0, pasted, ahead = {}, turn = Promise.resolve(), typing;
const done = [];

// Everything from a playlist enters the page here, as text.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) name.startsWith("on") ? made[name] = value : made.setAttribute(name, value);
  made.append(...children.filter(child => child));
  return made;
}
const say = (text, isBad) => Object.assign($("status"), {textContent: text, className: isBad ? "bad" : "quiet"});
const named = track => [track.artist, track.title].filter(part => part).join(" – ") || "Untitled";
const about = each => ({source: each.source, playlist_id: each.playlist_id, language: queue.language});
// Keys may come faster than answers, so each action waits for the one before it.
const inTurn = action => turn = turn.then(() => { $("sheet").ariaBusy = true; return action(); })
  .catch(error => say(error.message, true)).finally(() => $("sheet").ariaBusy = false);
// A key that decides counts only for the suggestions that were on the screen when it was pressed.
const press = (key, shown = page) => inTurn(() => isOffered(key) && (page === shown || !"ard".includes(key)) && KEYS[key]());

function ask(question, rows = 1) {
  const dialog = document.querySelector("dialog");
  $("question").textContent = question;
  $("confirm").textContent = rows > 1 ? "Ctrl+Enter" : "Enter";
  Object.assign($("answer"), {value: "", rows});
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise(answer => dialog.onclose = () => answer(dialog.returnValue && $("answer").value.trim()));
}

async function call(path, body) {
  const headers = {"Content-Type": "application/json", Authorization: `Bearer ${sessionStorage.token ?? ""}`};
  const reply = await fetch(`desk/${path}`, {headers, ...body && {method: "POST", body: JSON.stringify(body)}})
    .catch(() => { throw new Error("The server does not answer, so this may not be stored."); });
  if (reply.status === 401 && (sessionStorage.token = await ask("This desk needs the server's token."))) return call(path, body);
  const answer = await reply.json().catch(() => ({detail: "The server failed: see its log."}));
  if (!reply.ok) throw Object.assign(new Error(answer.detail), {status: reply.status});
  return answer;
}

function listed() {
  const words = $("search").value.toLowerCase().split(/\s+/), state = $("state").value, source = $("source").value;
  return queue.playlists.filter(each =>
    (state === "open" ? OPEN.includes(each.state) : [each.state, ""].includes(state)) && [each.source, ""].includes(source)
    && words.every(word => `${each.title ?? ""} ${each.playlist_id} ${each.owner ?? ""}`.toLowerCase().includes(word)));
}

function drawQueue() {
  const rows = listed(), start = Math.max(rows.indexOf(item) - ROWS_SHOWN / 2, 0);
  $("queue").replaceChildren(...rows.slice(start, start + ROWS_SHOWN).map(each =>
    element("li", {role: "option", "aria-selected": each === item, onclick: () => inTurn(() => open(each))}, each.title || each.playlist_id,
      element("small", {class: `state ${each.state}`}, `${STATES[each.state]} · ${each.source} · ${each.n_tracks} tracks`))));
  const selected = $("queue").querySelector("[aria-selected=true]");
  if (selected) $("queue").scrollTop = selected.offsetTop - $("queue").offsetTop - $("queue").clientHeight / 3;
  const count = states => queue.playlists.filter(each => states.includes(each.state)).length;
  Object.assign($("progress"), {max: count([...OPEN, "approved"]) || 1, value: count(["approved"])});
  $("left").textContent = `${count(OPEN)} to review`;
}

function drawCurrent() {
  const now = page.approved ?? page, faults = page.state === "stale" ? page.issues : [];
  const changes = ["left", "joined"].map(change => [change, (page.changes ?? []).filter(track => track.change === change)]);
  $("current").replaceChildren(now.description ? element("div", {class: `notice ${faults.length ? "failure" : ""}`},
    element("small", {}, page.approved ? `Approved as “${now.title}”` : "Published now"), element("p", {}, now.description),
    ...faults.map(each => element("p", {class: "bad"}, element("b", {}, each.claim), `: ${each.reason}`)),
    ...changes.filter(([, tracks]) => tracks.length).map(([change, tracks]) => {
      const atFault = track => faults.some(each => each.claim === track.artist);
      const first = tracks.sort((one, other) => atFault(other) - atFault(one)).slice(0, 4).map(named).join("; ");
      return element("small", {}, `${tracks.length} ${change} since: ${first}${tracks.length > 4 ? "…" : ""}`);
    })) : "");
}

function isOffered(key) {
  const stored = item && $("editor").hidden && page, offer = stored?.suggestions?.[chosen];
  const needs = {a: offer, r: offer, e: stored, d: ["stale", "moved"].includes(stored?.state), h: page, u: done.length};
  return !(key in needs) || needs[key];
}

function draw() {
  drawQueue();
  $("editor").hidden = true;
  $("body").hidden = !page;
  $("title").textContent = page ? page.title || page.playlist_id || "Your list" : item ? "This playlist cannot be shown" : "Nothing to review here";
  $("about").textContent = item ? [item.playlist_id, item.source, item.owner, STATES[item.state]].filter(part => part).join(" · ")
    : page ? "It is not stored. Copy what you like." : "Change the filters, or paste a list.";
  for (const button of $("actions").children) button.hidden = !isOffered(button.dataset.key);
  $("facts").replaceChildren(...(page?.facts ?? []).map(fact =>
    element("span", {title: `${fact.tracks} of ${fact.known} tracks, by ${fact.basis}`}, `${fact.name} ${Math.round(100 * fact.share)}%`)));
  if (!page) return;
  drawCurrent();
  $("tracks").replaceChildren(...page.tracks.map(track => element("li", {}, named(track))));
  $("suggestions").replaceChildren(page.fault ? element("p", {class: "bad"}, page.fault) : "", ...page.suggestions.map((each, at) =>
    element("div", {class: "card", role: "radio", "aria-checked": at === chosen, onclick: () => at === chosen || choose(at)},
      element("meter", {value: each.confidence, title: `Confidence ${each.confidence}`}), element("kbd", {}, String(at + 1)), " ",
      element("b", {}, each.title), element("p", {}, each.description), element("small", {}, each.evidence))));
}

function choose(at) {
  if (page?.suggestions[at]) chosen = at;
  draw();
}

async function open(next, hint) {
  const fetched = next && (!hint && ahead.item === next ? ahead.page : call("playlist", {...about(next), hint}));
  ahead = {};
  // One that has been deleted meanwhile is opened too, so that the editor can step past it.
  [page, item, chosen, pasted] = [await fetched?.catch(error => void say(error.message, true)), next, 0, null];
  if (page) Object.assign(item, {state: page.state}), page.hint = hint;
  draw();
  const rows = listed(), following = rows[rows.indexOf(item) + 1];
  if (following && following !== item) (ahead = {item: following, page: call("playlist", about(following))}).page.catch(() => {});
}

async function store(decided, fields) {
  const {stored_at} = await call("decide", {...about(decided), reviewer: $("reviewer").value || null, ...fields});
  for (const each of done) if (each.item === decided) each.seen = stored_at;
  return stored_at;
}

async function decide(decision, fields, state) {
  const rows = listed(), at = rows.indexOf(item);
  const stored_at = await store(item, {decision, seen: page.seen, ...fields}).catch(async error => {
    const draft = !$("editor").hidden && fields;
    if (error.status === 409) await open(item), draft && edit(draft);
    throw error;
  });
  done.push({item, stored_at, seen: stored_at});
  say(`${decision[0].toUpperCase()}${decision.slice(1)}: ${fields.title ?? item.playlist_id}`);
  [page.seen, item.state] = [stored_at, state ?? item.state];
  await (state ? open(rows[at + 1] ?? rows[at - 1]) : open(item, page.hint));
}

function edit(caption) {
  [$("new-title").value, $("new-description").value, $("editor").hidden] = [caption.title ?? "", caption.description ?? "", false];
  $("new-description").focus();
  $("editor").oninput();
}

const edited = () => ({title: $("new-title").value.trim(), description: $("new-description").value.trim()});
const offered = () => (({title, description, model}) => ({title, description, model, is_edited: false}))(page.suggestions[chosen]);
const step = by => listed()[listed().indexOf(item) + by] ?? item;

async function paste(text, hint) {
  if (text) [page, item, chosen, pasted] = [await call("paste", {text, hint, language: queue.language}), undefined, 0, text];
  draw();
}

const KEYS = {
  a: () => decide("approved", offered(), "approved"),
  r: () => decide("rejected", offered()),
  e: () => edit(item.state === "approved" ? page.approved : page.suggestions[chosen] ?? page),
  d: () => item.state === "moved" ? decide("approved", page.approved, "approved") : decide("dismissed",
    {title: page.title, description: page.description, dismissed_claims: page.issues.map(each => each.claim)}, page.approved ? "approved" : "described"),
  h: async () => {
    const hint = await ask("What should it say, or leave out? For example: for dinner, no jazz");
    if (hint) await (item ? open(item, hint) : paste(pasted, hint));
  },
  p: async () => paste(await ask("Paste a list, with an artist and a title on each line.", 10)),
  u: async () => {
    const last = done.at(-1);
    // It can be tried again if the server was away, but not if it refused.
    await store(last.item, {decision: "undone", undoes: last.stored_at, seen: last.seen}).catch(error => {
      if (error.status < 500) done.pop();
      throw error;
    });
    done.pop();
    ahead = {};
    await open(last.item);
    say(`Undone: ${last.item.title ?? last.item.playlist_id}`);
  },
  j: () => open(step(1)), k: () => open(step(-1)), 1: () => choose(0), 2: () => choose(1), 3: () => choose(2),
  "/": () => $("search").focus(),
  Escape: () => (draw(), $("sheet").focus()),
};

async function load(language = "") {
  queue = await call(`queue?language=${encodeURIComponent(language)}`);
  done.length = 0;
  const sources = [...new Set(queue.playlists.map(each => each.source))].sort();
  $("source").replaceChildren(new Option("All sources", ""), ...sources.map(name => new Option(name)));
  $("language").replaceChildren(...queue.rules.languages.map(name => new Option(name, name, false, name === queue.language)));
  $("language").hidden = queue.rules.languages.length < 2;
  await open(listed()[0]);
}

$("editor").oninput = () => {
  for (const [part, text] of Object.entries(edited())) {
    const most = queue.rules[`max_${part}_characters`];
    $(`${part}-length`).textContent = `${[...text].length}${most ? ` of ${most}` : ""}`;
  }
  clearTimeout(typing);
  const asked = typing = setTimeout(async () => {
    const problems = await call("check", {...about(item), ...edited()}).catch(error => [{text: error.message}]);
    if (asked === typing) $("problems").replaceChildren(...problems.map(each => element("small", {class: each.is_grave ? "bad" : ""}, each.text)));
  }, 200);
};
$("editor").onsubmit = event => {
  event.preventDefault();
  const caption = edited(), from = page.suggestions[chosen], editing = item;
  const origin = from && item.state !== "approved" && {model: from.model, is_edited: from.title !== caption.title || from.description !== caption.description};
  $("sheet").focus();
  inTurn(() => item === editing && decide("approved", {...caption, ...origin}, "approved"));
};
document.onkeydown = event => {
  const {target, key} = event, isTyping = target.matches("input, textarea, select");
  if (key === "Enter" && target.matches("textarea") && (target.rows < 10 || event.ctrlKey || event.metaKey) && !event.isComposing) {
    event.preventDefault();
    target.form.requestSubmit(target.form.querySelector(".primary"));
  } else if (key === "Enter" && ["search", "reviewer"].includes(target.id)) {
    $("sheet").focus();
    if (target.id === "search") inTurn(() => open(listed()[0]));
  } else if (Object.hasOwn(KEYS, key) && !target.closest("dialog") && (!isTyping || key === "Escape")) {
    // A held key must not approve a hundred playlists.
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    event.preventDefault();
    press(key);
  }
};
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => press(button.dataset.key);
$("search").oninput = drawQueue;
$("state").onchange = $("source").onchange = () => inTurn(() => open(listed()[0]));
$("language").onchange = () => inTurn(() => load($("language").value));
$("reviewer").value = localStorage.reviewer ?? "";
$("reviewer").oninput = () => localStorage.reviewer = $("reviewer").value;
inTurn(() => load());
