const PAGE = 20;
const REACH = 30; // pixels within which the pointer picks a playlist

function showTitlesOnMap(map) {
  const label = map.querySelector("output");
  const dots = [...map.querySelectorAll("i")];
  const place = (dot) => [parseFloat(dot.style.left), parseFloat(dot.style.top)];

  function point(event) {
    const box = map.getBoundingClientRect();
    let nearest = null;
    let reach = REACH;
    for (const dot of dots) {
      const [x, y] = place(dot);
      const gap = Math.hypot(box.left + (x * box.width) / 100 - event.clientX, box.top + (y * box.height) / 100 - event.clientY);
      if (gap < reach) [nearest, reach] = [dot, gap];
    }
    map.querySelector(".pointed")?.classList.remove("pointed");
    label.hidden = !nearest;
    if (!nearest) return;
    const [x, y] = place(nearest);
    nearest.classList.add("pointed");
    label.textContent = nearest.dataset.title;
    label.style.left = `${x}%`;
    label.style.top = `${y}%`;
    label.style.transform = `translate(${x > 50 ? "calc(-100% - 10px)" : "10px"}, -50%)`;
  }
  map.addEventListener("pointermove", point);
  map.addEventListener("pointerdown", point);
}

function searchCaptions(section) {
  const [input, count, more] = ["input", "output", "button"].map((name) => section.querySelector(name));
  const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const rows = [...section.querySelectorAll("li")].map((row) => ({ row, text: fold(row.textContent) }));
  let limit = PAGE;

  function show() {
    const words = fold(input.value).split(/\s+/);
    let found = 0;
    for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word)) || ++found > limit;
    count.textContent = `${found} of ${rows.length} playlists`;
    more.hidden = found <= limit;
  }
  input.addEventListener("input", () => { limit = PAGE; show(); });
  more.addEventListener("click", () => { limit += 5 * PAGE; show(); });
  show();
}

document.querySelectorAll(".map").forEach(showTitlesOnMap);
document.querySelectorAll("#captions:has(input)").forEach(searchCaptions);
