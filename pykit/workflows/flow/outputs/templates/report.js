// The report's three panels: the next visit, a typical day, and period by period.
const byId = id => document.getElementById(id);
const TRUCKS = ["#00695c", "#1c2430", "#0072b2", "#b0306a", "#6b7d00", "#c62828", "#00838f", "#5d4037", "#3949ab", "#616161"];
const truckColour = truck => TRUCKS[(truck - 1) % TRUCKS.length];

// A name that moves the map to its place. Only a station's name says by itself where that is.
function placeButton(name, x, y, view) {
  const station = name && spots.stationAt(x, y, 2) !== null;
  const onclick = () => {
    view.move(x, y, Math.max(view.zoom, Math.min(view.home.width, view.home.height) / 2500));
    view.maps.at(-1).box.scrollIntoView({block: "nearest"});
  };
  return element("button", {className: "place", title: "Show on the map", onclick}, station ? name : spots.cellName(name, x, y),
    ...(station ? [] : [" ", element("span", {className: name ? "muted" : ""}, coordinates(x, y))]));
}

// A heading that starts with # is that of a column of numbers.
function tableOf(headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell, at) =>
    element(tag, {className: headings[at][0] === "#" ? "number" : ""}, cell)));
  return element("table", {}, element("thead", {}, row("th", headings.map(heading => heading.replace("#", "")))),
    element("tbody", {}, ...rows.map(cells => row("td", cells))));
}

const pin = (number, colour) => element("span", {className: "pin", style: `background: ${colour}`}, number);
const action = bikes => `${bikes > 0 ? "pick up" : "drop off"} ${Math.abs(bikes)}`;

// One period's rewards and routes, for a map and for the tables beside it.
class Advice {
  static async of(period) {
    const values = await unpack(period.values, 8);
    const columns = period.routes ? await (await inflate(period.routes)).json() : {x: []};
    const calls = columns.x.map((_, row) => Object.fromEntries(Object.entries(columns).map(([name, all]) => [name, all[row]])));
    return new Advice(values, calls);
  }

  constructor(values, calls) {
    Object.assign(this, {values, calls});
    this.trucks = [...new Set(calls.map(call => call.truck))].map(truck => calls.filter(call => call.truck === truck));
    this.rewards = values[4].map((checkout, spot) => checkout >= values[5][spot] ? checkout : -values[5][spot]);
    this.paint = spots.layer(this.rewards, largest(this.rewards));
  }

  // Among many stops, only the trucks whose tables are open stand out and are numbered.
  mark(map) {
    const open = this.trucks.filter((_, index) => this.tables?.[index].open);
    const picked = this.calls.length > 40 ? open : this.trucks;
    for (const calls of this.trucks) {
      const colour = truckColour(calls[0].truck) + (picked.length && !picked.includes(calls) ? "55" : "");
      map.line(calls.map(({x, y}) => [x, y]), colour, 1.8);
      calls.forEach(({x, y}) => map.dot(x, y, 3.5, colour));
    }
    for (const calls of picked) {
      calls.forEach(({x, y, stop, truck}, at) => stop === calls[at - 1]?.stop || map.pin(x, y, stop, truckColour(truck)));
    }
    spots.labelStations(map, this.rewards);
  }

  describe(x, y, map, rates) {
    const distance = call => Math.hypot(call.x - x, call.y - y) * map.ratio;
    const [call] = this.calls.filter(one => distance(one) < 9).sort((a, b) => distance(a) - distance(b));
    const spot = call ? spots.stationAt(call.x, call.y, 2) ?? spots.cellAt(call.x, call.y) : spots.at(x, y, map);
    const here = this.calls.filter(one => one.x === call?.x && one.y === call.y)
      .map(one => `Truck ${one.truck}, stop ${one.stop}, ${one.time}: ${action(one.bikes)}`);
    return spot === null ? [call?.name, ...here] : [...this.lines(spot, rates), ...here];
  }

  lines(spot, rates, prices = 4) {
    const value = row => this.values[row][spot], kinds = ["check-out", "check-in"];
    return [
      ...spots.heading(spot),
      ...kinds.map((noun, kind) => rates && counted(value(kind), noun) + (value(2 + kind) ? `, level ${value(2 + kind)}` : "")),
      ...kinds.map((noun, kind) => `A ${noun} earns ${value(prices + kind) ? counted(value(prices + kind), "point") : "nothing"}`),
    ];
  }

