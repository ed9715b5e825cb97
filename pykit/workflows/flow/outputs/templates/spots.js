// The cells and stations that maps.py packs: their values, names and colours.
const CELLS = atlas.shape[0] * atlas.shape[1], SPOTS = CELLS + atlas.stations.length;
const SIDE = (atlas.bounds[2] - atlas.bounds[0]) / atlas.shape[1];
const [DRAINS, , , , FILLS] = atlas.netColours;

async function inflate(text) {
  const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function unpack(text, rows) {
  const bytes = new Uint8Array(await (await inflate(text)).arrayBuffer());
  let at = Math.ceil(SPOTS / 8);
  const count = (bytes.length - at) / 2;
  return Array.from({length: rows}, () => new Float64Array(SPOTS).map((_, spot) => {
    if (!(bytes[spot >> 3] & 128 >> (spot & 7))) return 0;
    const code = (bytes[at] << 24 >> 16) + bytes[at++ + count];
    return Number(`${code % 1000}e${Math.floor(Math.abs(code) / 1000) - 16}`);
  }));
}

const figure = (value, digits = 3) => value.toLocaleString("en-GB", {maximumSignificantDigits: digits});
const counted = (count, noun) => `${count.toLocaleString("en-GB", {maximumSignificantDigits: 12})} ${noun}${count === 1 ? "" : "s"}`;
const channels = colour => [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));
const largest = values => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

function coordinates(x, y) {
  const [east, lat] = toDegrees(x, y), lon = (east + 540) % 360 - 180;
  return `${Math.abs(lat).toFixed(4)}°${lat < 0 ? "S" : "N"} ${Math.abs(lon).toFixed(4)}°${lon < 0 ? "W" : "E"}`;
}

// From -1, where bicycles drain, to 1, where they pile up.
function netColour(share) {
  const at = 2 + 2 * share, below = Math.min(Math.floor(at), 3);
  const [from, to] = atlas.netColours.slice(below, below + 2).map(channels);
  return from.map((channel, index) => Math.round(channel + (to[index] - channel) * (at - below)));
}

const spots = {
  async load() { [this.thousands, this.units, this.used] = await unpack(atlas.spots, 3); },

  name(spot) { return atlas.names[1000 * this.thousands[spot] + this.units[spot] - 1] || ""; },

  // A cell has the name of a station in it, or else of its district.
  cellName(name, x, y) {
    const isNamesake = ([east, north], station) => Math.hypot(east - x, north - y) < SIDE && this.name(CELLS + station) === name;
    return name && atlas.stations.some(isNamesake) ? `Near ${name}` : name;
  },

  centre: spot => atlas.stations[spot - CELLS] ??
    [atlas.bounds[0] + (spot % atlas.shape[1] + 0.5) * SIDE, atlas.bounds[1] + (Math.floor(spot / atlas.shape[1]) + 0.5) * SIDE],

  cellAt(x, y) {
    const column = Math.floor((x - atlas.bounds[0]) / SIDE), row = Math.floor((y - atlas.bounds[1]) / SIDE);
    const cell = row * atlas.shape[1] + column;
    return column >= 0 && column < atlas.shape[1] && row >= 0 && cell < CELLS && this.units[cell] + this.thousands[cell] ? cell : null;
  },

  stationAt(x, y, reach) {
    let nearest = null;
    atlas.stations.forEach(([east, north], station) => {
      const distance = Math.hypot(east - x, north - y);
      if (distance < reach) [nearest, reach] = [CELLS + station, distance];
    });
    return nearest;
  },

  at(x, y, map) { return this.stationAt(x, y, 8 / map.ratio) ?? this.cellAt(x, y); },

  // The first two lines of a hover.
  heading(spot) {
    const where = coordinates(...this.centre(spot)), docks = atlas.docks[spot - CELLS];
    if (spot >= CELLS) return [this.name(spot), `Station${docks ? ` of ${counted(docks, "dock")}` : ""} at ${where}`];
    return [this.cellName(this.name(spot), ...this.centre(spot)), `${figure(SIDE, 6)} m cell at ${where}`];
  },

  // Signed values as coloured cells and stations; `most` takes the strongest colour.
  layer(values, most) {
    const share = spot => Math.sign(values[spot]) * (0.12 + 0.88 * Math.min(Math.abs(values[spot]) / most, 1));
    const idle = cell => this.used[cell] && !atlas.stations.length && [243, 244, 246];
    const raster = CityMap.raster(cell => values[cell] ? netColour(share(cell)) : idle(cell));
    const stations = atlas.stations.map((_, station) => CELLS + station).sort((a, b) => Math.abs(values[a]) - Math.abs(values[b]));
    return map => {
      map.cells(raster);
      const size = Math.min(Math.max(200 * map.ratio, 3.5), 7);
      for (const spot of stations) {
        if (values[spot]) map.dot(...this.centre(spot), size * (0.5 + Math.abs(share(spot))), `rgb(${netColour(share(spot))})`, "#1c243055");
        else map.dot(...this.centre(spot), size / 3, "#aab1bc");
      }
    };
  },

  // Those with the largest `values` first, and only when few enough are in view to be read.
  labelStations(map, values) {
    const seen = atlas.stations.flatMap((at, station) => map.sees(...at) ? [CELLS + station] : []);
    if (seen.length > 150) return;
    seen.sort((a, b) => Math.abs(values[b]) - Math.abs(values[a]));
    const dots = seen.map(spot => map.toScreen(...this.centre(spot))).map(place => [...place, ...place]);
    const pinned = seen.filter((_, at) => map.covered(dots[at], -6));
    const write = (spot, gap) => [gap, -gap].some(below => map.label(this.name(spot), ...this.centre(spot), {below}));
    pinned.forEach(spot => write(spot, 18));
    map.taken.push(...dots);  // the other names keep off other stations
    seen.forEach(spot => pinned.includes(spot) || write(spot, 12));
  },
};
