const PAGE = 5;
const MORE = 50;
const NAMED = 8; // matches of a search, and neighbours of a playlist
const REACH = 30; // pixels within which the pointer picks a playlist
// Unicode does not split these into a letter and an accent.
const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ŧ: "t", ı: "i", æ: "ae", œ: "oe", ß: "ss", þ: "th", ς: "σ" };

// Text without case, accents or quotes, and with one kind of dash.
function fold(text) {
  return text
    .replace(/['"`´‘’‚‛“”„‟′″ʻʼ«»‹›]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/\p{Pd}/gu, "-")
    .replace(/[^\0-\x7f]/g, (letter) => LETTERS[letter] ?? letter);
}

// Returns a function that gives the items whose text has every word of a query.
function searcher(items, textOf) {
  let texts;
  return (query) => {
    const words = fold(query).split(/\s+/).filter(Boolean);
    if (!words.length) return items;
    texts ??= items.map((item) => fold(textOf(item)));
    return items.filter((_, at) => words.every((word) => texts[at].includes(word)));
  };
}

const countOf = (found, all) => `${found.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`;

function setUpListing(listing) {
  const [input, order, count, list, more] = ["input", "select", "output", "ol", "button"].map((name) => listing.querySelector(name));
  const rows = [...list.children];
  const search = searcher(rows, (row) => row.textContent);
  let limit = PAGE;

  function show() {
    const found = search(input.value);
    const shown = (order?.selectedIndex ? [...found].reverse() : found).slice(0, limit);
    for (const row of shown) row.hidden = false;
    list.replaceChildren(...shown);
    list.hidden = !shown.length;
    count.textContent = countOf(found, rows);
    more.hidden = found.length <= limit;
  }
  listing.addEventListener("input", () => { limit = PAGE; show(); });
  more.addEventListener("click", () => { limit += MORE; show(); });
  show();
}

// The labels come largest genre first, and a smaller one gives way.
function hideOverlapping(labels) {
  const taken = [];
  for (const label of labels) {
    const box = label.getBoundingClientRect();
    const overlaps = taken.some((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom);
    label.style.visibility = overlaps ? "hidden" : "";
    if (!overlaps) taken.push(box);
  }
}

function setUpMap(section) {
  const [input, colours, count, matches, figure, map, tip, nearest] =
    ["input", "select", ".search output", ".matches", "figure", ".map", ".map output", ".nearest"].map((name) => section.querySelector(name));
  const dots = [...map.querySelectorAll("i")].map((node) => ({ node, x: parseFloat(node.style.left), y: parseFloat(node.style.top), ...node.dataset }));
  const search = searcher(dots, (dot) => `${dot.title} ${dot.genre} ${dot.which}`);
  let found = dots;

  function pointAt(dot) {
    map.querySelector(".pointed")?.classList.remove("pointed");
    tip.hidden = !dot;
    if (!dot) return;
    dot.node.classList.add("pointed");
    tip.textContent = dot.title;
    tip.dataset.more = [dot.which, dot.genre, dot.node.classList[0]].filter(Boolean).join(" · ");
    tip.style.left = `${dot.x}%`;
    tip.style.top = `${dot.y}%`;
    tip.style.transform = `translate(${dot.x > 50 ? "calc(-100% - 10px)" : "10px"}, -50%)`;
  }

  function buttonFor(dot) {
    const button = Object.assign(document.createElement("button"), { textContent: dot.title });
    button.dataset.more = [dot.which, dot.genre].filter(Boolean).join(" · ");
    return Object.assign(button, { onclick: () => choose(dot) });
  }

  function choose(dot) {
    pointAt(dot);
    const gap = (other) => Math.hypot(other.x - dot.x, other.y - dot.y);
    const near = dot ? dots.filter((other) => other !== dot).sort((a, b) => gap(a) - gap(b)).slice(0, NAMED) : [];
    for (const other of dots) other.node.classList.toggle("near", near.includes(other));
    nearest.hidden = !dot;
    nearest.firstChild.textContent = dot ? `Nearest on the map to “${dot.title}” (${dot.which})` : "";
    const hadFocus = nearest.contains(document.activeElement);
    nearest.lastChild.replaceChildren(...near.map(buttonFor));
    if (hadFocus) nearest.querySelector("button")?.focus({ preventScroll: true });
  }

  function dotUnder(event) {
    const box = map.getBoundingClientRect();
    let [closest, reach] = [null, REACH];
    for (const dot of found === dots ? dots : dots.filter(({ node }) => node.matches(".found, .near"))) {
      const gap = Math.hypot(box.left + (dot.x * box.width) / 100 - event.clientX, box.top + (dot.y * box.height) / 100 - event.clientY);
      if (gap < reach) [closest, reach] = [dot, gap];
    }
    return closest;
  }

  function find() {
    for (const { node } of found) node.classList.remove("found");
    found = search(input.value);
    const marked = found === dots ? [] : found;
    for (const { node } of marked) node.classList.add("found");
    map.classList.toggle("searched", found !== dots);
    count.textContent = countOf(found, dots);
    // The closest titles come first, and playlists that only their genre or id matches come last.
    const byTitle = searcher(marked, (dot) => dot.title)(input.value).sort((first, second) => first.title.length - second.title.length);
    const named = [...new Set([...byTitle, ...marked])].slice(0, NAMED);
    matches.replaceChildren(...named.map(buttonFor));
    choose(named[0]);
  }

  map.addEventListener("pointermove", (event) => pointAt(dotUnder(event)));
  map.addEventListener("click", (event) => choose(dotUnder(event)));
  input.addEventListener("input", find);
  colours.addEventListener("input", () => { figure.dataset.colours = colours.value; });
  new ResizeObserver(() => hideOverlapping(map.querySelectorAll("b"))).observe(map);
  find();
}

document.querySelectorAll(".listing").forEach(setUpListing);
document.querySelectorAll("#map:has(.map)").forEach(setUpMap);
