for (const element of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(element.dataset.figure);
  const font = { ...layout.font, color: getComputedStyle(document.body).color };
  const modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8f969e", activecolor: font.color };
  const config = { responsive: true, displaylogo: false, showSendToCloud: false, typesetMath: false };
  Plotly.newPlot(element, data, { ...layout, font, modebar }, config);
}
