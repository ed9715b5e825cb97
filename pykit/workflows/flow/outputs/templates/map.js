// A map on a canvas, in the run's metres. Maps that share a View pan and zoom together.
const INK = "#1c2430", FONT = getComputedStyle(document.body).fontFamily;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const GROUND = element("canvas").getContext("2d");  // untransformed, to test points in metres

// The ground in view: `zoom` is 1 when `home` just fits.
class View {
  maps = [];

  constructor(bounds) { this.frame(bounds); }

  // Make some points home, with a margin around them.
  around(points) {
    const [xs, ys] = [0, 1].map(axis => points.map(point => point[axis]));
    const [west, south, east, north] = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    const margin = 2 * SIDE + Math.max(east - west, north - south) / 10;
    if (points.length) this.frame([west - margin, south - margin, east + margin, north + margin]);
  }

  sees([x, y]) { return this.maps.every(map => map.sees(x, y)); }

  frame([west, south, east, north]) {
    this.home = {x: (west + east) / 2, y: (south + north) / 2, width: east - west, height: north - south};
    this.move(this.home.x, this.home.y, 1);
  }

  move(x, y, zoom) {
    const [west, south, east, north] = atlas.bounds, size = Math.max(this.home.width, this.home.height);
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    this.x = clamp(x, Math.min(west, this.home.x - size), Math.max(east, this.home.x + size));
    this.y = clamp(y, Math.min(south, this.home.y - size), Math.max(north, this.home.y + size));
    this.zoom = clamp(zoom, size / Math.max(east - west, north - south, size) / 1.5, size / 200);
    this.maps.forEach(map => map.redraw());
  }
}

// `paint(map)` draws under the outlines, `mark(map)` over them, and `describe(x, y, map)` fills the hover.
class CityMap {
  static all = [];

  constructor(id, view, {paint, mark, describe}) {
    Object.assign(this, {view, paint, mark, describe});
    const button = (text, title, onclick) => element("button", {title, ariaLabel: title, onclick}, text);
    this.canvas = element("canvas");
    this.pen = this.canvas.getContext("2d");
    this.scale = element("div", {className: "scale"});
    this.tip = element("div", {className: "tip", hidden: true});
    this.credit = element("div", {className: "credit", hidden: true});
    this.box = document.getElementById(id);
    this.box.append(this.canvas, this.scale, this.credit, this.tip, element("div", {className: "zoom"},
      button("+", "Zoom in", () => view.move(view.x, view.y, view.zoom * 2)),
      button("−", "Zoom out", () => view.move(view.x, view.y, view.zoom / 2)),
      button("⌂", "Reset the view", () => view.move(view.home.x, view.home.y, 1))));
    view.maps.push(this);
    CityMap.all.push(this);
    new ResizeObserver(() => this.draw()).observe(this.box);
    this.listen();
  }

  get pixelsAMetre() {
    const {home, zoom} = this.view;
    return zoom * Math.min(this.box.clientWidth / home.width, this.box.clientHeight / home.height);
  }

  toScreen(x, y) {
    return [this.width / 2 + (x - this.view.x) * this.ratio, this.height / 2 - (y - this.view.y) * this.ratio];
  }

  toGround(left, top) {
    return [this.view.x + (left - this.width / 2) / this.ratio, this.view.y - (top - this.height / 2) / this.ratio];
  }

  sees(x, y) {
    const [left, top] = this.toScreen(x, y);
    return left > 0 && top > 0 && left < this.width && top < this.height;
  }

  listen() {
    const {canvas, view} = this;
    const zoomAt = (event, factor) => {
      const [x, y] = this.toGround(event.offsetX, event.offsetY), before = view.zoom;
      view.move(view.x, view.y, before * factor);
      view.move(x + (view.x - x) * before / view.zoom, y + (view.y - y) * before / view.zoom, view.zoom);
    };
    let held = null;
    canvas.onpointerdown = event => {
      held = this.toGround(event.offsetX, event.offsetY);
      canvas.setPointerCapture(event.pointerId);
      this.hover(event);
    };
    canvas.onpointerup = canvas.onpointercancel = () => { held = null; };
    canvas.onpointermove = event => {
      if (!held) return this.hover(event);
      const [x, y] = this.toGround(event.offsetX, event.offsetY);
      view.move(view.x + held[0] - x, view.y + held[1] - y, view.zoom);
    };
    canvas.onpointerleave = event => { if (event.pointerType === "mouse") this.tip.hidden = true; };
    canvas.ondblclick = event => zoomAt(event, 2);
    canvas.onwheel = event => {
      if (!event.ctrlKey && !event.metaKey) return;  // the wheel alone scrolls the page
      event.preventDefault();
      zoomAt(event, 2 ** (-Math.min(Math.max(event.deltaY, -50), 50) / 100));
    };
  }

  hover({offsetX: left, offsetY: top}) {
    const {tip} = this, [title, ...lines] = this.describe(...this.toGround(left, top), this).filter(Boolean);
    tip.hidden = !title;
    tip.replaceChildren(element("b", {}, title), ...lines.map(line => element("div", {}, line)));
    tip.style.left = `${Math.max(0, Math.min(left + 14, this.width - tip.offsetWidth))}px`;
    tip.style.top = `${top > this.height / 2 ? top - tip.offsetHeight - 12 : top + 18}px`;
  }

