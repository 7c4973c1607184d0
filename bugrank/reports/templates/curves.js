"use strict";
// What the charts share, and the back-test's curves.

const CHART = { displayModeBar: false, responsive: true, typesetMath: false, showTips: false };

/** A CSS variable's colour in the present theme. */
function colour(name) {
  const probe = document.body.appendChild(element("i"));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

function chartLayout() {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("muted") };
  const hoverlabel = { bgcolor: colour("card"), bordercolor: colour("faint"), font: { ...font, color: colour("ink") } };
  return { font, hoverlabel, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
}

// The simple rankers run so close together that no colours part them. So the chart draws one at a time, and under
// it the gap, on a scale of its own.
if (data.chart) {
  const { places, curves, leads, across, up, suffix } = data.chart;
  const rival = document.getElementById("rival");

  function drawCurves() {
    document.getElementById("lead").textContent = leads[rival.value];
    const curve = (name, y, line, more) =>
      ({ name, x: places, y, mode: "lines", line, hovertemplate: `%{y:.1f}${suffix}`, ...more });
    const lead = curves.bugrank.map((value, at) => value - curves[rival.value][at]);
    const widest = Math.max(1, ...lead.map(Math.abs));
    const traces = [
      curve("random order", curves.random, { color: colour("faint"), width: 1.5, dash: "2px,3px" }, { visible: rival.value !== "random" }),
      curve(rival.value, curves[rival.value], { color: colour("risk"), width: 2, dash: "7px,3px" }),
      curve("bugrank", curves.bugrank, { color: colour("blue"), width: 2.5 }),
      curve("bugrank's lead", lead, { color: colour("blue"), width: 1 }, { yaxis: "y2", fill: "tozeroy", showlegend: false }),
    ];
    const axis = (text) => ({
      title: { text, font: { size: 12 }, standoff: 6 },
      ticksuffix: suffix,
      fixedrange: true,
      zeroline: false,
      gridcolor: colour("line"),
    });
    Plotly.react("curves", traces, {
      ...chartLayout(),
      showlegend: true,
      margin: { l: 62, r: 12, t: 28, b: 40 },
      hovermode: "x unified",
      legend: { traceorder: "reversed", orientation: "h", x: 0, y: 1.02, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
      xaxis: { ...axis(across), anchor: "y2", showgrid: false, rangemode: "tozero" },
      yaxis: { ...axis(up), domain: [0.38, 1], rangemode: "tozero" },
      yaxis2: { ...axis(`Lead over<br>${rival.value}`), domain: [0, 0.3], range: [-1.15 * widest, 1.15 * widest], zeroline: true, zerolinecolor: colour("muted") },
    }, CHART);
  }

  const best = rival.value;

  function showChosenRival() {
    rival.value = address.get("rival");
    rival.value ||= best;
    drawCurves();
  }

  rival.addEventListener("change", () => address.set({ rival: rival.value === best ? "" : rival.value }));
  document.getElementById("chart").hidden = false;
  // After the page's first paint.
  setTimeout(() => address.follow(["rival"], showChosenRival));
  document.addEventListener("themechange", drawCurves);
}
