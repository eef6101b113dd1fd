// Tarantula's colours: the hue says which tests run a line, and the brightness how many of them.

// From "only failing tests" through "both alike" to "only passing tests".
const PALETTES = {
    safe: [[226, 54, 40], [244, 132, 48], [222, 196, 120], [126, 176, 214], [52, 124, 210]],
    classic: [[232, 48, 48], [246, 140, 40], [232, 208, 56], [150, 200, 64], [44, 170, 84]],
};

const look = {
    palette: remembered("palette") === "classic" ? "classic" : "safe",
    theme: remembered("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
};

/** "r,g,b" for a position from 0 to 1 along the palette. */
function hueAt(position) {
    const stops = PALETTES[look.palette];
    const scaled = Math.min(Math.max(position, 0), 1) * (stops.length - 1);
    const low = Math.min(Math.floor(scaled), stops.length - 2);
    return stops[low]
        .map((value, i) => Math.round(value + (stops[low + 1][i] - value) * (scaled - low)))
        .join();
}

/** From the shares of the failing and of the passing tests that run a line; null where none does. */
function tarantula(failing, passing) {
    return failing + passing ? {hue: passing / (failing + passing), brightness: Math.max(failing, passing)} :
                               null;
}

function applyLook() {
    const root = document.documentElement;
    root.dataset.theme = look.theme;
    root.style.setProperty("--fail", hueAt(0));
    root.style.setProperty("--pass", hueAt(1));
    root.style.setProperty("--scale", PALETTES[look.palette].map(stop => `rgb(${stop})`).join());
}