  routeTables(view) {
    const ontoggle = () => view.maps.forEach(map => map.redraw());
    return this.tables = this.trucks.map((calls, index) => {
      const [first, last] = [calls[0], calls.at(-1)], colour = truckColour(first.truck);
      const total = of => calls.reduce((sum, call) => sum + of(call), 0);
      const facts = [`${first.time}–${last.time}`, counted(last.stop, "stop"),
        counted(total(call => Math.max(call.bikes, 0)), "bicycle"), `${total(call => call.km).toFixed(1)} km`];
      return element("details", {open: !index || this.calls.length < 16, ontoggle},
        element("summary", {}, element("b", {style: `color: ${colour}`}, `Truck ${first.truck}`), ` ${facts.join(", ")}`),
        tableOf(["Stop", "Time", "Place", "#Bicycles", "#Load"], calls.map((call, at) => [
          call.stop === calls[at - 1]?.stop ? "" : pin(call.stop, colour), call.time,
          placeButton(call.name, call.x, call.y, view), action(call.bikes), call.load])));
    });
  }
}

// The spots with the highest values times `sign`.
function leaders(values, sign, count) {
  const found = [...values.keys()].filter(spot => sign * values[spot] > 0);
  return found.sort((a, b) => sign * (values[b] - values[a])).slice(0, count);
}

async function nextVisit() {
  const advice = await Advice.of(atlas.now), view = new View(atlas.view);
  view.around(advice.calls.map(({x, y}) => [x, y]));
  new CityMap("next-map", view, {paint: advice.paint, mark: map => advice.mark(map), describe: (x, y, map) => advice.describe(x, y, map)});
  byId("next-routes").append(...advice.routeTables(view));
  const best = [1, -1].flatMap(sign => leaders(advice.rewards, sign, 3)).map(spot => [
    placeButton(spots.name(spot), ...spots.centre(spot), view),
    advice.rewards[spot] > 0 ? "check-out" : "check-in", figure(Math.abs(advice.rewards[spot]))]);
  byId("next-rewards").append(best.length ? tableOf(["Place", "#Pays a", "#Points"], best) : element("p", {}, "No place pays a reward in this period."));
}

async function typicalDay() {
  const {typical} = atlas, view = new View(atlas.view);
  const counts = await Promise.all(typical.map(one => unpack(one.counts, 3)));
  let shown, paint, ranks;
  const opening = typical.find(one => one.morning) ?? typical[0];
  const chosen = {day: opening.day, time: opening.time};
  for (const name of ["day", "time"]) {
    const values = [...new Set(typical.map(one => one[name]))].sort();
    byId(`typical-${name}`).append(...values.map(value => element("label", {},
      element("input", {type: "radio", name, value, checked: value === chosen[name], onchange: () => { chosen[name] = value; show(); }}),
      value[0].toUpperCase() + value.slice(1))));
  }

  function show() {
    const at = typical.findIndex(one => one.day === chosen.day && one.time === chosen.time);
    shown = counts[at] ?? counts[0].map(row => row.map(() => 0));
    const net = shown[2], most = largest(net);
    paint = spots.layer(net, most);
    ranks = [[1, FILLS, "gains", "Gain"], [-1, DRAINS, "losses", "Loss"]].map(([sign, colour, id, heading]) => {
      const found = leaders(net, sign, 5);
      byId(`typical-${id}`).replaceChildren(tableOf(["", "Place", `#${heading}`], found.map((spot, rank) =>
        [pin(rank + 1, colour), placeButton(spots.name(spot), ...spots.centre(spot), view), Math.abs(net[spot]).toFixed(1)])));
      const districts = (typical[at]?.districts ?? []).filter(([, change]) => sign * change > 0)
        .sort((a, b) => sign * (b[1] - a[1])).slice(0, 3).map(([name, change]) => `${name} ${Math.abs(change).toFixed(1)}`);
      if (districts.length) byId(`typical-${id}`).append(element("p", {className: "muted"}, `By district: ${districts.join(", ")}`));
      return [found, colour];
    });
    const pinned = ranks.flatMap(([found]) => found.map(spots.centre));
    if (!view.maps.length || !pinned.every(point => view.sees(point))) view.around(pinned);
    byId("typical-days").textContent = at < 0 ? "The trips cover no such time." :
      `Check-ins less check-outs, averaged over ${counted(typical[at].days, chosen.day === "weekday" ? "weekday" : "weekend day")}.`;
    byId("typical-least").textContent = `loses ${figure(most, 2)}`;
    byId("typical-most").textContent = `gains ${figure(most, 2)}`;
    view.maps.forEach(map => map.redraw());
  }
  show();
  new CityMap("typical-map", view, {
    paint: map => paint(map),
    mark(map) {
      for (const [found, colour] of ranks) found.map((spot, rank) => [spot, rank]).reverse().forEach(([spot, rank]) => map.pin(...spots.centre(spot), rank + 1, colour));
      spots.labelStations(map, shown[2]);
    },
    describe(x, y, map) {
      const spot = spots.at(x, y, map);
      if (spot === null || !spots.used[spot]) return [];
      const [checkouts, checkins, net] = shown.map(row => row[spot]);
      return [...spots.heading(spot), `${counted(checkouts, "check-out")}, ${counted(checkins, "check-in")}`,
        net ? `${net > 0 ? "Gains" : "Loses"} ${counted(Math.abs(net), "bicycle")} on average` : "Neither gains nor loses"];
    },
  });
}

