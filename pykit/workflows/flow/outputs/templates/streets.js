// Degrees and metres, and the street map, which asks for no tile until the reader turns it on.

// Each way is a cubic in two variables, which maps.py fits to the run's projection.
function project({centre, unit, terms}, a, b) {
  const u = (a - centre[0]) / unit[0], v = (b - centre[1]) / unit[1];
  return terms.map(rows => rows.reduce((sum, row, i) => sum + row.reduce((part, c, j) => part + c * u ** i * v ** j, 0), 0));
}
const toDegrees = (x, y) => project(atlas.toDegrees, x, y);
const toMetres = (lon, lat) => project(atlas.toMetres, lon, lat);

// Where maps made for China put a WGS84 place: some 500 m off.
function toGcj02(lon, lat) {
  const {PI, sin, cos, sqrt, abs} = Math, x = lon - 105, y = lat - 35;
  const waves = (t, ...pairs) => pairs.reduce((sum, [height, length]) => sum + height * sin(PI * t / length), 0) * 2 / 3;
  const ripple = waves(x, [20, 1 / 6], [20, 1 / 2]);
  const east = 300 + x + 2 * y + 0.1 * (x * x + x * y + sqrt(abs(x))) + ripple + waves(x, [20, 1], [40, 3], [150, 12], [300, 30]);
  const north = -100 + 2 * x + 3 * y + 0.2 * (y * y + sqrt(abs(x))) + 0.1 * x * y + ripple + waves(y, [20, 1], [40, 3], [160, 12], [320, 30]);
  const squash = 0.006693421622966, metresADegree = 6378245 * PI / 180;  // Krasovsky's ellipsoid
  const w = sqrt(1 - squash * sin(lat * PI / 180) ** 2);
  return [lon + east * w / (metresADegree * cos(lat * PI / 180)), lat + north * w ** 3 / (metresADegree * (1 - squash))];
}

const streets = {
  on: false,
  tiles: new Map(),
  field: name => document.getElementById(`streets-${name}`),

  start() {
    const switches = document.querySelectorAll(".streets-switch");
    const refresh = () => {
      switches.forEach(one => { one.checked = this.on; });
      this.field("failed").hidden = true;
      this.tiles.clear();
      CityMap.all.forEach(map => map.redraw());
    };
    switches.forEach(one => one.addEventListener("change", () => {
      this.on = one.checked;
      one.closest("section").querySelector(".streets-notes").append(this.field("notes"));
      this.field("notes").hidden = !this.on;
      refresh();
    }));
    document.querySelectorAll("[data-streets]").forEach(one => one.addEventListener("change", refresh));
    addEventListener("scroll", () => this.on && CityMap.all.filter(map => map.lacksTiles).forEach(map => map.redraw()));
  },

  // A map that is off the screen takes only the tiles that are already here.
  tile(address, fetch) {
    if (fetch && !this.tiles.has(address)) {
      this.tiles.set(address, Object.assign(new Image(), {
        onload: () => CityMap.all.forEach(map => map.redraw()),
        onerror: () => { this.field("failed").hidden = false; },
        src: address,
      }));
    }
    return this.tiles.get(address);
  },

  draw(map) {
    map.credit.hidden = !this.on;
    if (!this.on) return;
    const credit = this.field("credit"), ours = credit.value === credit.defaultValue;
    map.credit.replaceChildren(ours ? element("a", {href: credit.dataset.link, target: "_blank"}, credit.value) : credit.value);

    const {PI, floor} = Math, {pen} = map, {top, bottom} = map.box.getBoundingClientRect();
    map.lacksTiles = bottom < 0 || top > innerHeight;
    const shift = this.field("shifted")?.checked ? toGcj02 : (lon, lat) => [lon, lat];
    const [lon, lat] = toDegrees(map.view.x, map.view.y), [east, north] = shift(lon, lat);
    const equator = 40075017 * Math.cos(lat * PI / 180) * map.ratio;
    const zoom = Math.min(Math.max(Math.round(Math.log2(equator / 256)), 0), 19), count = 2 ** zoom;
    const corners = [[0, 0], [map.width, 0], [0, map.height], [map.width, map.height]]
      .map(corner => toDegrees(...map.toGround(...corner)));
    const columns = corners.map(([x]) => floor(((x + lon - east) / 360 + 0.5) * count));
    const rows = corners.map(([, y]) => floor((1 - Math.asinh(Math.tan((y + lat - north) * PI / 180)) / PI) / 2 * count));
    const onScreen = (column, row) => map.toScreen(...toMetres(...shift(
      (column / count - 0.5) * 360, Math.atan(Math.sinh(PI * (1 - 2 * row / count))) * 180 / PI)));

    for (let row = Math.max(Math.min(...rows), 0); row <= Math.min(Math.max(...rows), count - 1); row++) {
      for (let column = Math.min(...columns); column <= Math.max(...columns); column++) {
        const parts = {z: zoom, x: (column % count + count) % count, y: row};
        const tile = this.tile(this.field("address").value.replace(/\{([zxy])\}/g, (_, name) => parts[name]), !map.lacksTiles);
        if (!tile?.complete || !tile.naturalWidth) continue;
        const [origin, right, down] = [onScreen(column, row), onScreen(column + 1, row), onScreen(column, row + 1)];
        pen.save();
        pen.transform(right[0] - origin[0], right[1] - origin[1], down[0] - origin[0], down[1] - origin[1], ...origin);
        pen.drawImage(tile, 0, 0, 1.003, 1.003);  // the overlap hides the seams
        pen.restore();
      }
    }
    Object.assign(pen, {fillStyle: "#ffffff59"}).fillRect(0, 0, map.width, map.height);
  },
};
