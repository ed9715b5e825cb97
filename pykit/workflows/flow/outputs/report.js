// Fills the report's maps from `atlas`, the payload that report_maps.py packs.
(async () => {
  const unpack = async text => {
    const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).arrayBuffer();
  };
  const split = (array, parts) => Array.from({length: parts}, (_, part) =>
    array.subarray(part * array.length / parts, (part + 1) * array.length / parts));
  const [row, column, lon, lat, paid, net] = split(new Float32Array(await unpack(atlas.cells)), 6);

  const raster = value => {
    const rows = Array.from({length: atlas.shape[0]}, () => Array(atlas.shape[1]).fill(null));
    row.forEach((at, cell) => { rows[at][column[cell]] = value(cell); });
    return rows;
  };
  const arrows = routes => ({
    x: [routes.flatMap(([x, , toX]) => [x, toX, null])],
    y: [routes.flatMap(([, y, , toY]) => [y, toY, null])],
    "marker.size": [routes.flatMap(() => [0, 9, 0])],
  });
  const figure = value => value.toLocaleString("en-GB", {maximumSignificantDigits: 4});

  const periodMap = document.getElementById("period-map");
  let wanted;
  async function show(period) {
    wanted = period;
    const planes = split(new Uint8Array(await unpack(atlas.packed[period])), 6);
    if (period !== wanted) return;
    const rate = (kind, cell) => atlas.peaks[period][kind] *
      ((planes[kind][cell] * 256 + planes[2 + kind][cell]) / atlas.steps) ** 2;
    const levels = kind => raster(cell => rate(kind, cell) ? planes[4 + kind][cell] + 1 : null);
    const difference = raster(cell => rate(0, cell) || rate(1, cell) ? rate(1, cell) - rate(0, cell) : null);
    const hover = raster(cell => [lon[cell], lat[cell], rate(0, cell), rate(1, cell)]);
    Plotly.restyle(periodMap, {z: [levels(0), levels(1), difference], customdata: [hover]}, [0, 1, 2]);
    Plotly.restyle(periodMap, arrows(atlas.routes[period]), [3]);

    const [checkouts, checkins] = atlas.counts[period].map(count => count.toLocaleString("en-GB"));
    document.getElementById("period-name").textContent = atlas.labels[period];
    document.getElementById("period-counts").textContent = `${checkouts} check-outs, ${checkins} check-ins`;
    document.getElementById("period-thin").hidden = !atlas.thin[period];
    document.querySelectorAll("[data-break]").forEach(cell => {
      cell.textContent = figure(atlas.breaks[cell.dataset.kind][period][cell.dataset.break]);
    });
  }
  periodMap.on("plotly_sliderchange", event => show(event.slider.active));
  document.querySelectorAll("[data-step]").forEach(button => button.addEventListener("click", () => {
    const period = Math.min(Math.max(wanted + Number(button.dataset.step), 0), atlas.labels.length - 1);
    Plotly.relayout(periodMap, {"sliders[0].active": period});
    show(period);
  }));
  await show(atlas.first);

  const totalMap = document.getElementById("total-map");
  const totals = [paid, net].map(values => raster(cell => values[cell] || null));
  Plotly.restyle(totalMap, {z: totals, customdata: [raster(cell => [lon[cell], lat[cell]])]}, [0, 1]);
  Plotly.restyle(totalMap, arrows(atlas.allRoutes), [2]);
})();