async function periodByPeriod() {
  const {periods} = atlas, slider = byId("period"), view = new View(atlas.view);
  const colours = atlas.levelColours.map(kind => kind.map(channels));
  let advice, rasters;

  async function show(at) {
    slider.value = at;
    const wanted = slider.value, period = periods[wanted], unpacked = await Advice.of(period);
    if (slider.value !== wanted) return;
    advice = unpacked;
    rasters = colours.map((of, kind) => CityMap.raster(cell => advice.values[kind][cell] && of[advice.values[2 + kind][cell] - 1]));
    byId("period-name").textContent = slider.ariaValueText = period.label;
    byId("period-counts").textContent = period.counts ?
      `${counted(period.counts[0], "check-out")}, ${counted(period.counts[1], "check-in")}` : "after the last trip";
    byId("period-thin").hidden = !period.thin;
    byId("period-routes").replaceChildren(...advice.routeTables(view));
    advice.tables.forEach(route => { route.open = false; });  // so that the page keeps its length
    document.querySelectorAll("[data-break]").forEach(cell => {
      cell.textContent = period.breaks ? figure(period.breaks[cell.dataset.kind][cell.dataset.break], 4) : "";
    });
    view.maps.forEach(map => map.redraw());
  }

  const busiest = Math.max(...periods.map(period => period.counts?.[0] ?? 0), 1);
  periods.forEach((period, at) => {
    const where = {title: period.label, async onclick() {
      slider.focus();
      await show(at);
      const stops = advice.calls.map(({x, y}) => [x, y]);
      if (!stops.every(stop => view.sees(stop))) view.around(stops);
    }};
    const left = `left: ${100 * at / Math.max(periods.length - 1, 1)}%`;
    const size = `width: ${Math.min(80 / periods.length, 2)}%; height: ${100 * (period.counts?.[0] ?? 0) / busiest}%`;
    byId("period-bars").append(element("i", {...where, style: `${left}; ${size}`}));
    if (period.routes) byId("period-visits").append(element("button", {...where, title: `Trucks: ${period.label}`, style: left, tabIndex: -1}));
  });
  const days = periods.map(period => period.label.split(" ").slice(0, 3).join(" ")), every = Math.ceil(new Set(days).size / 5);
  [...new Set(days)].filter((_, day) => day % every === 0).forEach(day => {
    const share = days.indexOf(day) / Math.max(periods.length - 1, 1);
    if (share < 0.88) byId("period-days").append(element("span", {style: `left: ${100 * share}%`}, day));
  });
  slider.oninput = () => show(slider.value);
  const step = by => show(Number(slider.value) + by);
  document.querySelectorAll("[data-step]").forEach(button => { button.onclick = () => step(Number(button.dataset.step)); });
  // The arrow keys need no click on the slider first, while it is in sight.
  addEventListener("keydown", event => {
    const by = {ArrowLeft: -1, ArrowRight: 1}[event.key], {top, bottom} = slider.closest("section").getBoundingClientRect();
    if (by && !event.altKey && !event.metaKey && !event.target.matches("input:not([type=checkbox]), .table") && top < innerHeight && bottom > 0) step(by);
  });

  await show(atlas.first);
  ["checkouts-map", "checkins-map"].forEach((id, kind) => new CityMap(id, view, {
    paint: map => map.cells(rasters[kind]),
    mark(map) {
      if (map.ratio > 0.03) atlas.stations.forEach(at => map.dot(...at, 2.2, "#566070"));
      if (map.ratio > 0.1) spots.labelStations(map, advice.values[kind]);
    },
    describe: (x, y) => spots.cellAt(x, y) === null ? [] : advice.lines(spots.cellAt(x, y), true, 6),
  }));
  new CityMap("advice-map", view, {paint: map => advice.paint(map), mark: map => advice.mark(map), describe: (x, y, map) => advice.describe(x, y, map, true)});
}

streets.start();
spots.load().then(() => Promise.all([nextVisit(), atlas.typical.length && typicalDay(), periodByPeriod()]))
  .then(() => { document.body.dataset.ready = ""; });
