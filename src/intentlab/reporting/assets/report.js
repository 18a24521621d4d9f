"use strict";

const FILTERED_FROM = {withMenus: 4, otherwise: 9}; // rows
const PHONE = matchMedia("(max-width: 44rem)"); // as in report.css

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Numbers sort by value and before text. Empty cells go last in either direction.
function compare(a, b, direction) {
  if (!a || !b) return !a - !b;
  const [x, y] = [parseFloat(a), parseFloat(b)];
  if (isNaN(x) !== isNaN(y)) return isNaN(x) - isNaN(y);
  return direction * (isNaN(x) ? a.localeCompare(b) : x - y);
}

// The strictest reading of a typed word that some row has: a whole name such as move-ego-0-1, then a whole word within
// a name, then the start of a word that is still being typed. So "informative" never finds "uninformative".
function patternOf(word, texts) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const letter = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}\\p{N}]"; // of scripts that put spaces between words
  const [start, end] = [`(?<!${letter})`, `(?!${letter}|\\.\\d)`];
  const readings = [`${start}(?<![-.])${literal}${end}(?!-)`, start + literal + end, start + literal];
  const patterns = readings.map(reading => new RegExp(reading, "iu"));
  return patterns.find(pattern => texts.some(text => pattern.test(text))) ?? patterns[0];
}

// What a menu can pick a cell by: each of its statuses, or else its text.
function choicesIn(cell) {
  const statuses = [...cell.querySelectorAll(".status")];
  return (statuses.length ? statuses : [cell]).map(one => one.textContent).filter(Boolean);
}

function menuOf(rows, column) {
  const counts = new Map();
  for (const row of rows) {
    for (const choice of new Set(choicesIn(row.cells[column]))) counts.set(choice, (counts.get(choice) ?? 0) + 1);
  }
  const options = [...counts].sort().map(([choice, count]) => new Option(`${choice} (${count})`, choice));
  return element("select", {autocomplete: "off"}, new Option("any", ""), ...options);
}

// A table's filters and order are kept for as long as its tab is open, so that they survive a visit to a row's page.
function storeOf(box) {
  const key = `${location.pathname}#${box.id}`;
  return {
    read() { try { return JSON.parse(sessionStorage.getItem(key)); } catch { return null; } },
    write(state) { try { sessionStorage.setItem(key, JSON.stringify(state)); } catch { /* storage is turned off */ } },
  };
}

function enliven(box) {
  const body = box.querySelector("tbody"), rows = [...body.rows], heads = [...box.querySelectorAll("th")];
  const texts = rows.map(row => [...row.cells].map(cell => cell.textContent).join("\n"));
  const menus = box.dataset.menus.split(" ").filter(Boolean).map(column => [column, menuOf(rows, column)]);
  const search = element("input", {type: "search", placeholder: "Filter by words", ariaLabel: "Filter rows", autocomplete: "off"});
  const [count, clear] = [element("output"), element("button", {}, "Show all")];
  const store = storeOf(box);
  let order = null; // the column and the direction

  function update() {
    const words = search.value.match(/"[^"]+"|[^\s"]+/g) ?? [];
    const patterns = words.map(word => patternOf(word.replaceAll('"', ""), texts));
    rows.forEach((row, at) => {
      const picked = menus.every(([column, menu]) => !menu.value || choicesIn(row.cells[column]).includes(menu.value));
      row.hidden = !(picked && patterns.every(pattern => pattern.test(texts[at])));
    });
    const shown = rows.filter(row => !row.hidden).length;
    count.value = shown < rows.length ? `${shown} of ${rows.length} rows` : `${rows.length} rows`;
    clear.hidden = shown === rows.length;
    store.write({words: search.value, picks: menus.map(([, menu]) => menu.value), order});
  }

  function sort(column, direction) {
    order = [column, direction];
    heads.forEach(head => head.removeAttribute("aria-sort"));
    heads[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const text = row => row.cells[column].textContent;
    body.append(...[...body.rows].sort((a, b) => compare(text(a), text(b), direction)));
  }

  function setFilters(words, picks) {
    search.value = words;
    menus.forEach(([, menu], at) => { menu.value = picks[at] ?? ""; menu.selectedIndex = Math.max(menu.selectedIndex, 0); });
    update();
  }

  const short = cell => cell.cellIndex === 0 || cell.textContent.length < 8;
  box.classList.toggle("numbers", rows.every(row => [...row.cells].every(short))); // a phone fits more of those abreast
  for (const row of rows) {
    heads.forEach((head, column) => { row.cells[column].dataset.heading = head.textContent; });
    row.addEventListener("click", event => {
      if (!event.target.closest("a") && getSelection().isCollapsed) row.querySelector("a:not(.term)")?.click();
    });
  }
  heads.forEach((head, column) => head.addEventListener("click", () => {
    sort(column, order?.[0] === column ? -order[1] : 1);
    update();
  }));
  if (rows.length >= (menus.length ? FILTERED_FROM.withMenus : FILTERED_FROM.otherwise)) {
    const labelled = menus.map(([column, menu]) => element("label", {}, heads[column].textContent, " ", menu));
    box.prepend(element("div", {className: "filters", oninput: update}, search, ...labelled, count, clear));
    clear.addEventListener("click", () => { setFilters("", []); search.focus(); });
  }
  const kept = store.read();
  if (kept?.order && heads[kept.order[0]]) sort(...kept.order);
  setFilters(search.isConnected ? kept?.words ?? "" : "", search.isConnected ? kept?.picks ?? [] : []);
}

