// All that is here is an extra: the report reads without it.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

function slide(slider) {
  const steps = JSON.parse(slider.dataset.steps);
  const input = slider.querySelector("input");
  const show = () => {
    for (const output of all("output", slider)) output.textContent = steps[input.value][output.dataset.at];
    input.setAttribute("aria-valuetext", steps[input.value][0]);
  };
  input.addEventListener("input", show);
  slider.querySelector("button")?.addEventListener("click", () => {
    input.value = input.defaultValue;
    show();
  });
  show();
  slider.hidden = false;
}

function giveValues(chart) {
  const series = JSON.parse(chart.dataset.values).map(([name, labels, rows], at) =>
    rows.map(([x, y, ...values]) => ({ name, labels, values, x, y, series: at })));
  const points = series.flat();
  if (!points.length) return;
  // The browser's own tooltips would cover ours.
  for (const title of all("title", chart)) title.remove();
  const ring = add(chart.parentNode, "span", { className: "ring", hidden: true });
  const readout = add(chart.parentNode, "div", { className: "readout" });
  readout.setAttribute("role", "status");
  const scale = () => chart.getBoundingClientRect().width / chart.viewBox.baseVal.width;
  const nearest = (among, x, y) =>
    among.reduce((a, b) => (Math.hypot(b.x - x, b.y - y) < Math.hypot(a.x - x, a.y - y) ? b : a));
  let shown;

  function show(point) {
    if (point === shown) return;
    shown = point;
    ring.hidden = !point;
    readout.replaceChildren();
    if (!point) return;
    if (point.name) add(readout, "b", { textContent: point.name });
    point.values.forEach((value, at) => {
      const line = add(readout, "p", { textContent: point.labels[at] && `${point.labels[at].trim()}: ` });
      add(line, point.labels[at] ? "b" : "span", { textContent: value });
    });
    const [x, y] = [point.x * scale(), point.y * scale()];
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    readout.style.left = 0;
    const { offsetWidth: width, offsetHeight: height } = readout;
    readout.style.left = `${Math.max(0, Math.min(x - width / 2, chart.parentNode.clientWidth - width))}px`;
    readout.style.top = `${y - height < 0 ? y + 16 : y - height - 16}px`;
  }

  function follow(event) {
    const box = chart.getBoundingClientRect();
    show(nearest(points, (event.clientX - box.left) / scale(), (event.clientY - box.top) / scale()));
  }

  function press(event) {
    const from = shown ?? points[0];
    const along = (step) => points[shown ? (points.indexOf(from) + step + points.length) % points.length : 0];
    const across = (step) =>
      series.length > 1 ? nearest(series.at((from.series + step) % series.length), from.x, from.y) : along(step);
    const moves = {
      ArrowRight: () => along(1),
      ArrowLeft: () => along(-1),
      ArrowDown: () => across(1),
      ArrowUp: () => across(-1),
      Home: () => series[from.series][0],
      End: () => series[from.series].at(-1),
      Escape: () => null,
    };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    show(moves[event.key]());
  }

  chart.tabIndex = 0;
  chart.setAttribute("aria-description", "The arrow keys step through its values.");
  chart.addEventListener("pointermove", follow);
  chart.addEventListener("pointerdown", follow);
  chart.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && show());
  chart.addEventListener("keydown", press);
  chart.addEventListener("focus", () => show(shown ?? points[0]));
  chart.addEventListener("blur", () => show());
  document.addEventListener("pointerdown", (event) => chart.contains(event.target) || show());
  addEventListener("resize", () => show());
}

function markCurrentSection() {
  const links = all("nav a[href^='#']:not(.top)");
  const places = links.map((link) => document.getElementById(link.hash.slice(1))).filter(Boolean);
  const mark = () => {
    const top = (place) => place.getBoundingClientRect().top;
    // The last sections cannot reach the top of the window, so one that was asked for and is in sight counts.
    const atEnd = scrollY > 0 && scrollY + innerHeight > document.documentElement.scrollHeight - 2;
    const asked = places.find((place) => `#${place.id}` === location.hash && top(place) >= 0);
    const here = atEnd ? (asked ?? places.at(-1)) : (places.findLast((place) => top(place) < 140) ?? places[0]);
    for (const link of links) {
      if (link.hash !== `#${here.id}`) link.removeAttribute("aria-current");
      else {
        link.setAttribute("aria-current", "location");
        for (const label of all(".here")) label.textContent = link.lastChild.textContent;
      }
    }
  };
  for (const event of ["scroll", "hashchange"]) addEventListener(event, mark, { passive: true });
  mark();
}

// One file serves as a run's report, as latest.html and as a copy that was passed on. Its address tells which it is.
function linkNeighbours(place) {
  const [file, folder = "", outer] = location.pathname.split("/").reverse();
  const stamped = file === "report.html" && /^\d{4}-\d\d-\d\dT[\d.-]+Z$/.test(folder);
  const latest = file === "latest.html";
  if ((stamped || latest) && "pdf" in place.dataset) {
    add(place, "a", { href: latest ? "latest.pdf" : "report.pdf", textContent: "PDF" });
  }
  if (latest || (stamped && outer !== "rendered")) {
    add(place, "a", { href: latest ? "index.html" : "../index.html", textContent: "History" });
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  for (const menu of all(".bar-top details")) if (link || !menu.contains(event.target)) menu.open = false;
  // In a notebook's frame, a link would otherwise start from the notebook's own address.
  if (link && location.protocol === "about:") {
    event.preventDefault();
    location.hash = "";
    location.hash = link.getAttribute("href");
  }
});
document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".bar-top details[open]");
  if (menu && event.key === "Escape") {
    menu.open = false;
    menu.firstElementChild.focus();
  }
});
all(".slider").forEach(slide);
all("svg[data-values]").forEach(giveValues);
all(".beside").forEach(linkNeighbours);
markCurrentSection();