  redraw() {
    this.tip.hidden = true;
    this.waiting ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.waiting = null;
    const {canvas, pen, box} = this;
    if (!box.clientWidth) return;
    Object.assign(this, {width: box.clientWidth, height: box.clientHeight, ratio: this.pixelsAMetre});
    this.taken = [[0, this.height - 44, 122, this.height], [this.width - 38, 0, this.width, 98]];  // the scale and the buttons
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";
    streets.draw(this);
    this.paint(this);
    for (const {rings} of atlas.outlines) rings.forEach(ring => this.line(ring, "#9aa2ae", 0.7));
    this.mark?.(this);
    atlas.outlines.forEach(outline => this.labelOutline(outline));
    this.drawScale();
  }

  // At its middle; or, if it is large and that is taken or out of sight, at the nearest free place in it.
  labelOutline({name, rings, at, width}) {
    const tryAt = point => this.label(name, ...point, {colour: "#566070", room: 12});
    if (!name || width * this.ratio < 24 || tryAt(at) || width * this.ratio < 100) return;
    const path = new Path2D(rings.map(ring => `M${ring.join("L")}Z`).join(""));
    const away = ([x, y]) => Math.hypot(x - at[0], y - at[1]);
    Array.from({length: 81}, (_, n) => this.toGround(this.width * (n % 9 + 1) / 10, this.height * (Math.floor(n / 9) + 1) / 10))
      .filter(point => GROUND.isPointInPath(path, ...point, "evenodd")).sort((a, b) => away(a) - away(b)).some(tryAt);
  }

  drawScale() {
    const most = 110 / this.ratio, power = 10 ** Math.floor(Math.log10(most));
    const metres = power * [5, 2, 1].find(step => step * power <= most);
    this.scale.style.width = `${metres * this.ratio}px`;
    this.scale.textContent = metres < 1000 ? `${metres} m` : `${metres / 1000} km`;
  }

  // `colourOf(cell)` gives [red, green, blue], or nothing to leave the cell clear.
  static raster(colourOf) {
    const [height, width] = atlas.shape, canvas = element("canvas", {width, height});
    const pixels = new ImageData(width, height);
    for (let cell = 0; cell < width * height; cell++) {
      const colour = colourOf(cell), row = height - 1 - Math.floor(cell / width);
      if (colour) pixels.data.set([...colour, 255], 4 * (row * width + cell % width));
    }
    canvas.getContext("2d").putImageData(pixels, 0, 0);
    return canvas;
  }

  cells(raster) {
    const {pen} = this, [west, south, east, north] = atlas.bounds;
    pen.save();
    Object.assign(pen, {imageSmoothingEnabled: false, globalAlpha: streets.on ? 0.65 : 1, globalCompositeOperation: "multiply"});
    pen.drawImage(raster, ...this.toScreen(west, north), (east - west) * this.ratio, (north - south) * this.ratio);
    pen.restore();
  }

  line(points, colour, width) {
    const {pen} = this;
    pen.beginPath();
    points.forEach(point => pen.lineTo(...this.toScreen(...point)));
    Object.assign(pen, {strokeStyle: colour, lineWidth: width}).stroke();
  }

  dot(x, y, radius, fill, edge = "#fff") {
    const {pen} = this;
    pen.beginPath();
    pen.arc(...this.toScreen(x, y), radius, 0, 2 * Math.PI);
    Object.assign(pen, {fillStyle: fill, strokeStyle: edge, lineWidth: 1}).fill();
    pen.stroke();
  }

  // A numbered disc, as in the table beside the map.
  pin(x, y, number, colour) {
    const {pen} = this, [left, top] = this.toScreen(x, y);
    this.dot(x, y, 9, colour);
    Object.assign(pen, {font: `600 11px ${FONT}`, fillStyle: "#fff", textAlign: "center", textBaseline: "middle"});
    pen.fillText(number, left, top + 0.5);
    this.taken.push([left - 9, top - 9, left + 9, top + 9]);
  }

  covered([left, top, right, bottom], room) {
    return this.taken.some(box => left - room < box[2] && right + room > box[0] && top - room < box[3] && bottom + room > box[1]);
  }

  // Left out if it would cover an earlier label or pin, or be cut by the map's edge.
  label(text, x, y, {colour = INK, below = 0, room = 2} = {}) {
    const {pen} = this, [left, middle] = this.toScreen(x, y), top = middle + below;
    Object.assign(pen, {font: `10.5px ${FONT}`, textAlign: "center", textBaseline: "middle"});
    const half = pen.measureText(text).width / 2, box = [left - half, top - 6, left + half, top + 6];
    if (box[0] < 0 || box[1] < 0 || box[2] > this.width || box[3] > this.height || this.covered(box, room)) return false;
    this.taken.push(box);
    Object.assign(pen, {strokeStyle: "#ffffffd9", lineWidth: 3, fillStyle: colour}).strokeText(text, left, top);
    pen.fillText(text, left, top);
    return true;
  }
}