// A video of panels side by side would be tiny on a phone. There, each panel gets a copy that is cropped to it.
function stackPanels(film) {
  const first = film.querySelector("video"), panels = Number(film.style.getPropertyValue("--panels"));
  if (panels < 2) return;
  function arrange() {
    const stacked = PHONE.matches && first.videoHeight > 0;
    film.classList.toggle("stacked", stacked);
    while (first.nextSibling) first.nextSibling.remove();
    while (stacked && film.children.length < panels) {
      const copy = first.cloneNode();
      film.append(Object.assign(copy, {muted: true, autoplay: !first.paused, currentTime: first.currentTime}));
    }
    [...film.children].forEach((video, at) => Object.assign(video.style, {
      aspectRatio: stacked ? first.videoWidth / panels / first.videoHeight : "",
      objectPosition: stacked ? `${100 * at / (panels - 1)}% 0` : "",
    }));
  }
  function follow({type, target: leader}) {
    for (const video of film.children) {
      if (video === leader) continue;
      const apart = Math.abs(video.currentTime - leader.currentTime);
      if (apart > 0.15 && apart < leader.duration - 0.15) video.currentTime = leader.currentTime;
      if (type === "pause") video.pause();
      if (type === "play") video.play().catch(() => {}); // it was paused again before it began
    }
  }
  for (const type of ["play", "pause", "seeking"]) film.addEventListener(type, follow, true);
  first.addEventListener("loadedmetadata", arrange);
  PHONE.addEventListener("change", arrange);
  arrange();
}

// A term shows its meaning in place. Without this, its link leads to the list at the end of the page.
function explainInPlace(terms) {
  const note = element("dl", {className: "meaning", popover: "auto", role: "status"});
  if (!note.showPopover) return;
  document.body.append(note);
  for (const term of terms) {
    term.addEventListener("click", event => {
      event.preventDefault();
      note.replaceChildren(...document.getElementById(term.getAttribute("href").slice(1)).cloneNode(true).childNodes);
      note.showPopover();
      const place = term.getBoundingClientRect(), room = document.documentElement.clientWidth - note.offsetWidth - 16;
      const top = place.bottom + note.offsetHeight + 6 < innerHeight ? place.bottom + 6 : place.top - note.offsetHeight - 6;
      Object.assign(note.style, {top: `${scrollY + top}px`, left: `${Math.min(place.left, room)}px`});
    });
  }
}

if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
  for (const video of document.querySelectorAll("video[autoplay]")) Object.assign(video, {autoplay: false}).pause();
}
document.querySelectorAll(".table").forEach(enliven);
document.querySelectorAll(".film").forEach(stackPanels);
explainInPlace(document.querySelectorAll(".term"));
